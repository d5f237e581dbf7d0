package org.oko.firewall.core.state;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Raises and clears the alarms of one zone, from how its counters grew in the last minute. */
public final class Alarms {
    public static final List<String> TYPES =
        List.of("table-full", "address-limit", "one-way-traffic", "fragment-flood");
    public static final Duration WINDOW = Duration.ofMinutes(1);

    /** One such connection may be an accident. */
    private static final int ONE_WAY_CONNECTIONS = 3;
    /** Stray answers are also the backscatter of others' floods, so they count only while no handshake completes. */
    private static final int STRAY_ANSWERS = 10;
    /** Datagrams that have lost a fragment crowd out a few others by chance. */
    private static final int CROWDED_OUT = 100;

    /** Something that an operator should look at. */
    public record Alarm(String type, Instant since, String text) {
    }

    private record Sample(Instant time, Tally tally) {
    }

    private final Deque<Sample> samples = new ArrayDeque<>();
    private Map<String, Alarm> raised = Map.of();

    /** Takes the next reading, and returns the alarms that stand now. */
    public List<Alarm> observe(Instant now, Tally tally) {
        samples.addLast(new Sample(now, tally));
        Sample base = samples.removeFirst();
        while (!samples.isEmpty() && !samples.getFirst().time.isAfter(now.minus(WINDOW))) {
            base = samples.removeFirst();
        }
        samples.addFirst(base);
        Tally old = base.tally;

        Map<String, String> texts = new LinkedHashMap<>();
        if (tally.denied().get("table-full") > old.denied().get("table-full")) {
            texts.put("table-full", "The connection table is full, so new connections are refused. Existing ones "
                + "go on. Raise max-connections.");
        } else if (tally.evicted() > old.evicted()) {
            texts.put("table-full", "The connection table is full, so new connections evict recent ones that have "
                + "completed no TCP handshake. Stop the flood, or raise max-connections.");
        }
        if (tally.denied().get("address-limit") > old.denied().get("address-limit")) {
            texts.put("address-limit", "An address holds its whole share of the connection table, so its new "
                + "TCP connections are refused. The denial log names it.");
        }
        boolean onlyStrays =
            tally.strayAnswers() - old.strayAnswers() >= STRAY_ANSWERS && tally.handshakes() == old.handshakes();
        if (onlyStrays || tally.oneWay() - old.oneWay() >= ONE_WAY_CONNECTIONS) {
            texts.put("one-way-traffic", "The switch sees only one direction of some TCP connections, and denies "
                + "them. Make the routes symmetric, or set tracking/loose.");
        }
        if (tally.crowdedOut() - old.crowdedOut() >= CROWDED_OUT) {
            texts.put("fragment-flood", "First fragments whose datagrams never end crowd the fragment table. A "
                + "datagram whose fragments arrive far apart may be lost. Drop the flood before the firewall.");
        }
        Map<String, Alarm> standing = new LinkedHashMap<>();
        texts.forEach((type, text) -> standing.put(type,
            new Alarm(type, raised.containsKey(type) ? raised.get(type).since : now, text)));
        raised = standing;
        return List.copyOf(standing.values());
    }
}
