package org.oko.antiddos.core.stage;

import java.util.List;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Field;
import org.oko.pipeline.MapEntry;

/** A program from the compiler service, which matches the SYNs to drop and counts them. */
public final class CompiledFilter {
    static final String MAP = "hits";

    private final byte[] elf;
    private final Field dropped;

    public CompiledFilter(BpfObject object) {
        elf = object.elf();
        dropped = object.map(MAP).value().field("dropped");
    }

    byte[] elf() {
        return elf;
    }

    long drops(List<MapEntry> entries) {
        return entries.stream().mapToLong(entry -> dropped.get(entry.value())).sum();
    }
}
