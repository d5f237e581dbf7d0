package org.oko.lab;

import java.util.concurrent.atomic.AtomicInteger;

/** Counts what arrives at a host with nftables, which owes nothing to the switch under test. */
public final class PacketCounter {
    private static final AtomicInteger COUNT = new AtomicInteger();

    private final Host host;
    private final String table = "inet arrivals" + COUNT.incrementAndGet();

    private PacketCounter(Host host, String hook, String match, String verdict) {
        this.host = host;
        host.check("nft", ("add table %1$s; add chain %1$s in { type filter hook %4$s priority 0; }; "
            + "add rule %1$s in %2$s counter %3$s").formatted(table, match, verdict, hook));
    }

    /** Starts to count the packets that fit a match such as {@code tcp dport 22}. */
    public static PacketCounter at(Host host, String match) {
        return new PacketCounter(host, "prerouting", match, "continue");
    }

    /** Also drops them, so that the host answers no forged source. */
    public static PacketCounter dropping(Host host, String match) {
        return new PacketCounter(host, "prerouting", match, "drop");
    }

    /** Counts what the host sends instead. */
    public static PacketCounter leaving(Host host, String match) {
        return new PacketCounter(host, "postrouting", match, "continue");
    }

    public long packets() {
        return Long.parseLong(host.check("nft", "list table " + table).replaceAll("(?s).*packets (\\d+).*", "$1"));
    }
}
