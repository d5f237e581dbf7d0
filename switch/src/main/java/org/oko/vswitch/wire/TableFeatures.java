package org.oko.vswitch.wire;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.oko.pipeline.Field;
import org.oko.vswitch.flow.Flow;

/** What a table can do. It leaves out the fields and actions beyond plain OpenFlow, which trip stock controllers. */
public final class TableFeatures {
    private static final int NAME_BYTES = 32;
    private static final int INSTRUCTIONS = 0;
    private static final int NEXT_TABLES = 2;
    private static final int WRITE_ACTIONS = 4;
    private static final int APPLY_ACTIONS = 6;
    private static final int MATCH = 8;
    private static final int WILDCARDS = 10;
    private static final int WRITE_SET_FIELD = 12;
    private static final int APPLY_SET_FIELD = 14;
    private static final List<Field> FIELDS =
        Arrays.stream(Field.values()).filter(field -> field.oxmClass() == Field.CLASS_BASIC).toList();

    private TableFeatures() {
    }

    public static byte[] describe(int table, int maxRules) {
        Out out = new Out().u16(0).u8(table).pad(5).fixed("table" + table, NAME_BYTES).u64(-1).u64(-1).u32(0)
            .u32(maxRules);
        property(out, INSTRUCTIONS, body -> {
            if (table + 1 < Flow.TABLES) {
                body.u16(InstructionCodec.GOTO_TABLE).u16(4);
            }
            body.u16(InstructionCodec.WRITE_METADATA).u16(4).u16(InstructionCodec.APPLY_ACTIONS).u16(4);
        });
        property(out, NEXT_TABLES, body -> IntStream.range(table + 1, Flow.TABLES).forEach(body::u8));
        property(out, APPLY_ACTIONS, body -> body.u16(InstructionCodec.OUTPUT).u16(4));
        property(out, MATCH, body -> FIELDS.forEach(field -> MatchCodec.writeHeader(body, field, field.maskable())));
        property(out, WILDCARDS, body -> FIELDS.forEach(field -> MatchCodec.writeHeader(body, field, false)));
        for (int empty : List.of(WRITE_ACTIONS, WRITE_SET_FIELD, APPLY_SET_FIELD)) {
            property(out, empty, body -> { });
        }
        return out.patchLength(0, 0).toBytes();
    }

    private static void property(Out out, int type, Consumer<Out> body) {
        int start = out.size();
        body.accept(out.u16(type).u16(0));
        out.patchLength(start + 2, start).align(start);
    }
}
