package org.oko.vswitch.agent;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.vswitch.state.SwitchMap;
import org.oko.vswitch.state.SwitchState;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.In;
import org.oko.vswitch.wire.OpenFlow;
import org.oko.vswitch.wire.Out;
import org.oko.vswitch.wire.Refusal;
import org.oko.vswitch.wire.Request;

/** Answers the experimenter messages of upstream Oko. */
final class Dialect {
    private static final int LOAD_PROG = 31;
    private static final int UPDATE_MAP = 32;
    private static final int DUMP_MAP_REQUEST = 33;
    private static final int DUMP_MAP_REPLY = 34;
    private static final int MAP_HEADER = 16;
    /** The error that upstream happens to use when an inner length is wrong. */
    private static final ErrorCode INCONSISTENT = ErrorCode.MATCH_BAD_LENGTH;

    private final SwitchState state;

    Dialect(SwitchState state) {
        this.state = state;
    }

    void answer(Session session, Request request, int subtype, In in) throws Refusal {
        if (subtype < LOAD_PROG || subtype > DUMP_MAP_REQUEST) {
            throw ErrorCode.BAD_EXPERIMENTER_TYPE.because("Unknown subtype " + subtype);
        }
        session.requireWriter();
        int program = in.u16();
        switch (subtype) {
            case LOAD_PROG -> load(program, in);
            case UPDATE_MAP -> update(program, in);
            default -> session.send(dump(program, in, request.xid()));
        }
    }

    private void load(int program, In in) throws Refusal {
        int length = in.skip(2).u32();
        if (length == 0 || length != in.remaining()) {
            throw INCONSISTENT.because(
                "An ELF of " + length + " bytes is announced, and " + in.remaining() + " follow");
        }
        state.load(program, "", Map.of(), in.rest());
    }

    private void update(int program, In in) throws Refusal {
        int mapId = in.u16();
        int keySize = in.u32();
        int valueSize = in.u32();
        int count = in.u32();
        boolean plausible = (keySize | valueSize | count) >>> Short.SIZE == 0;
        in.failingWith(INCONSISTENT).expectRemaining(plausible ? (long) count * (keySize + valueSize) : -1);
        SwitchMap map = state.programs().map(program, mapId);
        map.requireSize("key", keySize, map.def().keySize());
        map.requireSize("value", valueSize, map.def().valueSize());
        for (int index = 0; index < count; index++) {
            map.update(in.bytes(keySize), in.bytes(valueSize));
        }
    }

    private byte[] dump(int program, In in, int xid) throws Refusal {
        int count = in.u16();
        in.failingWith(INCONSISTENT).expectRemaining(2L * count);
        if (count == 0) {
            throw ErrorCode.NOT_PERMITTED.because("No map is named, as in the probe");
        }
        Out out = Out.experimenter(OpenFlow.DIALECT, DUMP_MAP_REPLY, xid).le16(program).le16(count);
        while (in.remaining() > 0) {
            int mapId = in.u8() | in.u8() << Byte.SIZE;
            append(out, mapId, state.programs().map(program, mapId));
        }
        return out.finish();
    }

    private static void append(Out out, int mapId, SwitchMap map) throws Refusal {
        MapDef def = map.def();
        map.requireDumpable();
        if (def.type() == MapType.ARRAY) {
            throw ErrorCode.MAP_UNSUPPORTED.because("DUMP_MAP_REQUEST cannot dump " + map + "; MAP_DUMP can");
        }
        int fitting = Math.floorDiv(OpenFlow.MAX_MESSAGE - out.size() - MAP_HEADER, def.keySize() + def.valueSize());
        List<byte[]> fields = new ArrayList<>();
        for (int cursor = 0; cursor >= 0 && fields.size() / 2 <= fitting;) {
            cursor = map.scan(cursor, fitting + 1, (key, value) -> fields.addAll(List.of(key, value)));
        }
        if (fields.size() / 2 > fitting) {
            throw ErrorCode.LIMIT.because("The dump of " + map + " does not fit one message; MAP_DUMP has no limit");
        }
        out.le16(mapId).pad(2).le32(def.keySize()).le32(def.valueSize()).le32(fields.size() / 2);
        fields.forEach(out::bytes);
    }
}
