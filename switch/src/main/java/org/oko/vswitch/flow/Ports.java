package org.oko.vswitch.flow;

/** The reserved port numbers of OpenFlow. */
public final class Ports {
    public static final int MAX = 0xffffff00;
    /** Our own: fragments wait there for their first. */
    public static final int HOLD = 0xffffff4f;
    public static final int IN_PORT = 0xfffffff8;
    public static final int TABLE = 0xfffffff9;
    public static final int NORMAL = 0xfffffffa;
    public static final int FLOOD = 0xfffffffb;
    public static final int ALL = 0xfffffffc;
    public static final int CONTROLLER = 0xfffffffd;
    public static final int LOCAL = 0xfffffffe;
    public static final int ANY = 0xffffffff;

    private Ports() {
    }

    public static boolean isPhysical(int port) {
        return port != 0 && Integer.compareUnsigned(port, MAX) <= 0;
    }

    public static String name(int port) {
        return switch (port) {
            case HOLD -> "hold";
            case IN_PORT -> "in_port";
            case TABLE -> "table";
            case NORMAL -> "normal";
            case FLOOD -> "flood";
            case ALL -> "all";
            case CONTROLLER -> "controller";
            default -> Integer.toUnsignedString(port);
        };
    }
}
