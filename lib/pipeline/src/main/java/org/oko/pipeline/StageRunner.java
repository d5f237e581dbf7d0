package org.oko.pipeline;

import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.eclipse.jdt.annotation.Nullable;

/**
 * Runs one stage on frames, offline, with the switch's own classifier and VM. Everything happens on the caller's
 * thread: listeners are called from {@link #process}, and the futures of {@link #map} are complete on return.
 */
public final class StageRunner {
    /**
     * Loads the programs and rules.
     *
     * @param clock nanoseconds since the epoch, for helper 5 and for expiry
     * @throws IllegalArgumentException if the verifier refuses a program, or an entry does not fit its map
     */
    public StageRunner(StageSpec spec, LongSupplier clock) {
        declare(spec);
    }

    /** Changes to another spec. Unchanged instances, shared maps and the counters of unchanged rules are kept. */
    public void declare(StageSpec spec) {
        throw new UnsupportedOperationException();
    }

    /** Returns whether the frame goes on to the next stage. Allocates nothing unless a listener is called. */
    public boolean process(int inPort, byte[] frame, int offset, int length) {
        throw new UnsupportedOperationException();
    }

    public boolean process(byte[] frame) {
        return process(1, frame, 0, frame.length);
    }

    /** The rule that the last frame matched in a table, or null after a miss or if it never got there. */
    public @Nullable Rule matched(int table) {
        throw new UnsupportedOperationException();
    }

    /** The last rule that the last frame matched. */
    public @Nullable Rule lastMatched() {
        throw new UnsupportedOperationException();
    }

    public MapAccess map(String instance, String map) {
        throw new UnsupportedOperationException();
    }

    /** The counters by rule name. */
    public Map<String, RuleStats> ruleStats() {
        throw new UnsupportedOperationException();
    }

    public void onPacketIn(Consumer<PacketIn> listener) {
        throw new UnsupportedOperationException();
    }

    /** Unlike a switch, the runner pushes at every SEND_MAPS action, with no rate limit. */
    public void onPush(Consumer<MapPush> listener) {
        throw new UnsupportedOperationException();
    }
}
