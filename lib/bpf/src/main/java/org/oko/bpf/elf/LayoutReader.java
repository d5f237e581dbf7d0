package org.oko.bpf.elf;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.Field;
import org.oko.bpf.Field.Kind;
import org.oko.bpf.Layout;
import org.oko.bpf.MapDef;
import org.oko.bpf.elf.Btf.Type;

/** Flattens the C type of a map's key or value into fields. */
final class LayoutReader {
    private static final int MAX_ELEMENTS = 1024;
    private static final int MAX_STEPS = 16_384;
    private static final int MAX_NAME = 256;
    private static final Pattern DECORATION = Pattern.compile("^(oko_|__)|(_addr)?(_t)?$");

    private final Btf btf;
    private final String role;
    private final List<Field> fields = new ArrayList<>();
    private int steps;

    private LayoutReader(Btf btf, String role) {
        this.btf = btf;
        this.role = role;
    }

    /** The layout of the map's "key" or "value", or an empty one if the object does not say. */
    static Layout read(Btf btf, String map, String role) {
        LayoutReader reader = new LayoutReader(btf, role);
        return btf.variable(map).flatMap(variable -> reader.member(btf.resolve(variable.word())))
            .or(() -> btf.variable(map + "__" + role).map(variable -> reader.carried(variable.word())))
            .or(() -> btf.struct("____btf_map_" + map).flatMap(reader::member))
            .map(reader::layout).orElse(Layout.raw(0));
    }

    /** The name of the typedef that gives a field its kind. */
    static String typedefOf(Kind kind, int size) {
        return switch (kind) {
            case BIG_ENDIAN -> "be" + size * Byte.SIZE;
            case IPV4 -> "ipv4";
            case IPV6 -> "ipv6";
            case IP -> "ip";
            case MAC -> "mac";
            default -> "";
        };
    }

    private Optional<Integer> member(Type struct) {
        for (int i = 0; struct.kind() == Btf.STRUCT && i < struct.count(); i++) {
            if (btf.string(struct.extra().getInt(i * 12)).equals(role)) {
                return Optional.of(carried(struct.extra().getInt(i * 12 + 4)));
            }
        }
        return Optional.empty();
    }

    /** A declaration carries a type without taking room for it, as a pointer or as an array of no elements. */
    private int carried(int id) {
        Type type = btf.resolve(id);
        if (type.kind() == Btf.POINTER) {
            return type.word();
        }
        return type.kind() == Btf.ARRAY && type.extra().getInt(8) == 0 ? type.extra().getInt(0) : id;
    }

    private Layout layout(int id) {
        int size = sizeOf(id, 0);
        flatten(id, "", 0, 0);
        return new Layout(size, fields);
    }

    private int sizeOf(int id, int depth) {
        step(depth);
        Type type = btf.resolve(id);
        long size = switch (type.kind()) {
            case Btf.INT, Btf.STRUCT, Btf.UNION, Btf.ENUM, 16, 19 -> type.word();
            case Btf.POINTER -> Long.BYTES;
            case Btf.ARRAY -> (long) sizeOf(type.extra().getInt(0), depth + 1) * type.extra().getInt(8);
            default -> 0;
        };
        ElfFile.require(size >= 0 && size <= MapDef.MAX_VALUE_SIZE,
            "a map's " + role + " is larger than " + MapDef.MAX_VALUE_SIZE + " bytes");
        return (int) size;
    }

    private void step(int depth) {
        ElfFile.require(depth < Btf.MAX_DEPTH && steps++ < MAX_STEPS, "a map's " + role + " type is too intricate");
    }

    private void flatten(int id, String path, int offset, int depth) {
        ElfFile.require(path.length() < MAX_NAME, "a field's name is longer than " + MAX_NAME + " characters");
        int size = sizeOf(id, depth);
        if (size == 0) {
            return;
        }
        String name = path.isEmpty() ? role : path;
        Type type = btf.resolve(id);
        Kind marked = markedKind(id, size);
        boolean number = Kind.UNSIGNED.fits(size);
        if (marked != null) {
            fields.add(new Field(name, offset, size, marked));
        } else if (type.kind() == Btf.INT && number) {
            fields.add(new Field(name, offset, size, Btf.isSigned(type) ? Kind.SIGNED : Kind.UNSIGNED));
        } else if (type.kind() == Btf.ENUM && number) {
            fields.add(new Field(name, offset, size, Kind.UNSIGNED, names(type)));
        } else if (type.kind() == Btf.ARRAY && type.extra().getInt(8) < size
                && type.extra().getInt(8) <= MAX_ELEMENTS) {
            int count = type.extra().getInt(8);
            for (int i = 0; i < count; i++) {
                flatten(type.extra().getInt(0), name + "[" + i + "]", offset + i * (size / count), depth + 1);
            }
        } else if (!members(type, path, offset, depth)) {
            fields.add(new Field(name, offset, size, Kind.BYTES));
        }
    }

    /** Adds the members of a struct, or the first one that fills a union. Bit fields leave it all as bytes. */
    private boolean members(Type type, String path, int offset, int depth) {
        if (type.kind() != Btf.STRUCT && type.kind() != Btf.UNION || type.flag()) {
            return false;
        }
        for (int i = 0; i < type.count(); i++) {
            step(depth);
            String member = btf.string(type.extra().getInt(i * 12));
            int id = type.extra().getInt(i * 12 + 4);
            String name = path.isEmpty() || member.isEmpty() ? path + member : path + "." + member;
            if (type.kind() == Btf.UNION) {
                if (sizeOf(id, depth) == type.word()) {
                    flatten(id, name, offset, depth + 1);
                    return true;
                }
            } else if (!member.startsWith("_") && !member.matches("pad(ding)?[_\\d]*")) {
                flatten(id, name, offset + (type.extra().getInt(i * 12 + 8) >>> 3), depth + 1);
            }
        }
        return type.kind() == Btf.STRUCT;
    }

    private @Nullable Kind markedKind(int id, int size) {
        for (Type type = btf.type(id);; type = btf.type(type.word())) {
            String name = DECORATION.matcher(type.name()).replaceAll("");
            for (Kind kind : Kind.values()) {
                if (!name.isEmpty() && kind.fits(size) && name.equals(typedefOf(kind, size))) {
                    return kind;
                }
            }
            if (!type.isAlias()) {
                return null;
            }
        }
    }

    private Map<Long, String> names(Type type) {
        Map<Long, String> names = new HashMap<>();
        for (int i = 0; i < type.count(); i++) {
            step(0);
            names.putIfAbsent(Integer.toUnsignedLong(type.extra().getInt(i * 8 + 4)),
                btf.string(type.extra().getInt(i * 8)));
        }
        return names;
    }
}
