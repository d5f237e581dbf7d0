package org.oko.plugin.openflow.wire;

import io.netty.buffer.ByteBuf;
import java.util.List;

/**
 * The dialect's FLOW_MOD, which is 8 bytes longer than the standard one.
 *
 * <pre>
 * header | cookie | mask | table | command | idle | hard | priority | buffer | port | group | flags |
 * be16 filter_prog | be16 importance | be16 stage | pad 4 | match | instructions
 * </pre>
 *
 * @param match OXM fields, from {@link Oxm}
 * @param instructions from {@link Instructions}
 * @param stage the number of the stage whose tables are meant, or 0 for the plain OpenFlow tables
 */
public record FlowMod(Command command, long cookie, long cookieMask, int table, int priority, int idleTimeout,
        int hardTimeout, int flags, int program, byte[] match, byte[] instructions, int stage) implements Request {
    public static final int ALL_TABLES = 0xff;
    public static final int MAX_TIMEOUT = 0xffff;
    private static final int XID_OFFSET = 4;
    private static final int TABLE_OFFSET = 24;
    private static final int COMMAND_OFFSET = 25;
    private static final int PRIORITY_OFFSET = 30;
    /** Where the standard message has 2 bytes of padding and the dialect its 10 bytes. */
    private static final int PROGRAM_OFFSET = 46;
    private static final byte[] NOTHING = {};

    /** In the order of their numbers on the wire. */
    public enum Command { ADD, MODIFY, MODIFY_STRICT, DELETE, DELETE_STRICT }

    public static FlowMod add(long cookie, int table, int priority, int hardTimeout, int program, byte[] match,
            byte[] instructions) {
        return new FlowMod(Command.ADD, cookie, 0, table, priority, 0, hardTimeout, 0, program, match, instructions, 0);
    }

    /** Carries no cookie mask, with which upstream Oko would miss a rule that has a program. */
    public static FlowMod deleteStrict(int table, int priority, byte[] match) {
        return new FlowMod(Command.DELETE_STRICT, 0, 0, table, priority, 0, 0, 0, 0, match, NOTHING, 0);
    }

    public static FlowMod deleteByCookie(int table, long cookie, long mask) {
        return new FlowMod(Command.DELETE, cookie, mask, table, 0, 0, 0, 0, 0, NOTHING, NOTHING, 0);
    }

    public FlowMod inStage(int number) {
        return new FlowMod(command, cookie, cookieMask, table, priority, idleTimeout, hardTimeout, flags, program,
            match, instructions, number);
    }

    @Override
    public int type() {
        return Wire.FLOW_MOD;
    }

    @Override
    public void writeBody(ByteBuf out) {
        out.writeLong(cookie).writeLong(cookieMask).writeByte(table).writeByte(command.ordinal());
        out.writeShort(idleTimeout).writeShort(hardTimeout).writeShort(priority);
        out.writeInt(Wire.ANY).writeInt(Wire.ANY).writeInt(Wire.ANY).writeShort(flags);
        writeProgram(out, program, stage);
        Wire.writeMatch(out, match);
        out.writeBytes(instructions);
    }

    /**
     * Rewrites every standard FLOW_MOD in a buffer into the dialect. An ADD with a program gets a DELETE in front,
     * because openflowplugin adds each flow again after a reconnect, and upstream Oko would lose a slot each time.
     */
    public static void fromStandard(ByteBuf standard, int program, ByteBuf out) {
        while (standard.isReadable()) {
            ByteBuf message = standard.readSlice(standard.getUnsignedShort(standard.readerIndex() + 2));
            if (program != 0 && message.getUnsignedByte(COMMAND_OFFSET) == Command.ADD.ordinal()) {
                FlowMod delete = deleteStrict(message.getUnsignedByte(TABLE_OFFSET),
                    message.getUnsignedShort(PRIORITY_OFFSET),
                    Wire.readMatch(message.slice().skipBytes(PROGRAM_OFFSET + 2)));
                out.writeBytes(Request.encode(List.of(delete), message.getInt(XID_OFFSET)));
            }
            int start = out.writerIndex();
            out.writeBytes(message, PROGRAM_OFFSET);
            writeProgram(out, program, 0);
            out.writeBytes(message.skipBytes(2));
            out.setShort(start + 2, out.writerIndex() - start);
        }
    }

    private static void writeProgram(ByteBuf out, int program, int stage) {
        out.writeShort(program).writeZero(2).writeShort(stage).writeZero(4);
    }
}
