package org.oko.plugin.api;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.Stage;

/**
 * What this node knows about one switch.
 *
 * @param detail one sentence for the operator, which names the right port for a switch on the wrong one
 * @param address the switch's end of the connection, or empty if unknown
 * @param member the cluster node that owns the switch
 * @param since when the switch came into this state
 * @param capabilities null unless the switch is ready
 * @param programRulesLeft how many more rules with a program fit, where the switch has such a limit
 * @param stages the stages that were declared on this connection
 * @param programs the declared instances, without run counts
 */
public record SwitchStatus(SwitchId id, State state, String detail, String address, String member, Instant since,
        @Nullable Capabilities capabilities, OptionalInt programRulesLeft, Map<Stage, StageStatus> stages,
        List<LoadedProgram> programs) {
    /** Where a switch stands. */
    public enum State {
        /** Connected, and not yet identified. */
        PROBING,
        /** An Oko switch on the Oko port. */
        READY,
        /** An ordinary OpenFlow switch on the ordinary port. The plugin leaves it alone. */
        PLAIN,
        /** An Oko switch on the ordinary port, or an ordinary switch on the Oko port. */
        WRONG_PORT,
        /** Disconnected, or passed to another node. */
        GONE
    }

    /** How far the last declaration of a stage has come. */
    public enum Progress { PENDING, ACTIVE, FAILED }

    /**
     * One stage of the pipeline.
     *
     * @param reason why it is pending or failed, or empty
     * @param firstTable the OpenFlow table of the stage's relative table 0
     * @param rules how many declared rules are in force
     */
    public record StageStatus(Progress progress, String reason, int firstTable, int rules, boolean bypassed) {
    }

    public SwitchStatus {
        stages = Map.copyOf(stages);
        programs = List.copyOf(programs);
    }
}
