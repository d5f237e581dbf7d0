package org.oko.dapper.core.program;

import java.util.List;
import java.util.stream.Stream;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Field;
import org.oko.bpf.MapDef;
import org.oko.bpf.Target;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.Match;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageSpec;

/** The controller's half of {@code one_table.h}: the program for a switch with one map, which is polled. */
public final class OneTable {
    private static final BpfObject PROGRAM = DapperProgram.load("dapper", Target.UPSTREAM);
    private static final MapDef TABLE = PROGRAM.map(DapperProgram.TRACKED);
    private static final Field VLAN = TABLE.key().field("vlan");
    private static final int BLANK = 0x1000;
    private static final int FINISHED = 0x1001;
    private static final int TOTALS = 0x1002;
    private static final List<Integer> SPECIAL = List.of(BLANK, FINISHED, TOTALS);

    private OneTable() {
    }

    public static int capacity() {
        return TABLE.maxEntries() - SPECIAL.size();
    }

    public static StageSpec stage() {
        return new StageSpec(List.of(ProgramInstance.of(DapperProgram.INSTANCE, PROGRAM.elf())
            .withEntries(DapperProgram.TRACKED, SPECIAL.stream().map(OneTable::special).toList())),
            Stream.of(Match.ANY.ipv4(), Match.ANY.ipv6())
                .map(ip -> Rule.named("watch-tcp").match(ip.tcp()).program(DapperProgram.INSTANCE).pass()).toList());
    }

    public static boolean isConnection(MapEntry entry) {
        return VLAN.get(entry.key()) < BLANK;
    }

    public static boolean isTotals(MapEntry entry) {
        return VLAN.get(entry.key()) == TOTALS;
    }

    /** The entry that lets the program drop the first of these keys, as many as fit, when it needs room. */
    public static MapEntry finished(List<byte[]> keys) {
        MapEntry entry = special(FINISHED);
        for (int i = 0; i < Math.min(keys.size(), TABLE.valueSize() / TABLE.keySize()); i++) {
            System.arraycopy(keys.get(i), 0, entry.value(), i * TABLE.keySize(), TABLE.keySize());
        }
        return entry;
    }

    private static MapEntry special(int which) {
        byte[] key = new byte[TABLE.keySize()];
        VLAN.set(key, which);
        return new MapEntry(key, new byte[TABLE.valueSize()]);
    }
}
