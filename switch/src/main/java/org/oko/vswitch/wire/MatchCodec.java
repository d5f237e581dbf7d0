package org.oko.vswitch.wire;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;

/** Reads and writes an OXM match, with its padding. */
public final class MatchCodec {
    private static final int TYPE_OXM = 1;
    private static final int NICIRA_TCP_FLAGS = 34;
    private static final Field[] FIELDS = Field.values();

    private record Masked(byte[] value, byte[] mask) { }

    private MatchCodec() {
    }

    public static Match read(In message) throws Refusal {
        In in = message.failingWith(ErrorCode.MATCH_BAD_LENGTH);
        int type = in.u16();
        int length = in.u16();
        In fields = in.slice(length - 4);
        in.skip(-length & 7);
        if (type != TYPE_OXM) {
            throw ErrorCode.MATCH_BAD_TYPE.because("Match type " + type + " is not OXM");
        }
        // The map's order puts prerequisites first, whatever the order on the wire.
        Map<Field, Masked> found = new EnumMap<>(Field.class);
        while (fields.remaining() > 0) {
            readField(fields, found);
        }
        Match match = Match.ANY;
        for (Map.Entry<Field, Masked> entry : found.entrySet()) {
            Field field = entry.getKey();
            if (!match.allows(field)) {
                throw ErrorCode.MATCH_BAD_PREREQUISITE.because(field.label() + " lacks its prerequisite");
            }
            try {
                match = match.with(field, entry.getValue().value(), entry.getValue().mask());
            } catch (IllegalArgumentException e) {
                throw ErrorCode.MATCH_BAD_VALUE.because(e.getMessage());
            }
        }
        return match;
    }

    private static void readField(In in, Map<Field, Masked> found) throws Refusal {
        int oxmClass = in.u16();
        int fieldAndFlag = in.u8();
        In payload = in.slice(in.u8());
        Field field = identify(oxmClass, fieldAndFlag >> 1);
        if (oxmClass == Field.CLASS_EXPERIMENTER && payload.u32() != field.experimenter()) {
            throw ErrorCode.MATCH_BAD_FIELD.because("Unknown experimenter in a match field");
        }
        boolean hasMask = (fieldAndFlag & 1) != 0;
        payload.expectRemaining(field.bytes() * (hasMask ? 2L : 1L));
        if (hasMask && !field.maskable()) {
            throw ErrorCode.MATCH_BAD_MASK.because(field.label() + " cannot have a mask");
        }
        byte[] value = payload.bytes(field.bytes());
        byte[] mask = hasMask ? payload.rest() : new byte[field.bytes()];
        if (!hasMask) {
            Arrays.fill(mask, (byte) -1);
        }
        for (int index = 0; index < value.length; index++) {
            if ((value[index] & ~mask[index]) != 0) {
                throw ErrorCode.MATCH_BAD_WILDCARDS.because(field.label() + " has bits set outside its mask");
            }
        }
        if (found.put(field, new Masked(value, mask)) != null) {
            throw ErrorCode.MATCH_DUPLICATE_FIELD.because(field.label() + " is matched twice");
        }
    }

    private static Field identify(int oxmClass, int number) throws Refusal {
        for (Field field : FIELDS) {
            if (field.oxmClass() == oxmClass && field.oxmField() == number) {
                return field;
            }
        }
        if (oxmClass == Field.CLASS_NICIRA && number == NICIRA_TCP_FLAGS) {
            return Field.TCP_FLAGS;
        }
        throw ErrorCode.MATCH_BAD_FIELD.because(
            "Field %d of class 0x%04x is not supported".formatted(number, oxmClass));
    }

    public static Out write(Out out, Match match) {
        int start = out.size();
        out.u16(TYPE_OXM).u16(0);
        for (Field field : match.fields()) {
            writeHeader(out, field, !match.isExact(field)).bytes(match.valueBytes(field));
            if (!match.isExact(field)) {
                out.bytes(match.maskBytes(field));
            }
        }
        return out.patchLength(start + 2, start).align(start);
    }

    public static Out writeHeader(Out out, Field field, boolean masked) {
        boolean experimenter = field.oxmClass() == Field.CLASS_EXPERIMENTER;
        out.u16(field.oxmClass()).u8(field.oxmField() << 1 | (masked ? 1 : 0))
            .u8(field.bytes() * (masked ? 2 : 1) + (experimenter ? 4 : 0));
        return experimenter ? out.u32(field.experimenter()) : out;
    }
}
