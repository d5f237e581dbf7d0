package org.oko.bpf;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The named, typed fields of a map's key or value. Bytes in no field are padding, and are written as zeros. */
public record Layout(int size, List<Field> fields) {
    /** The name of the only field of an untyped layout. */
    public static final String HEX = "hex";

    public Layout {
        fields = List.copyOf(fields);
        for (Field field : fields) {
            if ((long) field.offset() + field.size() > size) {
                throw new BpfException("field '" + field.name() + "' ends past the " + size + " bytes of its layout");
            }
        }
    }

    public static Layout of(int size, Field... fields) {
        return new Layout(size, List.of(fields));
    }

    /** The layout of bytes about which nothing is known. */
    public static Layout raw(int size) {
        return size == 0 ? of(0) : of(size, new Field(HEX, 0, size, Field.Kind.BYTES));
    }

    public boolean typed() {
        return !equals(raw(size));
    }

    /** Finds a field. Nested ones are named {@code a.b} and {@code a[0]}; a lone scalar is "key" or "value". */
    public Field field(String name) {
        return fields.stream().filter(field -> field.name().equals(name)).findFirst()
            .or(() -> fields.stream().filter(field -> field.name().equalsIgnoreCase(FieldText.clean(name))).findFirst())
            .orElseThrow(() -> new BpfException("there is no field '" + name + "'; the fields are "
                + fields.stream().map(Field::name).toList()));
    }

    /** Each field as text, in the order of the C declaration. */
    public Map<String, String> format(byte[] data) {
        if (data.length != size) {
            throw new BpfException("expected " + size + " bytes, not " + data.length);
        }
        Map<String, String> texts = new LinkedHashMap<>();
        fields.forEach(field -> texts.put(field.name(), field.format(data)));
        return texts;
    }

    /** The bytes for the given fields. Those not given are zero. */
    public byte[] parse(Map<String, String> texts) {
        byte[] data = new byte[size];
        Set<Field> seen = new HashSet<>();
        texts.forEach((name, text) -> fill(field(name), text, data, seen));
        return data;
    }

    /** {@code name=text} pairs, or only the text when there is one field. */
    public String toText(byte[] data) {
        return format(data).entrySet().stream()
            .map(entry -> fields.size() == 1 ? entry.getValue() : entry.getKey() + "=" + entry.getValue())
            .collect(Collectors.joining(" "));
    }

    /** Reads what {@link #toText} writes. Pairs may also be separated by commas, semicolons or lines. */
    public byte[] fromText(String given) {
        String text = FieldText.clean(given);
        if (fields.size() == 1 && !text.contains("=")) {
            return parse(Map.of(fields.getFirst().name(), text));
        }
        byte[] data = new byte[size];
        Set<Field> seen = new HashSet<>();
        for (String pair : text.replaceAll("\\s+", " ").replaceAll(" ?= ?", "=").split("[ ,;]+")) {
            String[] parts = pair.split("=", 2);
            if (parts.length == 2) {
                fill(field(parts[0]), parts[1], data, seen);
            } else if (size > 0 || !pair.isEmpty()) {
                throw new BpfException("expected name=value, not '" + pair + "'; the fields are "
                    + fields.stream().map(Field::name).toList());
            }
        }
        return data;
    }

    private static void fill(Field field, String text, byte[] data, Set<Field> seen) {
        if (!seen.add(field)) {
            throw new BpfException("field '" + field.name() + "' is given twice");
        }
        field.parse(text, data);
    }
}
