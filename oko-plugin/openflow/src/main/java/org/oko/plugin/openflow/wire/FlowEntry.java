package org.oko.plugin.openflow.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;

/**
 * One rule in the dialect's flow statistics. It has the size of the standard entry, with {@code filter_prog} after the
 * priority, so the timeouts and flags sit 2 bytes later.
 *
 * @param match the OXM fields as the switch gave them
 */
public record FlowEntry(int table, int priority, int program, int idleTimeout, int hardTimeout, int flags, long cookie,
        long packets, long bytes, byte[] match, byte[] instructions) {
    private static final int FIXED_LENGTH = 56;

    /** Reads the next entry of a reply. */
    public static FlowEntry read(ByteBuf reply) {
        int length = reply.getUnsignedShort(reply.readerIndex());
        if (length < FIXED_LENGTH) {
            throw new MalformedMessageException("a flow statistics entry of " + length + " bytes is too short");
        }
        ByteBuf in = reply.readSlice(length).skipBytes(2);
        int table = in.readUnsignedByte();
        in.skipBytes(9);
        return new FlowEntry(table, in.readUnsignedShort(), in.readUnsignedShort(), in.readUnsignedShort(),
            in.readUnsignedShort(), in.readUnsignedShort(), in.skipBytes(2).readLong(), in.readLong(), in.readLong(),
            Wire.readMatch(in), Wire.read(in, in.readableBytes()));
    }

    /**
     * Writes this entry as a standard parser expects it, and without other vendors' actions, which would make it give
     * up.
     *
     * @param duration the entry's seconds and nanoseconds, as on the wire
     */
    public void writeStandard(long duration, ByteBuf out) {
        int start = out.writerIndex();
        out.writeShort(0).writeByte(table).writeZero(1).writeLong(duration).writeShort(priority);
        out.writeShort(idleTimeout).writeShort(hardTimeout).writeShort(flags).writeZero(4);
        out.writeLong(cookie).writeLong(packets).writeLong(bytes);
        Wire.writeMatch(out, match);
        ByteBuf in = Unpooled.wrappedBuffer(instructions);
        while (in.isReadable()) {
            copyInstruction(nextItem(in), out);
        }
        out.setShort(start, out.writerIndex() - start);
    }

    private static void copyInstruction(ByteBuf instruction, ByteBuf out) {
        int type = instruction.getUnsignedShort(0);
        if (type == Instructions.APPLY_ACTIONS || type == Instructions.WRITE_ACTIONS) {
            int start = out.writerIndex();
            out.writeBytes(instruction, 8);
            while (instruction.isReadable()) {
                ByteBuf action = nextItem(instruction);
                if (action.getUnsignedShort(0) != Instructions.ACTION_EXPERIMENTER || Instructions.isSendMaps(action)) {
                    out.writeBytes(action);
                }
            }
            out.setShort(start + 2, out.writerIndex() - start);
        } else if (type != Instructions.ACTION_EXPERIMENTER) {
            out.writeBytes(instruction);
        }
    }

    /** The next instruction or action: both start with be16 type and be16 length. */
    private static ByteBuf nextItem(ByteBuf in) {
        int length = in.getUnsignedShort(in.readerIndex() + 2);
        if (length < 8) {
            throw new MalformedMessageException("an instruction or action of " + length + " bytes is too short");
        }
        return in.readSlice(length);
    }
}
