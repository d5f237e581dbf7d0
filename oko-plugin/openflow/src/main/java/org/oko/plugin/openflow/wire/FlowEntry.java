package org.oko.plugin.openflow.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.function.IntUnaryOperator;

/**
 * One rule in the dialect's flow statistics. It has the size of the standard entry, with {@code filter_prog} after the
 * priority, so the timeouts and flags sit 2 bytes later.
 *
 * @param seconds how long the rule has been there
 * @param match the OXM fields as the switch gave them
 */
public record FlowEntry(int table, long seconds, int priority, int program, int idleTimeout, int hardTimeout,
        int flags, long cookie, long packets, long bytes, byte[] match, byte[] instructions) {
    private static final int FIXED_LENGTH = 56;

    /** Reads the next entry of a reply. */
    public static FlowEntry read(ByteBuf reply) {
        int length = reply.getUnsignedShort(reply.readerIndex());
        if (length < FIXED_LENGTH) {
            throw new MalformedMessageException("a flow statistics entry of " + length + " bytes is too short");
        }
        ByteBuf in = reply.readSlice(length).skipBytes(2);
        int table = in.readUnsignedByte();
        long seconds = in.skipBytes(1).readUnsignedInt();
        in.skipBytes(4);
        return new FlowEntry(table, seconds, in.readUnsignedShort(), in.readUnsignedShort(), in.readUnsignedShort(),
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

    /** The instructions, with any goto-table led elsewhere. */
    public byte[] redirected(IntUnaryOperator tables) {
        byte[] copy = instructions.clone();
        for (ByteBuf in = Unpooled.wrappedBuffer(copy); in.isReadable();) {
            ByteBuf instruction = nextItem(in);
            if (instruction.getUnsignedShort(0) == Instructions.GOTO_TABLE) {
                instruction.setByte(4, tables.applyAsInt(instruction.getUnsignedByte(4)));
            }
        }
        return copy;
    }

    /** The bits of the metadata that the rule writes. */
    public long metadataWritten() {
        for (ByteBuf in = Unpooled.wrappedBuffer(instructions); in.isReadable();) {
            ByteBuf instruction = nextItem(in);
            if (instruction.getUnsignedShort(0) == Instructions.WRITE_METADATA) {
                return instruction.getLong(16);
            }
        }
        return 0;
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
