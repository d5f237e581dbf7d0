package org.oko.bpf;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A program's strings, constant tables and named constants, as one block. Nobody changes the bytes. */
public record ReadOnlyData(byte[] bytes, List<Field> constants) {
    /** The constant by which a program asks for run-time checks of packet reads. */
    public static final String GUARDED_READS = "oko_guarded_reads";
    public static final int MAX_SIZE = 1 << 20;
    public static final ReadOnlyData EMPTY = new ReadOnlyData(new byte[0], List.of());
    static final ReadOnlyData GUARDED =
        new ReadOnlyData(new byte[] {1}, List.of(new Field(GUARDED_READS, 0, 1, Field.Kind.UNSIGNED)));

    public ReadOnlyData {
        constants = List.copyOf(constants);
    }

    /** The little-endian number at an offset. */
    public long read(int offset, int size) {
        return new Field("", offset, size, Field.Kind.UNSIGNED).get(bytes);
    }

    /** The same bytes, with no constant left that can be patched. */
    public ReadOnlyData frozen() {
        return new ReadOnlyData(bytes, constants.stream().filter(field -> field.name().equals(GUARDED_READS)).toList());
    }

    boolean guardedReads() {
        return constants.stream().anyMatch(field -> field.name().equals(GUARDED_READS) && field.get(bytes) != 0);
    }

    Map<String, Long> values() {
        Map<String, Long> values = new TreeMap<>();
        constants.forEach(field -> values.put(field.name(), field.get(bytes)));
        values.remove(GUARDED_READS);
        return values;
    }

    ReadOnlyData with(Map<String, Long> changes) {
        byte[] patched = bytes.clone();
        changes.forEach((name, value) -> {
            Field field = constants.stream().filter(constant -> constant.name().equals(name)).findFirst()
                .orElseThrow(() -> new BpfException("the program has no constant '" + name + "'; it has "
                    + values().keySet() + ". Declare it as a global `const volatile` integer. An object that is ready "
                    + "for upstream Oko has none left, so start from its C file"));
            int bits = field.size() * Byte.SIZE;
            if (bits < Long.SIZE && value >> bits != 0 && value >> bits - 1 != -1) {
                throw new BpfException("constant '" + name + "' has " + bits + " bits and cannot hold " + value);
            }
            if (value < 0 && value >= Integer.MIN_VALUE && field.kind() == Field.Kind.UNSIGNED) {
                throw new BpfException("constant '" + name + "' is unsigned and cannot hold " + value);
            }
            field.set(patched, value);
        });
        return new ReadOnlyData(patched, constants);
    }
}
