package org.oko.plugin.openflow.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;

/** The numbers and small encodings that several messages share. */
public final class Wire {
    public static final int VERSION = 4;
    public static final int HEADER = 8;
    public static final int MAX_MESSAGE = 0xffff;

    public static final int ERROR = 1;
    public static final int EXPERIMENTER = 4;
    public static final int PACKET_IN = 10;
    public static final int FLOW_MOD = 14;
    public static final int MULTIPART_REQUEST = 18;
    public static final int MULTIPART_REPLY = 19;
    public static final int BARRIER_REQUEST = 20;
    public static final int BARRIER_REPLY = 21;
    public static final int MULTIPART_FLOW = 1;
    public static final int MULTIPART_PORT_DESC = 13;

    /** The experimenter id of upstream Oko's messages. */
    public static final int DIALECT = 0x00002320;
    /** The experimenter id of this project's extensions. */
    public static final int EXTENSIONS = 0x00024f4b;

    /** The top 16 bits of the cookie of every rule that the plugin installs: "OK". */
    public static final long OWN_COOKIE = 0x4f4bL << 48;
    public static final long OWN_COOKIE_MASK = 0xffffL << 48;
    /** The top 4 bits of the plugin's xids. openflowplugin counts its own up from 0. */
    public static final int OWN_XID = 0xf0000000;

    static final int EXPERIMENTER_HEADER = HEADER + 8;
    static final int ANY = 0xffffffff;

    private Wire() {
    }

    public static boolean isOwnCookie(long cookie) {
        return (cookie & OWN_COOKIE_MASK) == OWN_COOKIE;
    }

    public static boolean isOwnXid(int xid) {
        return (xid & OWN_XID) == OWN_XID;
    }

    static byte[] bytes(Consumer<ByteBuf> writer) {
        ByteBuf out = Unpooled.buffer();
        writer.accept(out);
        return ByteBufUtil.getBytes(out);
    }

    static byte[] read(ByteBuf in, int length) {
        return ByteBufUtil.getBytes(in.readSlice(length));
    }

    static void writeString(ByteBuf out, String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        if (bytes.length > MAX_MESSAGE) {
            throw new IllegalArgumentException("a name of " + bytes.length + " bytes is longer than 65535");
        }
        out.writeShort(bytes.length).writeBytes(bytes);
    }

    static String readString(ByteBuf in) {
        return new String(read(in, in.readUnsignedShort()), StandardCharsets.UTF_8);
    }

    static int padding(int length) {
        return -length & 7;
    }

    /** Writes the {@code ofp_match} around some OXM fields. */
    static void writeMatch(ByteBuf out, byte[] fields) {
        int length = 4 + fields.length;
        out.writeShort(1).writeShort(length).writeBytes(fields).writeZero(padding(length));
    }

    /** Reads an {@code ofp_match} and returns its OXM fields. */
    static byte[] readMatch(ByteBuf in) {
        int length = in.skipBytes(2).readUnsignedShort();
        byte[] fields = read(in, length - 4);
        in.skipBytes(padding(length));
        return fields;
    }
}
