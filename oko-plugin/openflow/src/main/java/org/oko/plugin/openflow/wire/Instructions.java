package org.oko.plugin.openflow.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Arrays;

/** Builds the instructions of a rule, in the order that OpenFlow runs them. */
public final class Instructions {
    public static final int ACTION_EXPERIMENTER = 0xffff;

    static final int GOTO_TABLE = 1;
    static final int WRITE_METADATA = 2;
    static final int WRITE_ACTIONS = 3;
    static final int APPLY_ACTIONS = 4;

    private static final int CONTROLLER = 0xfffffffd;
    private static final int SEND_MAPS = 1;
    private static final int RUN_STAGES = 2;
    private static final int ACTION_LENGTH = 16;

    private final ByteBuf actions = Unpooled.buffer(0);
    private long metadata;
    private long metadataMask;
    private int nextTable = -1;

    public Instructions output(int port) {
        return output(port, 0);
    }

    private Instructions output(int port, int maxLength) {
        actions.writeShort(0).writeShort(ACTION_LENGTH).writeInt(port).writeShort(maxLength).writeZero(6);
        return this;
    }

    public Instructions controller(int maxLength) {
        return output(CONTROLLER, maxLength);
    }

    /** Bit <i>n</i> stands for map <i>n</i> of the rule's program. */
    public Instructions sendMaps(int maps) {
        writeSendMaps(actions, maps);
        return this;
    }

    /** The packet meets the switch's stages before it goes on in the table of {@link #goTo}. */
    public Instructions runStages() {
        actions.writeShort(ACTION_EXPERIMENTER).writeShort(ACTION_LENGTH).writeInt(Wire.EXTENSIONS);
        actions.writeShort(RUN_STAGES).writeZero(6);
        return this;
    }

    public Instructions writeMetadata(long value, long mask) {
        metadata = metadata & ~mask | value & mask;
        metadataMask |= mask;
        return this;
    }

    public Instructions goTo(int table) {
        nextTable = table;
        return this;
    }

    public byte[] toBytes() {
        return Wire.bytes(out -> {
            if (actions.isReadable()) {
                out.writeShort(APPLY_ACTIONS).writeShort(8 + actions.readableBytes()).writeZero(4);
                out.writeBytes(actions, 0, actions.readableBytes());
            }
            if (metadataMask != 0) {
                out.writeShort(WRITE_METADATA).writeShort(24).writeZero(4).writeLong(metadata).writeLong(metadataMask);
            }
            if (nextTable >= 0) {
                out.writeShort(GOTO_TABLE).writeShort(8).writeByte(nextTable).writeZero(3);
            }
        });
    }

    /** Whether these are the instructions that {@link #runStages} and {@link #goTo} alone make. */
    public static boolean runsStages(byte[] instructions) {
        byte[] start = new Instructions().runStages().toBytes();
        return Arrays.mismatch(start, instructions) == start.length;
    }

    public static void writeSendMaps(ByteBuf out, int maps) {
        out.writeShort(ACTION_EXPERIMENTER).writeShort(ACTION_LENGTH).writeInt(Wire.EXTENSIONS);
        out.writeShort(SEND_MAPS).writeZero(2).writeInt(maps);
    }

    /** Reads a whole SEND_MAPS action and returns its bit array. */
    public static int readSendMaps(ByteBuf in) {
        if (!isSendMaps(in)) {
            throw new MalformedMessageException("the action is not SEND_MAPS");
        }
        return in.readSlice(ACTION_LENGTH).getInt(12);
    }

    static boolean isSendMaps(ByteBuf action) {
        int at = action.readerIndex();
        return action.getUnsignedShort(at + 2) == ACTION_LENGTH && action.getInt(at + 4) == Wire.EXTENSIONS
            && action.getUnsignedShort(at + 8) == SEND_MAPS;
    }
}
