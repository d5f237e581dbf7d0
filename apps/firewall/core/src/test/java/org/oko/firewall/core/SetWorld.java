package org.oko.firewall.core;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oko.firewall.core.policy.Flow;
import org.oko.firewall.core.policy.Policy;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;
import org.oko.packet.PrefixSet;

/**
 * A policy in a world of 2 x 4 addresses and two ports, where a set is a bit for each address. It decides flows with
 * none of the product's code.
 *
 * @param sets the first {@link #OWN} are the policy's, and the rest are shared
 */
public record SetWorld(List<Entry> rules, List<Integer> sets, boolean acceptsByDefault) {
    private static final int OWN = 3;
    private static final int SETS = 5;
    private static final int NONE = -1;
    private static final List<IpAddress> HOSTS = Stream.of("10.0.0.0", "fd00::").map(IpAddress::parse)
        .flatMap(first -> IntStream.range(0, 4).mapToObj(first::plus)).toList();

    /** Sets go by their number. Port 0 is any. */
    record Entry(String name, boolean accepts, int source, int destination, int port) {
    }

    public static SetWorld random(Random random) {
        List<Entry> rules = new ArrayList<>();
        // Now and then more rules than have room in maps. Only the first may name shared sets, which need one.
        for (int count = random.nextInt(4) == 0 ? 16 : random.nextInt(2, 7); rules.size() < count;) {
            int sets = rules.size() < 6 ? SETS : OWN;
            rules.add(new Entry("r" + rules.size(), random.nextBoolean(), Math.max(NONE, random.nextInt(-2, sets)),
                Math.max(NONE, random.nextInt(-3, sets)), random.nextInt(3)));
        }
        return new SetWorld(rules, random.ints(SETS, 0, 256).boxed().toList(), random.nextBoolean());
    }

    /** Changes the shared sets, or any sets, or sets and rules together. */
    public SetWorld next(Random random) {
        int kind = random.nextInt(3);
        SetWorld other = kind == 2 ? random(random) : this;
        return new SetWorld(other.rules, IntStream.range(0, SETS).mapToObj(set ->
            kind == 0 && set < OWN || random.nextInt(4) == 0 ? sets.get(set) : random.nextInt(256)).toList(),
            other.acceptsByDefault);
    }

    /** UDP from port 9 between any two hosts of one IP version. */
    public static List<Flow> flows() {
        return HOSTS.stream().flatMap(from -> HOSTS.stream().filter(to -> to.isV4() == from.isV4() && !to.equals(from))
            .flatMap(to -> Stream.of(1, 2).map(port -> new Flow(Headers.UDP, from, to, 9, port)))).toList();
    }

    public String decider(Flow flow) {
        return rules.stream().filter(rule -> holds(rule.source, flow.source())
            && holds(rule.destination, flow.destination()) && (rule.port == 0 || rule.port == flow.second()))
            .map(Entry::name).findFirst().orElse(Policy.DEFAULT_RULE);
    }

    public boolean accepts(Flow flow) {
        String decider = decider(flow);
        return rules.stream().filter(rule -> rule.name.equals(decider)).map(Entry::accepts).findAny()
            .orElse(acceptsByDefault);
    }

    public Policy policy() {
        String own = IntStream.range(0, OWN).mapToObj(set -> "{'name': '" + set + "', 'prefix': ["
            + members(set).map(host -> "'" + host + "'").collect(Collectors.joining(",")) + "]}")
            .collect(Collectors.joining(","));
        return Policies.policy("'default-action': '" + (acceptsByDefault ? "accept" : "drop") + "', 'address-set': ["
            + own + "], 'tracking': {'max-connections': 1024, 'max-percent-per-address': 100}",
            rules.stream().map(SetWorld::json).toArray(String[]::new))
            .withShared(set -> PrefixSet.of(members(Integer.parseInt(set.name())).toList()));
    }

    private static String json(Entry rule) {
        String matches = named("source", rule.source) + named("destination", rule.destination) + "'udp': {"
            + (rule.port == 0 ? "" : "'destination-port': {'port': " + rule.port + "}") + "}";
        return rule.accepts ? Policies.accept(rule.name, matches) : Policies.drop(rule.name, matches);
    }

    private static String named(String end, int set) {
        return set == NONE ? "" : "'" + end + (set < OWN ? "" : "-shared") + "-set': '" + set + "', ";
    }

    private boolean holds(int set, IpAddress host) {
        return set == NONE || (sets.get(set) >> HOSTS.indexOf(host) & 1) == 1;
    }

    private Stream<IpPrefix> members(int set) {
        return HOSTS.stream().filter(host -> holds(set, host)).map(IpPrefix::host);
    }
}
