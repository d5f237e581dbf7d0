package org.oko.plugin.api;

import java.time.Instant;
import java.util.Optional;
import org.oko.pipeline.StageDefinition;

/**
 * What one stage does on one switch.
 *
 * @param reason why it is not enforcing, for the operator, or empty
 * @param rules how many of the stage's rules the switch holds
 * @param confirmed when the switch last showed or confirmed the {@code effect}, or empty if it never has
 */
public record StageReport(StageDefinition stage, State state, Effect effect, String reason, int rules,
        Optional<Instant> confirmed) {
    /** How the switch stands to what the stage's owner wants. */
    public enum State {
        /** The switch has confirmed the last declaration. */
        ENFORCING,
        /** The owner has declared nothing on this connection, or the switch has not confirmed it yet. */
        PENDING,
        /** Packets skip the stage, by the pipeline's settings or by an order given at the switch. */
        BYPASSED,
        /** The last declaration is not in force, and will not be. */
        REFUSED,
        /** This node has no connection to the switch. The effect is the last that it knew. */
        NOT_CONNECTED
    }

    /** What happens to the stage's traffic. */
    public enum Effect {
        RULES("the switch applies the rules that it has"),
        PASSES("the switch passes the stage's traffic unchecked"),
        DROPS("the switch drops the stage's traffic"),
        UNKNOWN("what the switch does is not known");

        private final String sentence;

        Effect(String sentence) {
            this.sentence = sentence;
        }

        /** For the operator. */
        public String sentence() {
            return sentence;
        }
    }
}
