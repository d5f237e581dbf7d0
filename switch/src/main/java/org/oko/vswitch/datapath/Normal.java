package org.oko.vswitch.datapath;

/** What output to NORMAL does. */
public enum Normal {
    /**
     * A learning bridge: it learns source addresses for each VLAN id, floods what it does not know, and does not
     * forward the link-local groups 01:80:c2:00:00:00 to 0f.
     */
    LEARNING,
    /** A cable between ports 1 and 2: every frame leaves by the port that it did not come from. */
    TRANSPARENT,
    /** The same between the two sides of one interface: the wire is port 1, and this machine port 2. */
    HOST;

    public static final int WIRE_PORT = 1;
    public static final int HOST_PORT = 2;
}
