package org.oko.bench.kernel;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.cli.FailedException;
import org.oko.packet.IpPrefix;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Wait;

/**
 * A named set, and a firewall policy that drops its members on one switch. Each change returns its seconds, from the
 * list as text until a prefix that it takes out gets through the switch.
 */
final class BlockedSet implements AutoCloseable {
    private final Restconf restconf;
    private final String name;
    private List<IpPrefix> prefixes;

    BlockedSet(Restconf restconf, String name, String switchId, List<IpPrefix> first) {
        this.restconf = restconf;
        this.name = name;
        prefixes = first;
        upload(Map.of("list", Blocklist.text(first, "\n")));
        restconf.put(policy(), """
            {"oko-firewall:policy": [{"name": "%s", "switch": ["%s"], "default-action": "drop",
              "tracking": {"pick-up-seconds": 0, "max-percent-per-address": 100}, "aces": {"ace": [
                {"name": "listed", "matches": {"source-shared-set": "%s"}, "actions": {"forwarding": "drop"}},
                {"name": "service", "matches": {"udp": {"destination-port": {"port": %d}}},
                 "actions": {"forwarding": "accept"}}]}}]}
            """.formatted(name, switchId, name, Probe.PORT));
    }

    /** The same set and policy for nftables. */
    static String nftables(List<IpPrefix> prefixes) {
        return """
            table ip firewall {
                set listed {
                    type ipv4_addr
                    flags interval
                    elements = { %s }
                }
                chain forward {
                    type filter hook forward priority 0; policy drop;
                    ct state established,related accept
                    ip saddr @listed drop
                    udp dport %d accept
                }
            }
            """.formatted(Blocklist.text(prefixes, ",\n"), Probe.PORT);
    }

    /** Fails unless the first, a middle and the last of the prefixes are dropped, and another address is not. */
    static void requireBlocked(List<IpPrefix> prefixes, Probe probe) {
        for (IpPrefix prefix : List.of(prefixes.getFirst(), prefixes.get(prefixes.size() / 2), prefixes.getLast())) {
            if (!probe.blocks(prefix.last(), Blocklist.UNLISTED)) {
                throw new FailedException(prefix + " is in the set, and got through");
            }
        }
    }

    void awaitPolicy(Probe probe) {
        Wait.until("the policy", Duration.ofMinutes(2),
            () -> probe.blocks(prefixes.getFirst().address(), Blocklist.UNLISTED));
    }

    /** Uploads a whole list, which must leave out the first of the present prefixes. */
    double replace(List<IpPrefix> next, Probe probe) {
        return change(Map.of("list", Blocklist.text(next, "\n")), next, probe);
    }

    /** Takes out as many prefixes as come in, by uploading the whole new list or only the difference. */
    double refresh(List<IpPrefix> added, boolean whole, Probe probe) {
        List<IpPrefix> next = Stream.concat(prefixes.stream().skip(added.size()), added.stream()).toList();
        return whole ? replace(next, probe) : change(Map.of("add", Blocklist.text(added, "\n"),
            "remove", Blocklist.text(prefixes.subList(0, added.size()), "\n")), next, probe);
    }

    @Override
    public void close() {
        restconf.delete(policy());
        restconf.delete("oko-sets:sets/set=" + name);
    }

    private double change(Map<String, String> lists, List<IpPrefix> next, Probe probe) {
        requireBlocked(prefixes, probe);
        long start = System.nanoTime();
        int stored = upload(lists);
        probe.awaitPassing(prefixes.getFirst().address());
        double seconds = (System.nanoTime() - start) / 1e9;
        if (stored != next.size()) {
            throw new FailedException("the set has " + stored + " prefixes, not " + next.size());
        }
        prefixes = next;
        requireBlocked(prefixes, probe);
        return seconds;
    }

    private int upload(Map<String, String> lists) {
        return restconf.rpc("oko-sets:upload-set", lists.entrySet().stream().map(list -> '"' + list.getKey() + "\": \""
                + Base64.getEncoder().encodeToString(list.getValue().getBytes(StandardCharsets.UTF_8)) + '"')
            .collect(Collectors.joining(", ", "{\"name\": \"" + name + "\", ", "}"))).path("prefixes").asInt();
    }

    private String policy() {
        return "oko-firewall:firewall/policy=" + name;
    }
}
