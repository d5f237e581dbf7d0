package org.oko.firewall.core.conntrack;

import static org.oko.firewall.core.Policies.accept;
import static org.oko.firewall.core.Policies.drop;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oko.firewall.core.Policies;
import org.oko.firewall.core.policy.Policy;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;
import org.oko.packet.PrefixSet;

/** A policy with an own and two shared sets over the hosts of {@link Conversations}, for us and for nftables. */
final class SetsPolicy {
    private static final List<IpPrefix> CLIENTS = blocks(1, "10.0.0.0", "fd00::", 95, 0);
    private static final Map<String, List<IpPrefix>> SHARED = Map.of(
        "bad", blocks(2, "198.18.0.0", "2001:db8::", 15, 4), "partners", blocks(3, "198.18.0.0", "2001:db8::", 50, 2));

    private SetsPolicy() {
    }

    static Policy ours() {
        String clients = CLIENTS.stream().map(prefix -> "'" + prefix + "'").collect(Collectors.joining(","));
        return Policies.policy(Policies.NO_PICK_UP + ", 'address-set': [{'name': 'clients', 'prefix': [" + clients
            + "]}]", drop("from-bad", "'source-shared-set': 'bad'"),
            accept("partners", "'source-shared-set': 'partners', 'destination-set': 'clients'"),
            drop("to-bad", "'destination-shared-set': 'bad'"), accept("out", "'source-set': 'clients'"))
            .withShared(set -> PrefixSet.of(SHARED.get(set.name())));
    }

    static String nftables() {
        return Stream.of("ip", "ip6").map(ip -> """
            %1$s saddr %2$s drop
            %1$s saddr %3$s %1$s daddr %4$s ct state new accept
            %1$s daddr %2$s drop
            %1$s saddr %4$s ct state new accept
            """.formatted(ip, listed(SHARED.get("bad"), ip), listed(SHARED.get("partners"), ip), listed(CLIENTS, ip)))
            .collect(Collectors.joining());
    }

    private static String listed(List<IpPrefix> prefixes, String ip) {
        return prefixes.stream().filter(prefix -> prefix.isV4() == ip.equals("ip")).map(IpPrefix::toString)
            .collect(Collectors.joining(", ", "{ ", " }"));
    }

    /** In that share of the first blocks of 64 addresses, a prefix that is up to so many bits longer. */
    private static List<IpPrefix> blocks(long seed, String v4, String v6, int percent, int longer) {
        Random random = new Random(seed);
        return Stream.of(v4, v6).map(IpAddress::parse).flatMap(first -> IntStream.range(0, 1000)
            .filter(block -> random.nextInt(100) < percent).mapToObj(block -> new IpPrefix(
                first.plus(64L * block + random.nextInt(64)), first.bits() - 6 + random.nextInt(longer + 1)))).toList();
    }
}
