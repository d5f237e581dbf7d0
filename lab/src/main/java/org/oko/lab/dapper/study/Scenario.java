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
 * @param chunk how much a paced application writes or reads at a time
 */
public record Scenario(int port, Bottleneck first, Bottleneck second, String congestionControl, boolean ipv6, long rtt,
        long rate, long linkRate, long queueBytes, double loss, int chunk) {
    public static final long DURATION = 12_000_000_000L;
    /** The kinds of scenario, times the congestion controls. */
    public static final int ROUND = 27;

    private static final int FIRST_PORT = 20_000;
    private static final int PACKET = 1500;
    private static final List<String> CONTROLS = List.of("cubic", "reno", "bbr");
    private static final List<Bottleneck> CHANGEABLE =
        List.of(Bottleneck.PACED_APPLICATION, Bottleneck.NARROW_LINK, Bottleneck.SLOW_READER);

    /** What was built to hold the connection back. */
    public enum Bottleneck {
        PACED_APPLICATION(Limit.SENDER), PACED_SOCKET(Limit.SENDER), SMALL_SEND_BUFFER(Limit.SENDER),
        NARROW_LINK(Limit.NETWORK), DEEP_QUEUE(Limit.NETWORK), LOSS(Limit.NETWORK),
        SMALL_RECEIVE_BUFFER(Limit.RECEIVER), SLOW_READER(Limit.RECEIVER);

        private final Limit limit;

        Bottleneck(Limit limit) {
            this.limit = limit;
        }

        public Limit limit() {
            return limit;
        }
    }

    /** Each {@link #ROUND} scenarios hold every kind with every congestion control. */
    public static List<Scenario> draw(long seed, int count) {
        Random random = new Random(seed * 0x9e3779b97f4a7c15L);
        List<Scenario> scenarios = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int kind = i / CONTROLS.size() % (Bottleneck.values().length + 1);
            int from = random.nextInt(CHANGEABLE.size());
            boolean changes = kind == Bottleneck.values().length;
            Bottleneck first = changes ? CHANGEABLE.get(from) : Bottleneck.values()[kind];
            Bottleneck second = changes ? CHANGEABLE.get((from + 1 + random.nextInt(2)) % CHANGEABLE.size()) : first;
            scenarios.add(draw(random, FIRST_PORT + i, first, second, CONTROLS.get(i % CONTROLS.size())));
        }
        return scenarios;
    }

    private static Scenario draw(Random random, int port, Bottleneck first, Bottleneck second, String control) {
        boolean changes = first != second;
        double rtt = between(random, 0.010, changes ? 0.060 : 0.150);
        double rate = between(random, 100_000, changes ? 160_000 : 500_000);
        double link = rate * switch (first) {
            case NARROW_LINK, DEEP_QUEUE -> changes ? 3 : 1;
            case LOSS -> 2;
            default -> changes ? 3 : between(random, 4, 20);
        };
        if (first == Bottleneck.SMALL_SEND_BUFFER || first == Bottleneck.SMALL_RECEIVE_BUFFER) {
            // No buffer is smaller than a few packets, and the link must stay clear of what those allow.
            link = Math.max(link, 4 * 8 * PACKET / rtt);
        }
        double queue = first == Bottleneck.DEEP_QUEUE ? link * between(random, 0.2, 0.6)
            : Math.max(8 * PACKET, link * rtt * between(random, 0.5, 1.5));
        if (!changes && first.limit != Limit.NETWORK) {
            queue = Math.max(queue, 128 * PACKET);
        }
        int chunk = random.nextInt(4) == 0 ? 1448 * (1 + random.nextInt(8)) : (int) between(random, 400, 32_000);
        return new Scenario(port, first, second, control, random.nextInt(4) == 0, (long) (rtt * 1e9), (long) rate,
            (long) link, (long) queue, first == Bottleneck.LOSS ? between(random, 0.01, 0.04) : 0, chunk);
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
        return time < DURATION / 2 ? first : second;
    }

    /** What the socket buffer must be for about {@link #rate}; the kernel doubles it for its own overhead. */
    int smallBuffer() {
        return (int) Math.max(3 * PACKET, rate * rtt / 1e9 * 0.7);
    }
}
