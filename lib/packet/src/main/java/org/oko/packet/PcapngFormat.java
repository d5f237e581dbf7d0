package org.oko.packet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** pcapng: blocks of type, length, body and length again. Each section has its own byte order and interfaces. */
final class PcapngFormat extends CaptureFormat {
    static final int SECTION = 0x0a0d0d0a;

    private static final int BYTE_ORDER_MAGIC = 0x1a2b3c4d;
    private static final int INTERFACE = 1;
    private static final int OLD_PACKET = 2;
    private static final int SIMPLE_PACKET = 3;
    private static final int ENHANCED_PACKET = 6;
    private static final int OPTION_RESOLUTION = 9;
    private static final int OPTION_TIME_OFFSET = 14;
    private static final int SHORTEST_BLOCK = 12;
    private static final int LONGEST_BLOCK = 2 * CaptureReader.MAX_FRAME_LENGTH;
    private static final int MAX_INTERFACES = 65536;

    private final List<Interface> interfaces = new ArrayList<>();
    private boolean anySupported;
    private int unsupportedType = -1;

    private record Interface(Link link, long snapLength, long ticksPerSecond, long offsetSeconds) {
        long nanos(long ticks) {
            long fraction = Long.remainderUnsigned(ticks, ticksPerSecond);
            long nanos = ticksPerSecond <= NANOS_PER_SECOND ? fraction * NANOS_PER_SECOND / ticksPerSecond
                : (long) ((double) fraction / ticksPerSecond * NANOS_PER_SECOND);
            return (Long.divideUnsigned(ticks, ticksPerSecond) + offsetSeconds) * NANOS_PER_SECOND + nanos;
        }
    }

    PcapngFormat(Input input) throws IOException {
        super(input);
        if (!input.require(28)) {
            throw new CaptureFormatException("the capture ends inside its file header");
        }
    }

    @Override
    boolean next() throws IOException {
        while (input.require(SHORTEST_BLOCK)) {
            int type = input.i32(0);
            if (type == SECTION) {
                startSection();
            }
            long length = input.u32(4);
            if (length < SHORTEST_BLOCK || length % 4 != 0) {
                throw input.damaged("a block claims a length of " + length);
            }
            boolean packet = type == ENHANCED_PACKET || type == SIMPLE_PACKET || type == OLD_PACKET;
            if (packet || type == INTERFACE) {
                if (!readBlock(type, length)) {
                    break;
                }
                if (packet) {
                    return true;
                }
            } else if (!input.skip(length)) {
                break;
            }
        }
        // Only now is it certain that no usable interface follows.
        if (!anySupported && unsupportedType >= 0) {
            throw Link.unsupported(unsupportedType);
        }
        return false;
    }

    private void startSection() throws CaptureFormatException {
        input.littleEndian = Bytes.i32(input.buffer, input.position + 8) != BYTE_ORDER_MAGIC;
        if (input.i32(8) != BYTE_ORDER_MAGIC) {
            throw input.damaged("a section has no byte order mark");
        }
        interfaces.clear();
    }

    private boolean readBlock(int type, long claimedLength) throws IOException {
        int shortest = type == INTERFACE ? 20 : type == SIMPLE_PACKET ? 16 : 32;
        if (claimedLength < shortest || claimedLength > LONGEST_BLOCK) {
            throw input.damaged("a block of type " + type + " claims a length of " + claimedLength);
        }
        int length = (int) claimedLength;
        if (!input.require(length)) {
            return false;
        }
        if (input.i32(length - 4) != length) {
            throw input.damaged("the two lengths of a block differ");
        }
        switch (type) {
            case INTERFACE -> readInterface(length);
            case SIMPLE_PACKET -> readSimplePacket(length);
            default -> readPacket(type == OLD_PACKET ? input.u16(8) : input.u32(8), length);
        }
        input.position += length;
        return true;
    }

    private void readInterface(int length) throws CaptureFormatException {
        if (interfaces.size() == MAX_INTERFACES) {
            throw input.damaged("a section has more than " + MAX_INTERFACES + " interfaces");
        }
        long ticksPerSecond = 1_000_000;
        long offsetSeconds = 0;
        int end = length - 4;
        for (int at = 16; at + 4 <= end && input.u16(at) != 0; at += 4 + (input.u16(at + 2) + 3 & ~3)) {
            int size = input.u16(at + 2);
            if (at + 4 + size > end) {
                throw input.damaged("an interface option runs past its block");
            }
            if (input.u16(at) == OPTION_RESOLUTION && size == 1) {
                ticksPerSecond = ticksPerSecond(Bytes.u8(input.buffer, input.position + at + 4));
            } else if (input.u16(at) == OPTION_TIME_OFFSET && size == 8) {
                offsetSeconds = input.i64(at + 4);
            }
        }
        Link kind = Link.of(input.u16(8));
        if (kind == Link.UNSUPPORTED) {
            unsupportedType = input.u16(8);
        } else {
            anySupported = true;
        }
        interfaces.add(new Interface(kind, input.u32(12), ticksPerSecond, offsetSeconds));
    }

    private long ticksPerSecond(int resolution) throws CaptureFormatException {
        boolean binary = resolution >= 0x80;
        int exponent = resolution & 0x7f;
        if (exponent > (binary ? 62 : 18)) {
            throw input.damaged("an interface has a time resolution of code " + resolution);
        }
        return binary ? 1L << exponent : (long) Math.pow(10, exponent);
    }

    private void readPacket(long interfaceId, int length) throws CaptureFormatException {
        Interface from = source(interfaceId);
        setLengths(input.u32(20), input.u32(24));
        if (captured > length - 32) {
            throw input.damaged("a packet is longer than its block");
        }
        link = from.link;
        source = (int) interfaceId;
        timeNanos = from.nanos(input.u32(12) << 32 | input.u32(16));
        offset = input.position + 28;
    }

    /** Such a block has no time stamp, so it keeps that of the packet before. */
    private void readSimplePacket(int length) throws CaptureFormatException {
        Interface from = source(0);
        long present = Math.min(input.u32(8), length - 16);
        setLengths(from.snapLength == 0 ? present : Math.min(present, from.snapLength), input.u32(8));
        link = from.link;
        source = 0;
        offset = input.position + 12;
    }

    private Interface source(long id) throws CaptureFormatException {
        if (id >= interfaces.size()) {
            throw input.damaged("a packet names interface " + id + ", which is not described");
        }
        return interfaces.get((int) id);
    }
}
