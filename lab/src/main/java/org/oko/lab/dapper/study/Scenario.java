package org.oko.lab.dapper.study;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.oko.dapper.core.diagnosis.Limit;

/**
 * One connection with a known bottleneck. Rates are in bytes a second, and times in nanoseconds.
 *
 * @param second what holds from half time on; the same as {@code first} unless the scenario changes midway
 * @param rate about what the bottleneck lets through
 * @param chunk how much a paced application writes or reads at a time, or the size of an answer
 * @param pause how long a server thinks, or an outage lasts
 * @param late whether random loss or an outage lies behind {@link Vantage#MIDDLE}, and not before it
 * @param bothWays whether an outage stops the ACKs too
 */
public record Scenario(int port, Bottleneck first, Bottleneck second, String congestionControl, boolean ipv6, long rtt,
        long rate, long linkRate, long queueBytes, double loss, int chunk, long pause, boolean late, boolean bothWays,
        Batch batch) {
    static final long OUTAGE_START = 2_000_000_000L;

    private static final int FIRST_PORT = 20_000;
    private static final int PACKET = 1500;
    private static final int GIGABIT = 125_000_000;
    private static final List<String> CONTROLS = List.of("cubic", "reno", "bbr");
    private static final List<Bottleneck> CHANGEABLE =
        List.of(Bottleneck.PACED_APPLICATION, Bottleneck.NARROW_LINK, Bottleneck.SLOW_READER);

    /** The connections that run side by side. */
    public enum Batch {
        /** Every bottleneck with every congestion control, on slow paths. */
        MIXED(12),
        /** Four downloads on paths of 100 Mbit/s to 1 Gbit/s, with segmentation offload. */
        FAST(6);

        private final long seconds;

        Batch(long seconds) {
            this.seconds = seconds;
        }

        public long nanos() {
            return seconds * 1_000_000_000;
        }
    }

    public static List<Scenario> draw(long seed, Batch batch) {
        Random random = new Random(seed * 0x9e3779b97f4a7c15L);
        List<Scenario> scenarios = new ArrayList<>();
        if (batch == Batch.FAST) {
            for (Bottleneck kind : List.of(Bottleneck.PACED_APPLICATION, Bottleneck.NARROW_LINK,
                    Bottleneck.SMALL_RECEIVE_BUFFER, Bottleneck.SLOW_READER)) {
                scenarios.add(drawFast(random, FIRST_PORT + scenarios.size(), kind,
                    CONTROLS.get(Math.floorMod(seed + scenarios.size(), CONTROLS.size()))));
            }
            return scenarios;
        }
        for (String control : CONTROLS) {
            for (Bottleneck kind : Bottleneck.values()) {
                scenarios.add(draw(random, FIRST_PORT + scenarios.size(), kind, kind, control));
            }
            int from = random.nextInt(CHANGEABLE.size());
            scenarios.add(draw(random, FIRST_PORT + scenarios.size(), CHANGEABLE.get(from),
                CHANGEABLE.get((from + 1 + random.nextInt(2)) % CHANGEABLE.size()), control));
        }
        return scenarios;
    }

    private static Scenario draw(Random random, int port, Bottleneck first, Bottleneck second, String control) {
        boolean changes = first != second;
        double rtt = between(random, 0.010, changes ? 0.060 : 0.150);
        double rate = between(random, 100_000, changes ? 160_000 : 500_000);
        double link = rate * switch (first) {
            case NARROW_LINK, DEEP_QUEUE -> changes ? 3 : 1;
            case LOSS, OUTAGE -> 2;
            default -> changes ? 3 : between(random, 4, 20);
        };
        if (first == Bottleneck.SMALL_SEND_BUFFER || first == Bottleneck.SMALL_RECEIVE_BUFFER) {
            // No buffer is smaller than a few packets, and the link must stay clear of what those allow.
            link = Math.max(link, 4 * 8 * PACKET / rtt);
        }
        double queue = first == Bottleneck.DEEP_QUEUE ? link * between(random, 0.2, 0.6)
            : Math.max(8 * PACKET, link * rtt * between(random, 0.5, 1.5));
        if (!changes && first.limit() != Limit.NETWORK || !first.isDownload()) {
            queue = Math.max(queue, 128 * PACKET);
        }
        double chunk = switch (first) {
            case SLOW_SERVER -> between(random, 2000, Math.min(500_000, link / 2));
            case BUSY_SERVER -> between(random, 200, 14_000);
            case ROUND_TRIPS -> between(random, 200, 60_000);
            case BLACK_HOLE -> between(random, 3000, 12_000);
            default -> random.nextInt(4) == 0 ? 1448 * (1 + random.nextInt(8)) : between(random, 400, 32_000);
        };
        double pause = switch (first) {
            case SLOW_SERVER -> between(random, 2, 8);
            case BUSY_SERVER -> between(random, 0.3, 0.9);
            case OUTAGE -> between(random, 2, 4);
            default -> 0;
        };
        return new Scenario(port, first, second, control, random.nextInt(4) == 0, (long) (rtt * 1e9), (long) rate,
            (long) link, (long) queue, first == Bottleneck.LOSS ? between(random, 0.01, 0.04) : 0, (int) chunk,
            (long) (pause * 1e9), random.nextBoolean(), random.nextBoolean(), Batch.MIXED);
    }

    private static Scenario drawFast(Random random, int port, Bottleneck kind, String control) {
        double rtt = between(random, 0.005, 0.015);
        boolean narrow = kind == Bottleneck.NARROW_LINK;
        double link = narrow ? Math.min(GIGABIT, between(random, GIGABIT / 10.0, 1.5 * GIGABIT)) : GIGABIT;
        double rate = narrow ? link : between(random, GIGABIT / 20.0, GIGABIT / 5.0);
        double queue = Math.max(1 << 18, link * rtt * (narrow ? between(random, 0.5, 1.5) : 2));
        return new Scenario(port, kind, kind, control, random.nextInt(4) == 0, (long) (rtt * 1e9), (long) rate,
            (long) link, (long) queue, 0, (int) (rate * between(random, 0.002, 0.02)), 0, false, false, Batch.FAST);
    }

    /** Even on a logarithmic scale. */
    private static double between(Random random, double low, double high) {
        return low * Math.pow(high / low, random.nextDouble());
    }

    public boolean changes() {
        return first != second;
    }

    /** The bottleneck at a time from the connection's start. */
    public Bottleneck at(long time) {
        return time < batch.nanos() / 2 ? first : second;
    }

    /** Whether an application that has little to send is at work. Half of the outages hit such a one. */
    boolean pacesWrites(long time) {
        return at(time) == Bottleneck.PACED_APPLICATION || first == Bottleneck.OUTAGE && chunk % 4 < 2;
    }

    boolean isCut(long time) {
        return first == Bottleneck.OUTAGE && time >= OUTAGE_START && time < OUTAGE_START + pause;
    }

    /** What the socket buffer must be for about {@link #rate}; the kernel doubles it for its own overhead. */
    int smallBuffer() {
        return (int) Math.max(3 * PACKET, rate * rtt / 1e9 * 0.7);
    }
}
