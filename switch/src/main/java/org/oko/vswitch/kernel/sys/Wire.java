package org.oko.vswitch.kernel.sys;

/** Sends raw frames in the network namespace where it was opened. */
public final class Wire extends Handle {
    private static final int AF_PACKET = 17;
    private static final int DO_NOT_WAIT = 0x40;
    private static final int PACKET_OPTIONS = 263;
    private static final int SKIP_QUEUES = 20;

    public Wire() {
        super(Posix.check(Posix.socket(AF_PACKET, Posix.RAW_CLOSE_ON_EXEC, 0), "open a packet socket"));
    }

    /** Keeps frames from the program that host mode has on the way out. */
    public void skipTrafficControl() {
        Posix.check(Posix.setsockopt(descriptor(), PACKET_OPTIONS, SKIP_QUEUES, new int[] {1}, Integer.BYTES),
            "set up a packet socket");
    }

    public boolean send(int interfaceIndex, byte[] frame) {
        byte[] address = MapHandle.ints(AF_PACKET, interfaceIndex, 0, 0, 0);
        return Posix.sendto(descriptor(), frame, frame.length, DO_NOT_WAIT, address, address.length) >= 0;
    }
}
