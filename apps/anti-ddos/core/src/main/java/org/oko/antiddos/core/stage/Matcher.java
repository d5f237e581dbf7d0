package org.oko.antiddos.core.stage;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Scope;
import org.oko.bpf.Target;
import org.oko.p0f.Quirk;
import org.oko.p0f.Signature;
import org.oko.p0f.Window;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.ProgramInstance;

/** Writes signatures into the map of {@code matcher.c}. */
public final class Matcher {
    public static final int SLOTS = 16;
    static final String MAP = "signatures";
    private static final int UPSTREAM_OPTIONS = 10;
    private static final long NO_PACKET = 1L << 32;
    private static final long ANY_PORT = 0xffff;
    /** {@code OKO_P0F_MTU_TIMES(0)}. */
    private static final long MTU_TIMES = 1024;

    /** A mitigation in a slot. A deadline is on the wall clock, so only a switch that uses that clock gets one. */
    record Slot(Mitigation mitigation, long deadline) {
    }

    private Matcher() {
    }

    static boolean canMatch(Signature signature, Target target) {
        return target == Target.EXTENDED || signature.layout().kinds().size() <= UPSTREAM_OPTIONS;
    }

    /** Free slots are null. They are written too, because the upstream switch cannot delete an entry. */
    static ProgramInstance instance(String name, Target target, List<@Nullable Slot> slots) {
        List<MapEntry> entries = new ArrayList<>();
        for (Slot slot : slots) {
            entries.add(Program.MATCHER.entry(MAP, entries.size(), slot == null ? Map.of() : fields(slot)));
        }
        return ProgramInstance.of(name, Program.MATCHER.elf(target)).withEntries(MAP, entries);
    }

    private static Map<String, Long> fields(Slot slot) {
        Signature signature = Signature.parse(slot.mitigation().remedy().signature());
        Map<String, Long> fields = new HashMap<>();
        List<Integer> kinds = signature.layout().kinds().reversed();
        for (int index = 0; index < kinds.size(); index++) {
            fields.merge("layout" + index / 8, (long) kinds.get(index) << 8 * (index % 8), Long::sum);
        }
        trait(fields, signature.mss(), 0, 16);
        trait(fields, signature.scale(), 32, 8);
        trait(fields, signature.payload(), 40, 8);
        Window window = signature.window();
        switch (window.kind()) {
            case EXACT -> trait(fields, window.value(), 16, 16);
            case MSS -> trait(fields, window.value(), 48, 16);
            case MTU -> trait(fields, MTU_TIMES + window.value(), 48, 16);
            case MODULO, ANY -> fields.put("window_divisor", (long) window.value());
        }
        fields.put("quirks_v4", quirks(signature, 4));
        fields.put("quirks_v6", quirks(signature, 6));
        fields.put("lowest_ttl", (long) signature.ttl().lowest());
        fields.put("highest_ttl", (long) signature.ttl().value());
        fields.put("sizes", 1L | kinds.size() << 8 | signature.layout().padding() << 16 | signature.ipOptions() << 24);
        scope(fields, slot.mitigation().remedy().scope());
        fields.put("id", Program.tag(slot.mitigation()));
        fields.put("deadline", TimeUnit.MILLISECONDS.toNanos(slot.deadline()));
        fields.put("gap", Program.gap(slot.mitigation().remedy().rateLimit()));
        return fields;
    }

    /** A slot has room for one prefix and one port, so it takes the least that holds the scope. */
    private static void scope(Map<String, Long> fields, Scope scope) {
        long port = scope.ports().size() == 1 ? scope.ports().getFirst() : ANY_PORT;
        fields.merge("sizes", port << Integer.SIZE, Long::sum);
        fields.put("ignored_sizes", scope.ports().size() == 1 ? 0 : ANY_PORT << Integer.SIZE);
        scope.destinations().stream().reduce(Scope::around)
            .ifPresent(prefix -> Program.putPrefix(fields, "to", prefix));
    }

    private static void trait(Map<String, Long> fields, long value, int shift, int bits) {
        if (value != Signature.ANY) {
            fields.merge("traits", value << shift, Long::sum);
            fields.merge("trait_mask", (1L << bits) - 1 << shift, Long::sum);
        }
    }

    private static long quirks(Signature signature, int version) {
        boolean applies = signature.version() == Signature.ANY || signature.version() == version;
        return applies ? Quirk.bits(signature.quirksFor(version)) : NO_PACKET;
    }
}
