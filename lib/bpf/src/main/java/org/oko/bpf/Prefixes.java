package org.oko.bpf;

/** What a prefix map holds. It must not change. */
@FunctionalInterface
public interface Prefixes {
    Prefixes NONE = (high, low) -> 0;

    /** The value of the longest prefix that holds an address, or 0. IPv4 is mapped into the 128 bits. */
    int valueOf(long high, long low);
}
