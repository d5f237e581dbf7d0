package org.oko.vswitch.wire;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Reads big-endian fields, and refuses with a given error where the bytes run out. */
public final class In {
    private final ByteBuffer buffer;
    private final ErrorCode shortError;

    public In(ByteBuffer buffer, ErrorCode shortError) {
        this.buffer = buffer;
        this.shortError = shortError;
    }

    public int remaining() {
        return buffer.remaining();
    }

    public int u8() throws Refusal {
        return need(1).get() & 0xff;
    }

    public int u16() throws Refusal {
        return need(2).getShort() & 0xffff;
    }

    public int u32() throws Refusal {
        return need(4).getInt();
    }

    public long u64() throws Refusal {
        return need(8).getLong();
    }

    public In skip(int count) throws Refusal {
        need(count).position(buffer.position() + count);
        return this;
    }

    public byte[] bytes(int count) throws Refusal {
        need(count);
        byte[] bytes = new byte[count];
        buffer.get(bytes);
        return bytes;
    }

    public byte[] rest() throws Refusal {
        return bytes(remaining());
    }

    public String string() throws Refusal {
        return new String(bytes(u16()), StandardCharsets.UTF_8);
    }

    /** Takes the next bytes as a reader of their own. */
    public In slice(int count) throws Refusal {
        In part = new In(need(count).slice(buffer.position(), count), shortError);
        skip(count);
        return part;
    }

    /** The same position in the same bytes, with another error for running out. */
    public In failingWith(ErrorCode error) {
        return new In(buffer, error);
    }

    public void expectRemaining(long count) throws Refusal {
        if (remaining() != count) {
            throw shortError.because("Expected " + count + " more bytes, but there are " + remaining());
        }
    }

    private ByteBuffer need(int count) throws Refusal {
        if (count < 0 || count > buffer.remaining()) {
            throw shortError.because("A field of " + count + " bytes does not fit the " + remaining() + " left");
        }
        return buffer;
    }
}
