package org.oko.dapper.core.query;

import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.oko.dapper.core.diagnosis.Ends;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.diagnosis.Tally;
import org.oko.packet.IpPrefix;

/** Flows summed by group, the groups with the most slow time first. */
public record Rollups(List<Group> groups, boolean cutShort) {
    private static final int MAX_GROUPS = 50_000;

    /** What flows are grouped by. */
    public enum By {
        SERVER, SERVICE_PORT, CLIENT_PREFIX;

        String name(Ends ends) {
            return switch (this) {
                case SERVER -> ends.server().toString();
                case SERVICE_PORT -> Integer.toString(ends.servicePort());
                case CLIENT_PREFIX -> new IpPrefix(ends.client(), ends.client().isV4() ? 24 : 48).toString();
            };
        }
    }

    /** The question. */
    public record Request(By by, Filter filter) {
    }

    /**
     * The sums of one group.
     *
     * @param timedFlows those whose round trip is in {@code rttSum}
     * @param verdicts how many of its flows have each verdict in a list
     * @param slowVerdicts the same for its slow flows
     */
    public record Group(String name, int flows, int slowFlows, Tally tally, long bytes, long retransmissions,
            long rttSum, int timedFlows, Map<Limit, Integer> verdicts, Map<Limit, Integer> slowVerdicts) {
        /** A node of release 1.0 sends no verdicts. */
        public Group {
            verdicts = verdicts == null ? Map.of() : Map.copyOf(verdicts);
            slowVerdicts = slowVerdicts == null ? Map.of() : Map.copyOf(slowVerdicts);
        }

        static Group of(String name, Summary flow) {
            Map<Limit, Integer> verdict = Map.of(flow.verdict().limit(), 1);
            return new Group(name, 1, flow.slow() ? 1 : 0, flow.tally(), flow.bytes(), flow.retransmissions(),
                flow.rtt(), Long.signum(flow.rtt()), verdict, flow.slow() ? verdict : Map.of());
        }

        Group plus(Group other) {
            return new Group(name, flows + other.flows, slowFlows + other.slowFlows, tally.plus(other.tally),
                bytes + other.bytes, retransmissions + other.retransmissions, rttSum + other.rttSum,
                timedFlows + other.timedFlows, sum(verdicts, other.verdicts), sum(slowVerdicts, other.slowVerdicts));
        }

        private static Map<Limit, Integer> sum(Map<Limit, Integer> one, Map<Limit, Integer> other) {
            Map<Limit, Integer> sum = new EnumMap<>(Limit.class);
            sum.putAll(one);
            other.forEach((limit, count) -> sum.merge(limit, count, Integer::sum));
            return sum;
        }

        /** The commonest verdict that names a limit, among the slow flows if there are any. */
        public Limit verdict() {
            Map<Limit, Integer> counts = slowVerdicts.isEmpty() ? verdicts : slowVerdicts;
            return Stream.of(Limit.SENDER, Limit.NETWORK, Limit.RECEIVER).filter(counts::containsKey)
                .max(Comparator.comparingInt(counts::get)).orElse(Limit.UNKNOWN);
        }

        public long rtt() {
            return rttSum / Math.max(1, timedFlows);
        }
    }

    public Rollups {
        groups = List.copyOf(groups);
    }

    public static Rollups of(By by, Collection<Summary> flows, boolean cutShort) {
        return sum(flows.stream().map(flow -> Group.of(by.name(flow.ends()), flow)).toList(), cutShort);
    }

    public static Rollups merge(List<Rollups> nodes) {
        return sum(nodes.stream().flatMap(node -> node.groups.stream()).toList(),
            nodes.stream().anyMatch(Rollups::cutShort));
    }

    private static Rollups sum(List<Group> parts, boolean cutShort) {
        Map<String, Group> groups = new HashMap<>();
        parts.forEach(part -> groups.merge(part.name, part, Group::plus));
        return new Rollups(groups.values().stream()
            .sorted(Comparator.comparingLong((Group group) -> -group.tally.slowTime())
                .thenComparingLong(group -> -group.bytes).thenComparing(Group::name))
            .limit(MAX_GROUPS).toList(), cutShort || groups.size() > MAX_GROUPS);
    }
}
