package org.oko.antiddos.core.pattern;

import org.oko.packet.Headers;

/** The protocols, as far as floods differ by them. */
public enum Family {
    TCP, UDP, ICMP, OTHER;

    public static Family of(int protocol) {
        return switch (protocol) {
            case Headers.TCP -> TCP;
            case Headers.UDP -> UDP;
            case Headers.ICMP, Headers.ICMPV6 -> ICMP;
            default -> OTHER;
        };
    }
}
