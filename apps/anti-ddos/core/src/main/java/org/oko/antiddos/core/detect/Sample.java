package org.oko.antiddos.core.detect;

import org.oko.antiddos.core.model.Kind;

/**
 * One sampled packet.
 *
 * @param time on the controller's clock
 * @param device the switch that took it
 * @param volume how many packets passed since the previous sample: exact, so it gives rates
 * @param weight how many packets like it there were, by the odds of sampling: unbiased, so it gives shares
 * @param flow what the news of an answer or of a completed handshake will name
 * @param frame as long as on the wire up to 2 KiB, with zeros for what was not captured
 * @param wireBytes the frame's true length
 * @param age for how many milliseconds the switch has known its sender; for a connection, the sender's idle ones
 */
public record Sample(long time, String device, Kind kind, long volume, long weight, long flow, byte[] frame,
        int wireBytes, boolean outbound, Standing standing, long age) {
    /** How well the switch knew the packet's flow. The ordinal is the standing in {@code talks.h}. */
    public enum Standing {
        STRANGER,
        /** The flow has sent before, and got no answer. */
        REPEATING,
        /** The host has answered the flow, or its sender has completed a handshake. */
        ANSWERED,
        /** The receiver has asked for it, or it is in a connection. No mitigation in a switch touches it. */
        OWN
    }

    public boolean isUnsolicited() {
        return standing == Standing.STRANGER || standing == Standing.REPEATING;
    }
}
