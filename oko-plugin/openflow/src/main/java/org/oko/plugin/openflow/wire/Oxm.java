package org.oko.plugin.openflow.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.math.BigInteger;
import java.util.OptionalLong;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;

/** Match fields as OXM: be16 class, 7 bits of field, 1 bit "has a mask", u8 length, value, mask. */
public final class Oxm {
    private Oxm() {
    }

    public static byte[] encode(Match match) {
        return Wire.bytes(out -> match.fields().forEach(field -> write(out, match, field)));
    }

    /** The value of an unmasked basic field of up to 8 bytes, if the fields hold it. */
    public static OptionalLong find(byte[] fields, Field wanted) {
        int header = header(wanted, false, wanted.bytes());
        ByteBuf in = Unpooled.wrappedBuffer(fields);
        while (in.readableBytes() >= Integer.BYTES) {
            int next = in.readInt();
            int length = next & 0xff;
            if (length > in.readableBytes()) {
                break;
            }
            if (next == header) {
                return OptionalLong.of(new BigInteger(1, Wire.read(in, length)).longValue());
            }
            in.skipBytes(length);
        }
        return OptionalLong.empty();
    }

    private static void write(ByteBuf out, Match match, Field field) {
        boolean masked = !match.isExact(field);
        boolean experimenter = field.oxmClass() == Field.CLASS_EXPERIMENTER;
        out.writeInt(header(field, masked, field.bytes() * (masked ? 2 : 1) + (experimenter ? Integer.BYTES : 0)));
        if (experimenter) {
            out.writeInt(field.experimenter());
        }
        out.writeBytes(match.valueBytes(field));
        if (masked) {
            out.writeBytes(match.maskBytes(field));
        }
    }

    private static int header(Field field, boolean masked, int length) {
        return field.oxmClass() << 16 | field.oxmField() << 9 | (masked ? 0x100 : 0) | length;
    }
}
