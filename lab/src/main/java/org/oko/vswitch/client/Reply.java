package org.oko.vswitch.client;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.oko.pipeline.MapEntry;
import org.oko.vswitch.wire.OpenFlow;

/** A message from a switch, or a part of one. Offsets count from its first byte. */
public record Reply(byte[] bytes) {
    public int type() {
        return u8(1);
    }

    public int xid() {
        return u32(4);
    }

    public int u8(int offset) {
        return bytes[offset] & 0xff;
    }

    public int u16(int offset) {
        return ByteBuffer.wrap(bytes).getChar(offset);
    }

    public int u32(int offset) {
        return ByteBuffer.wrap(bytes).getInt(offset);
    }

    public long u64(int offset) {
        return ByteBuffer.wrap(bytes).getLong(offset);
    }

    public byte[] slice(int offset, int length) {
        return Arrays.copyOfRange(bytes, offset, offset + length);
    }

    public String string(int offset) {
        return new String(slice(offset + 2, u16(offset)), StandardCharsets.UTF_8);
    }

    /** As {@code (1,5)}, or {@code (oko,3)} for an error of the extensions. */
    public String error() {
        return "(" + (u16(8) == 0xffff ? "oko" : u16(8)) + "," + u16(10) + ")";
    }

    /** The reason in an error of the extensions. */
    public String reason() {
        return u16(8) == 0xffff ? string(16) : "";
    }

    /** The entries of a multipart reply, for the types whose entries start with their length. */
    public List<Reply> items() {
        List<Reply> items = new ArrayList<>();
        for (int at = 16; at < bytes.length; at += u16(at)) {
            items.add(new Reply(slice(at, u16(at))));
        }
        return items;
    }

    /** The entries of MAP_DATA, SEND_MAPS, or a DUMP_MAP_REPLY with one map. */
    public List<MapEntry> entries() {
        boolean dialect = u32(8) == OpenFlow.DIALECT;
        int keySize = dialect ? Integer.reverseBytes(u32(24)) : u32(24);
        int valueSize = dialect ? Integer.reverseBytes(u32(28)) : u32(28);
        int count = dialect ? Integer.reverseBytes(u32(32)) : u32(32);
        if (36 + count * (keySize + valueSize) != bytes.length) {
            throw new IllegalStateException(count + " entries do not make a message of " + bytes.length + " bytes");
        }
        List<MapEntry> entries = new ArrayList<>();
        for (int at = 36; at < bytes.length; at += keySize + valueSize) {
            entries.add(new MapEntry(slice(at, keySize), slice(at + keySize, valueSize)));
        }
        return entries;
    }

    @Override
    public String toString() {
        return HexFormat.of().formatHex(bytes);
    }
}
