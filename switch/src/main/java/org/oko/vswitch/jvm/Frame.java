package org.oko.vswitch.jvm;

/** A view of the frame that is being switched. It is used again for the next, so nobody may keep it or its bytes. */
public final class Frame {
    /** The size of the virtio header that says which checksum and segmentation work is still owed on a frame. */
    public static final int OFFLOAD_HEADER = 10;

    private int inPort;
    private byte[] data = new byte[0];
    private int offset;
    private int length;
    private boolean offloadHeader;

    public Frame set(int port, byte[] bytes, int start, int size, boolean afterOffloadHeader) {
        inPort = port;
        data = bytes;
        offset = start;
        length = size;
        offloadHeader = afterOffloadHeader;
        return this;
    }

    void cameFrom(int port) {
        inPort = port;
    }

    public int inPort() {
        return inPort;
    }

    public byte[] data() {
        return data;
    }

    public int offset() {
        return offset;
    }

    public int length() {
        return length;
    }

    /** Whether an offload header lies just before {@link #offset()}. */
    public boolean hasOffloadHeader() {
        return offloadHeader;
    }
}
