package org.oko.antiddos.core.detect;

import org.oko.antiddos.core.model.Thresholds;

/** Watches the rate of a kind of traffic that has no signature: UDP, ACKs or fragments. */
public final class RateAlarm {
    private static final long SPAN_MS = 1000;
    private static final long MEMORY_SECONDS = 600;

    private final Tally volume = new Tally();
    private double normal;

    public void add(Sample sample) {
        volume.add(sample.time(), sample.volume());
    }

    /** Packets a second. */
    public double rate(long now) {
        return volume.rate(now, SPAN_MS);
    }

    public double threshold(Thresholds thresholds) {
        return Math.max(thresholds.flood(), thresholds.surgeFactor() * normal);
    }

    /** Call once a second. */
    public void age(long now, boolean learn) {
        if (learn) {
            normal += (volume.rate(now - SPAN_MS, SPAN_MS) - normal) / MEMORY_SECONDS;
        }
        volume.forget(now - 2 * SPAN_MS);
    }
}
