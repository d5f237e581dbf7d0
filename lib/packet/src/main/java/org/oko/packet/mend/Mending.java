package org.oko.packet.mend;

/** What a {@link MendedCapture} may change. Lengths are always mended. */
public enum Mending {
    /** Frames come in the order of their stamps, on a clock that never steps back. */
    TIME,
    /** Frames come without their tunnels, and with at most two VLAN tags. */
    TUNNELS,
    /** A packet that was recorded at several places comes once, and both directions of a connection have one VLAN. */
    COPIES,
    /** Tunnels and copies stay, as a switch would meet them, and are only counted. */
    WARN_OF_MIRRORS,
    /** The payload of TCP is replaced by zeros, which saves memory and time. */
    HEADERS_ONLY
}
