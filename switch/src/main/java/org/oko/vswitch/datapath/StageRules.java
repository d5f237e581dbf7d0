package org.oko.vswitch.datapath;

import java.util.List;
import java.util.Map;
import org.oko.pipeline.Match;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.StageHeader;

/**
 * A stage as packets meet it. They enter at its table 0, and a miss passes them on.
 *
 * @param tables as in {@link Pipeline}
 * @param skipped whether no packet meets it for now; its rules keep their counters
 */
public record StageRules(StageHeader header, Map<Integer, List<Flow>> tables, boolean skipped) {
    public int id() {
        return header.id();
    }

    public boolean seesAll() {
        return header.traffic().isEmpty() || header.traffic().contains(Match.ANY);
    }
}
