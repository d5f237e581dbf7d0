package org.oko.pipeline.classify;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;

/**
 * Reads the headers of a frame into the words that {@link Field} lays out. A header that is cut short or invalid
 * leaves its fields, and those of the headers after it, at 0.
 */
public final class FlowKey {
    /** Behind more tags than this, the Ethernet type reads as that of a tag. */
    public static final int MAX_VLAN_TAGS = 2;
    /** Behind more IPv6 extension headers than this, the protocol reads as that of the next one. */
    public static final int MAX_EXTENSION_HEADERS = 6;

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle SHORTS = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.BIG_ENDIAN);

    private static final int ETHERNET_HEADER = 14;
    private static final int NOT_ETHERNET_II = 0x05ff;
    private static final int HOP_BY_HOP = 0;
    private static final int ROUTING = 43;
    private static final int FRAGMENT = 44;
    private static final int AUTHENTICATION = 51;
    private static final int DESTINATION_OPTIONS = 60;
    private static final long FIRST_FRAGMENT = 1L << 28;
    private static final long LATER_FRAGMENT = 3L << 28;

    // The words are constants here, not calls on Field, so that the JIT folds them; a test holds the two together.
    private static final int NETWORK = 1;
    private static final int TRANSPORT = 2;
    private static final int IPV4_ADDRESSES = 3;
    private static final int ETH_DST = 4;
    private static final int ETH_SRC = 5;
    private static final int IPV6_ADDRESSES = 6;

    private FlowKey() {
    }

    public static long[] create() {
        return new long[Field.KEY_WORDS];
    }

    public static void writeMetadata(long[] key, long value, long mask) {
        key[0] = key[0] & ~mask | value & mask;
    }

    public static long get(long[] key, Field field) {
        return key[field.word()] >>> field.shift() & field.fullMask();
    }

    public static void extract(long[] key, int inPort, byte[] frame, int offset, int length) {
        Arrays.fill(key, 0);
        key[NETWORK] = (long) inPort << 32;
        if (length < ETHERNET_HEADER) {
            return;
        }
        int end = offset + length;
        key[ETH_DST] = u64(frame, offset) >>> 16;
        key[ETH_SRC] = u64(frame, offset + 6) >>> 16;
        int type = u16(frame, offset + 12);
        int at = offset + ETHERNET_HEADER;
        for (int tags = 0; tags < MAX_VLAN_TAGS && (type == 0x8100 || type == 0x88a8) && at + 4 <= end; tags++) {
            if (tags == 0) {
                key[TRANSPORT] = u16(frame, at) | Match.VLAN_PRESENT;
            }
            type = u16(frame, at + 2);
            at += 4;
        }
        key[NETWORK] |= (long) Math.max(type, NOT_ETHERNET_II) << 16;
        if (type == Match.IPV4) {
            ipv4(key, frame, at, end);
        } else if (type == Match.IPV6) {
            ipv6(key, frame, at, end);
        } else if (type == Match.ARP && at + 28 <= end && u64(frame, at) >>> 16 == 0x000108000604L) {
            key[ETH_DST] |= (long) u16(frame, at + 6) << 48;
            key[IPV4_ADDRESSES] = u32(frame, at + 14) << 32 | u32(frame, at + 24);
        }
    }

    /** The same for a frame that a program has changed. The metadata stays. */
    public static void extractAgain(long[] key, int inPort, byte[] frame, int offset, int length) {
        long metadata = get(key, Field.METADATA);
        extract(key, inPort, frame, offset, length);
        writeMetadata(key, metadata, -1L);
    }

    private static void ipv4(long[] key, byte[] frame, int at, int frameEnd) {
        if (at + 20 > frameEnd) {
            return;
        }
        int header = (frame[at] & 0x0f) * 4;
        int end = end(at, u16(frame, at + 2), frameEnd);
        if (header < 20 || at + header > end || end > frameEnd) {
            return;
        }
        int protocol = frame[at + 9] & 0xff;
        key[NETWORK] |= protocol << 8 | frame[at + 1] & 0xff;
        key[IPV4_ADDRESSES] = u64(frame, at + 12);
        key[ETH_DST] |= (long) u16(frame, at + 2) << 48;
        key[ETH_SRC] |= (frame[at + 8] & 0xffL) << 48;
        int fragment = u16(frame, at + 6);
        if ((fragment & 0x1fff) != 0) {
            key[TRANSPORT] |= LATER_FRAGMENT;
            return;
        }
        if ((fragment & 0x2000) != 0) {
            key[TRANSPORT] |= FIRST_FRAGMENT;
        }
        transport(key, protocol, Match.ICMP, frame, at + header, end);
    }

    private static void ipv6(long[] key, byte[] frame, int start, int frameEnd) {
        if (start + 40 > frameEnd) {
            return;
        }
        int end = end(start + 40, u16(frame, start + 4), frameEnd);
        if (end > frameEnd) {
            return;
        }
        for (int word = 0; word < 4; word++) {
            key[IPV6_ADDRESSES + word] = u64(frame, start + 8 + word * 8);
        }
        key[ETH_DST] |= (long) u16(frame, start + 4) << 48;
        key[ETH_SRC] |= (frame[start + 7] & 0xffL) << 48;
        int protocol = frame[start + 6] & 0xff;
        int at = start + 40;
        for (int seen = 0; seen < MAX_EXTENSION_HEADERS && isExtension(protocol) && at + 8 <= end; seen++) {
            int size = protocol == AUTHENTICATION ? ((frame[at + 1] & 0xff) + 2) * 4 : ((frame[at + 1] & 0xff) + 1) * 8;
            if (protocol == FRAGMENT) {
                int fragment = u16(frame, at + 2);
                if ((fragment & 0xfff8) != 0) {
                    key[TRANSPORT] |= LATER_FRAGMENT;
                    break;
                }
                key[TRANSPORT] |= (fragment & 1) * FIRST_FRAGMENT;
                size = 8;
            }
            protocol = frame[at] & 0xff;
            at += size;
        }
        key[NETWORK] |= protocol << 8 | u16(frame, start) >> 4 & 0xff;
        transport(key, protocol, Match.ICMPV6, frame, at, end);
    }

    /** A length of 0 stands for the rest of the frame only if the field could not hold that: an offloaded packet. */
    private static int end(int start, int length, int frameEnd) {
        return length == 0 && frameEnd - start > 0xffff ? frameEnd : start + length;
    }

    private static boolean isExtension(int protocol) {
        return protocol == HOP_BY_HOP || protocol == ROUTING || protocol == FRAGMENT || protocol == AUTHENTICATION
            || protocol == DESTINATION_OPTIONS;
    }

    private static void transport(long[] key, int protocol, int icmp, byte[] frame, int at, int end) {
        if (protocol == Match.TCP && at + 20 <= end) {
            key[TRANSPORT] |= u32(frame, at) << 32 | (u16(frame, at + 12) & 0x0fffL) << 16;
        } else if (protocol == Match.UDP && at + 8 <= end || protocol == Match.SCTP && at + 12 <= end) {
            key[TRANSPORT] |= u32(frame, at) << 32;
        } else if (protocol == icmp && at + 4 <= end) {
            key[TRANSPORT] |= (frame[at] & 0xffL) << 48 | (frame[at + 1] & 0xffL) << 32;
        }
    }

    private static int u16(byte[] frame, int at) {
        return (short) SHORTS.get(frame, at) & 0xffff;
    }

    private static long u32(byte[] frame, int at) {
        return (int) INTS.get(frame, at) & 0xffffffffL;
    }

    private static long u64(byte[] frame, int at) {
        return (long) LONGS.get(frame, at);
    }
}
