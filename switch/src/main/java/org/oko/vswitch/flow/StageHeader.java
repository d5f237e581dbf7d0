package org.oko.vswitch.flow;

import java.util.Comparator;
import java.util.List;
import org.oko.pipeline.Match;

/**
 * What a controller has said of a stage, apart from its rules.
 *
 * @param traffic a packet meets the stage if one of these matches it, or if there are none
 * @param clearedMetadata the bits that are 0 when a packet enters
 * @param failsClosed whether it drops its traffic while it is broken
 */
public record StageHeader(int id, String name, int order, List<Match> traffic, long clearedMetadata,
        boolean failsClosed) {
    public static final Comparator<StageHeader> IN_ORDER =
        Comparator.comparing(StageHeader::order, Integer::compareUnsigned).thenComparing(StageHeader::name);

    public StageHeader {
        traffic = List.copyOf(traffic);
    }
}
