package org.oko.vswitch.wire;

import java.nio.ByteBuffer;

/** One whole message from a controller, at least a header long. */
public record Request(byte[] bytes) {
    public int version() {
        return bytes[0] & 0xff;
    }

    public int type() {
        return bytes[1] & 0xff;
    }

    public int xid() {
        return ByteBuffer.wrap(bytes).getInt(4);
    }

    /** A fresh reader of what follows the header. */
    public In body() {
        return new In(ByteBuffer.wrap(bytes).position(OpenFlow.HEADER), ErrorCode.BAD_LENGTH);
    }

    public Out reply(int type) {
        return Out.message(type, xid());
    }
}
