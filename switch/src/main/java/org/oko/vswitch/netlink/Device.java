package org.oko.vswitch.netlink;

/**
 * A network interface at one moment.
 *
 * @param mac in the low 48 bits
 * @param kind such as {@code veth} or {@code bond}, or empty for hardware
 * @param master the index of the bond or bridge that it is a member of, or 0
 * @param link the index of the interface that it is stacked on, or of a veth's far end, or 0
 * @param linkNamespace the id of that one's network namespace, or {@link #HERE}
 * @param xdpProgram the id of its XDP program, or 0
 */
public record Device(String name, int index, int flags, boolean ethernet, long mac, int mtu, String kind, int master,
        int link, int linkNamespace, int xdpProgram) {
    public static final int HERE = -1;
    public static final int UP = 1;
    public static final int PROMISCUOUS = 0x100;

    private static final int CARRIER = 0x10000;

    public boolean has(int flag) {
        return (flags & flag) != 0;
    }

    /** Whether it is up, and so is its link. */
    public boolean hasCarrier() {
        return has(CARRIER);
    }

    public boolean isVeth() {
        return kind.equals("veth");
    }

    /** Whether it gets its frames through the other, as a VLAN device does. */
    public boolean isStackedOn(Device other) {
        return link == other.index && index != other.index && linkNamespace == HERE && !isVeth();
    }
}
