package org.oko.antiddos.core.detect;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.antiddos.core.model.Traffic;
import org.oko.antiddos.core.model.Traffic.Rate;
import org.oko.antiddos.core.pattern.Facts;
import org.oko.antiddos.core.pattern.Family;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;

/** A service's rates and top talkers by its samples, and which of its hosts are seen in both directions. */
public final class TrafficMeter {
    private static final int SECONDS = 5;
    private static final int MAX_HOSTS = 4096;
    private static final int MAX_REMOTES = 1024;
    private static final long TWO_WAY_MS = 600_000;

    private static final class Second {
        private final Map<IpAddress, Rate> remotes = new HashMap<>();
        private final Set<IpAddress> addressed = new HashSet<>();
        private Rate in = Rate.NONE;
        private Rate out = Rate.NONE;
    }

    private final Deque<Second> seconds = new ArrayDeque<>(List.of(new Second()));
    private final LinkedHashMap<IpAddress, Long> twoWay = new LinkedHashMap<>();
    private final LinkedHashMap<Long, IpAddress> awaited = new LinkedHashMap<>();
    private Traffic traffic = Traffic.NONE;

    void add(Seen seen) {
        Sample sample = seen.sample();
        Facts facts = seen.facts();
        IpAddress host = seen.host();
        IpAddress remote = seen.remote();
        Second second = seconds.getLast();
        Rate rate = Rate.of(sample.weight(), sample.wireBytes());
        if (sample.outbound()) {
            second.out = second.out.plus(rate);
        } else {
            second.in = second.in.plus(rate);
        }
        if (second.remotes.size() < MAX_REMOTES || second.remotes.containsKey(remote)) {
            second.remotes.merge(remote, rate, Rate::plus);
        }
        boolean isRefusal = facts.family() == Family.ICMP
            || facts.family() == Family.TCP && (facts.control() & Headers.RST) != 0;
        if (!isRefusal && second.addressed.size() < MAX_HOSTS) {
            second.addressed.add(facts.destination());
        }
        if (sample.isUnsolicited()) {
            putBounded(awaited, sample.flow(), host);
        } else if (!sample.outbound() && facts.family() != Family.ICMP) {
            putBounded(twoWay, host, sample.time());
        }
    }

    public void answered(long flow, long now) {
        IpAddress host = awaited.remove(flow);
        if (host != null) {
            putBounded(twoWay, host, now);
        }
    }

    private static <K, V> void putBounded(LinkedHashMap<K, V> map, K key, V value) {
        map.putLast(key, value);
        if (map.size() > MAX_HOSTS) {
            map.pollFirstEntry();
        }
    }

    /** Whether a packet to or from the host has been seen answered lately. */
    public boolean isTwoWay(IpAddress host) {
        return twoWay.containsKey(host);
    }

    /** Whether more than errors and pings has lately been sent to the address, as to the far end of a tunnel. */
    boolean isSentTo(IpAddress remote) {
        return seconds.stream().anyMatch(second -> second.addressed.contains(remote));
    }

    public boolean seesAnswers() {
        return !twoWay.isEmpty();
    }

    /** What was not dropped ahead of the sampler. */
    public Traffic traffic() {
        return traffic;
    }

    /** Call once a second. */
    public void age(long now) {
        int count = seconds.size();
        Map<IpAddress, Rate> remotes = seconds.stream().flatMap(second -> second.remotes.entrySet().stream())
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Rate::plus));
        List<Traffic.Talker> talkers = remotes.keySet().stream()
            .sorted(Comparator.comparingLong(remote -> -remotes.get(remote).bits())).limit(Traffic.MAX_TALKERS)
            .map(remote -> new Traffic.Talker(remote.toString(), mean(Stream.of(remotes.get(remote)), count))).toList();
        traffic = new Traffic(mean(seconds.stream().map(second -> second.in), count),
            mean(seconds.stream().map(second -> second.out), count), talkers, 0);
        seconds.addLast(new Second());
        if (seconds.size() > SECONDS) {
            seconds.removeFirst();
        }
        twoWay.values().removeIf(time -> now - time > TWO_WAY_MS);
    }

    private static Rate mean(Stream<Rate> rates, int count) {
        Rate sum = rates.reduce(Rate.NONE, Rate::plus);
        return new Rate(sum.packets() / count, sum.bits() / count);
    }
}
