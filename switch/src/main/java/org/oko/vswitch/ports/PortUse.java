package org.oko.vswitch.ports;

/** How a datapath uses its interfaces, which decides what it needs of them. */
public enum PortUse {
    /** It gets copies of the frames, and the machine sees them too. */
    SOCKETS(1024),
    TC(1024),
    XDP(8),
    /** It stands between the interface and the machine, which keeps using it. */
    HOST(1);

    private final int maxPorts;

    PortUse(int maxPorts) {
        this.maxPorts = maxPorts;
    }

    public int maxPorts() {
        return maxPorts;
    }
}
