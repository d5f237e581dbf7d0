package org.oko.antiddos.core.detect;

import org.oko.antiddos.core.model.Kind;

/**
 * One sampled packet.
 *
 * @param time on the controller's clock
 * @param device the switch that took it
 * @param volume how many packets passed since the previous sample: exact, so it gives rates
 * @param weight how many packets like it there were, by the odds of sampling: unbiased, so it gives shares
 * @param flow what the news of a completed handshake will name
 * @param frame as long as on the wire, with zeros for what was not captured
 */
public record Sample(long time, String device, Kind kind, long volume, long weight, long flow, byte[] frame) {
}
