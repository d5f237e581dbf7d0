package org.oko.vswitch.jvm;

/** Packets and bytes. One thread at a time counts; a reader on another may be a few packets behind. */
final class Counter {
    private long packets;
    private long bytes;

    void count(int length) {
        packets++;
        bytes += length;
    }

    long packets() {
        return packets;
    }

    long bytes() {
        return bytes;
    }
}
