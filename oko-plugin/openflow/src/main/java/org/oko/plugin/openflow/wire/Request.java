package org.oko.plugin.openflow.wire;

import io.netty.buffer.ByteBuf;
import java.util.List;

/** One message from the controller to a switch. */
public interface Request {
    /** The OpenFlow message type. */
    int type();

    /** Writes what follows the 8 bytes of the header. */
    void writeBody(ByteBuf out);

    /** Whether a success is answered. If not, only a later barrier shows it. */
    default boolean hasReply() {
        return false;
    }

    /**
     * Encodes messages one after the other, with xids that count up.
     *
     * @throws IllegalArgumentException if one is too long, which would wrap its length and corrupt the channel
     */
    static byte[] encode(List<? extends Request> requests, int firstXid) {
        return Wire.bytes(out -> {
            int xid = firstXid;
            for (Request request : requests) {
                int start = out.writerIndex();
                out.writeByte(Wire.VERSION).writeByte(request.type()).writeShort(0).writeInt(xid++);
                request.writeBody(out);
                int length = out.writerIndex() - start;
                if (length > Wire.MAX_MESSAGE) {
                    throw new IllegalArgumentException("a message of " + length + " bytes is longer than 65535");
                }
                out.setShort(start + 2, length);
            }
        });
    }

    /** Answered once the switch has done everything before it. */
    record Barrier() implements Request {
        @Override
        public int type() {
            return Wire.BARRIER_REQUEST;
        }

        @Override
        public void writeBody(ByteBuf out) {
            // A barrier is its header alone.
        }

        @Override
        public boolean hasReply() {
            return true;
        }
    }

    /** Asks for the ports and their links. */
    record PortDescriptions() implements Request {
        @Override
        public int type() {
            return Wire.MULTIPART_REQUEST;
        }

        @Override
        public void writeBody(ByteBuf out) {
            out.writeShort(Wire.MULTIPART_PORT_DESC).writeZero(6);
        }

        @Override
        public boolean hasReply() {
            return true;
        }
    }

    /** Asks for the rules, in all tables, whose cookie has these masked bits. */
    record FlowStats(long cookie, long cookieMask) implements Request {
        public static final FlowStats ALL = new FlowStats(0, 0);

        @Override
        public int type() {
            return Wire.MULTIPART_REQUEST;
        }

        @Override
        public void writeBody(ByteBuf out) {
            out.writeShort(Wire.MULTIPART_FLOW).writeZero(6);
            out.writeByte(FlowMod.ALL_TABLES).writeZero(3).writeInt(Wire.ANY).writeInt(Wire.ANY).writeZero(4);
            out.writeLong(cookie).writeLong(cookieMask);
            Wire.writeMatch(out, new byte[0]);
        }

        @Override
        public boolean hasReply() {
            return true;
        }
    }
}
