package org.oko.sets.model;

import java.util.List;
import java.util.stream.Stream;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;

/** The addresses that a feed may be fetched from. */
public final class Targets {
    /** A cloud serves its machines' credentials at a link-local address, or at one of the last three. */
    private static final List<IpPrefix> LINK_LOCAL = prefixes("169.254.0.0/16", "fe80::/10", "::169.254.0.0/112",
        "64:ff9b::169.254.0.0/112", "fd00:ec2::/32", "fd20:ce::254", "100.100.100.200");
    private static final List<IpPrefix> NO_HOST = prefixes("0.0.0.0/8", "224.0.0.0/3", "::", "ff00::/8");

    private Targets() {
    }

    /** Refuses an address by an {@link IllegalArgumentException}. */
    public static void check(IpAddress address) {
        if (LINK_LOCAL.stream().anyMatch(prefix -> prefix.contains(address))) {
            throw new IllegalArgumentException(address + " is a link-local or metadata address, and is not fetched");
        }
        if (NO_HOST.stream().anyMatch(prefix -> prefix.contains(address))) {
            throw new IllegalArgumentException(address + " is not the address of a host");
        }
    }

    /** Tells the user early. Names and unusual spellings are checked when they have been resolved. */
    static void checkLiteral(String host) {
        IpAddress literal;
        try {
            literal = IpAddress.parse(host.replaceFirst("%.*]", "]"));
        } catch (IllegalArgumentException e) {
            return;
        }
        check(literal);
    }

    private static List<IpPrefix> prefixes(String... all) {
        return Stream.of(all).map(IpPrefix::parse).toList();
    }
}
