package org.oko.systemtests;

import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.packet.IpAddress;
import org.oko.tools.run.Restconf;

/** A draft policy that drops so many random addresses, which compress badly, and accepts all others. */
public record Blocklist(String policy, int count, int seed) {
    /** The body of a PUT, and the input of {@code commit-policy}. */
    public String json() {
        return """
            {"oko-firewall:policy":[{"name":"%s","default-action":"accept",
              "address-set":[{"name":"blocked","prefix":["%s"]}],
              "aces":{"ace":[{"name":"block","matches":{"source-set":"blocked"},"actions":{"forwarding":"drop"}}]}}]}"""
            .formatted(policy, addresses().map(address -> address + "/32").collect(Collectors.joining("\",\"")));
    }

    /** Whether the controller's policy of this name drops the last of the addresses. */
    public boolean isInForce(Restconf restconf) {
        return restconf.rpc("oko-firewall:get-verdict", """
            {"policy":"%s","protocol":"udp","source":"%s","destination":"192.0.2.1","destination-port":53}"""
            .formatted(policy, addresses().toList().getLast())).path("verdict").asText().equals("deny");
    }

    /** Whether a policy's JSON holds every one of the addresses. */
    public boolean isListedIn(String document) {
        Set<String> strings = new HashSet<>(List.of(document.split("\"")));
        return addresses().allMatch(address -> strings.contains(address + "/32"));
    }

    private Stream<IpAddress> addresses() {
        return new Random(seed).ints(0x0100_0000, 0x7f00_0000).distinct().limit(count).mapToObj(IpAddress::v4);
    }
}
