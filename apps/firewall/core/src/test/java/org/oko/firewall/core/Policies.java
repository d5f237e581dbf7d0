package org.oko.firewall.core;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.policy.PolicyDocument;
import org.oko.packet.IpAddress;

/** Short ways to write a policy in a test. Apostrophes stand for quotes. */
public final class Policies {
    public static final String NO_PICK_UP = "'tracking': {'pick-up-seconds': 0}";
    /** Hosts in 10/8 and fd00::/16 may open anything. */
    public static final String[] INSIDE_OPENS = {
        accept("out", "'ipv4': {'source-ipv4-network': '10.0.0.0/8'}"),
        accept("out6", "'ipv6': {'source-ipv6-network': 'fd00::/16'}"),
    };
    public static final IpAddress FIRST_HOST = IpAddress.parse("11.0.0.0");

    private Policies() {
    }

    /** An entry of "address-set" with every other address from {@link #FIRST_HOST}, so that none merge. */
    public static String hosts(String name, int count) {
        return "{'name': '" + name + "', 'prefix': [" + IntStream.range(0, count)
            .mapToObj(host -> "'" + FIRST_HOST.plus(2L * host) + "'").collect(Collectors.joining(",")) + "]}";
    }

    public static String sets(String... entries) {
        return "'address-set': [" + String.join(", ", entries) + "]";
    }

    public static String accept(String name, String matches) {
        return rule(name, matches, "'accept'");
    }

    /** The actions start with the value of "forwarding". */
    public static String rule(String name, String matches, String actions) {
        return "{'name': '" + name + "', 'matches': {" + matches + "}, 'actions': {'forwarding': " + actions + "}}";
    }

    public static String drop(String name, String matches) {
        return accept(name, matches).replace("'accept'", "'drop'");
    }

    public static PolicyDocument document(String members, String... aces) {
        return PolicyDocument.parse(("{'name': 'test', " + members + (members.isEmpty() ? "" : ", ")
            + "'aces': {'ace': [" + String.join(", ", aces) + "]}}").replace('\'', '"'));
    }

    public static Policy policy(String members, String... aces) {
        return document(members, aces).policy();
    }

    public static String exampleText(String name) {
        try {
            return Files.readString(Path.of(System.getProperty("oko.root"), "apps/firewall/examples", name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Policy example(String name) {
        return PolicyDocument.parse(exampleText(name)).policy();
    }
}
