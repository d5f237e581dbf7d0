package org.oko.antiddos.core.detect;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.oko.antiddos.core.model.Thresholds;

/** Watches the rate of a kind of traffic that has no signature: UDP, ACKs or fragments. */
public final class RateAlarm {
    private static final long SPAN_MS = 1000;
    private static final long MEMORY_SECONDS = 600;
    private static final int LATEST = 16;

    private final Tally volume = new Tally();
    private final Deque<Sample> latest = new ArrayDeque<>();
    private double normal;

    public void add(Sample sample) {
        volume.add(sample.time(), sample.volume());
        latest.addLast(sample);
        if (latest.size() > LATEST) {
            latest.removeFirst();
        }
    }

    /** The last few of the samples that the rate comes from. */
    public List<Sample> latest(long now) {
        return latest.stream().filter(sample -> now - sample.time() <= SPAN_MS).toList();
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
