package org.oko.bpf.elf;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.stream.IntStream;
import org.oko.bpf.Field;
import org.oko.bpf.Insn;
import org.oko.bpf.Layout;
import org.oko.bpf.MapDef;
import org.oko.bpf.SourceLine;

/** Writes the layouts of a program's maps, and its source lines, as BTF. */
final class BtfWriter {
    private static final int VERSION = 1 << 16;

    private final Output types = new Output();
    private final Output strings = new Output();
    private final Map<Field, Integer> scalars = new HashMap<>();
    private int count;

    /** Describes a map as the variables {@code NAME__key} and {@code NAME__value}. */
    void describe(MapDef map) {
        describe(map.name() + "__key", map.key());
        describe(map.name() + "__value", map.value());
    }

    /** A constant without a description counts as unsigned. */
    void describeConstant(Field constant) {
        if (constant.kind() == Field.Kind.SIGNED) {
            add(constant.name(), Btf.VARIABLE, 0, add("", Btf.VOLATILE, 0, typeOf(constant)), 1);
        }
    }

    boolean isEmpty() {
        return strings.size() == 0;
    }

    /** The {@code .BTF.ext} section. It adds strings, so it comes before {@link #section()}. */
    byte[] lines(NavigableMap<Integer, SourceLine> lines) {
        Output table = new Output().ints(16, strings.intern(".text"), lines.size());
        lines.forEach((pc, line) -> table.ints(pc * Insn.BYTES, strings.intern(line.file()),
            strings.intern(line.text()), line.line() << Btf.COLUMN_BITS | line.column()));
        return new Output().ints(Btf.MAGIC | VERSION, 24, 0, 0, 0, table.size()).bytes(table.toArray()).toArray();
    }

    byte[] section() {
        return new Output().ints(Btf.MAGIC | VERSION, 24, 0, types.size(), types.size(), strings.size())
            .bytes(types.toArray()).bytes(strings.toArray()).toArray();
    }

    private void describe(String variable, Layout layout) {
        if (layout.typed()) {
            int[] members = layout.fields().stream().flatMapToInt(field -> IntStream.of(strings.intern(field.name()),
                typeOf(field), field.offset() * Byte.SIZE)).toArray();
            add(variable, Btf.VARIABLE, 0, add("", Btf.STRUCT, layout.fields().size(), layout.size(), members), 1);
        }
    }

    private int typeOf(Field field) {
        return scalars.computeIfAbsent(new Field("", 0, field.size(), field.kind(), field.names()), this::scalar);
    }

    private int scalar(Field field) {
        int size = field.size();
        if (!field.names().isEmpty()) {
            return add("", Btf.ENUM, field.names().size(), size, field.names().entrySet().stream()
                .flatMapToInt(name -> IntStream.of(strings.intern(name.getValue()), name.getKey().intValue()))
                .toArray());
        }
        if (field.kind() == Field.Kind.UNSIGNED || field.kind() == Field.Kind.SIGNED) {
            return integer(size, field.kind() == Field.Kind.SIGNED);
        }
        int element = integer(1, false);
        int bytes = add("", Btf.ARRAY, 0, 0, element, element, size);
        String typedef = LayoutReader.typedefOf(field.kind(), size);
        return typedef.isEmpty() ? bytes : add(typedef, Btf.TYPEDEF, 0, bytes);
    }

    private int integer(int size, boolean signed) {
        int bits = size * Byte.SIZE;
        return add((signed ? "s" : "u") + bits, Btf.INT, 0, size, bits | (signed ? Btf.SIGNED_INT : 0));
    }

    private int add(String name, int kind, int members, int word, int... extra) {
        types.ints(strings.intern(name), kind << 24 | members, word).ints(extra);
        return ++count;
    }
}
