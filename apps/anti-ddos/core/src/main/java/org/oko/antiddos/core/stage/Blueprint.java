package org.oko.antiddos.core.stage;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.StageSpec;

/**
 * The stage for one switch, and how to read it.
 *
 * @param samplers the service of each sampler instance
 * @param enforced the mitigations that the stage holds
 * @param problems why others were left out
 */
public record Blueprint(StageSpec spec, Map<String, String> samplers, List<Counter> counters,
        List<Mitigation> enforced, List<String> problems) {
    /**
     * A map with drop counts.
     *
     * @param unsampled whether the packets are dropped before the sampler sees them
     * @param read gives the counts by mitigation id, or by {@link #synLimitId}
     */
    public record Counter(String instance, String map, boolean unsampled,
            Function<List<MapEntry>, Map<String, Long>> read) {
    }

    public static String synLimitId(String service) {
        return "syn-limit/" + service;
    }
}
