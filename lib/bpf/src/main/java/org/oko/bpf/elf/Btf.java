package org.oko.bpf.elf;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.oko.bpf.SourceLine;

/** The types in a {@code .BTF} section, and the source lines in the {@code .BTF.ext} section that goes with it. */
final class Btf {
    static final int MAGIC = 0xeb9f;
    static final int INT = 1;
    static final int POINTER = 2;
    static final int ARRAY = 3;
    static final int STRUCT = 4;
    static final int UNION = 5;
    static final int ENUM = 6;
    static final int TYPEDEF = 8;
    static final int VOLATILE = 9;
    static final int CONST = 10;
    static final int RESTRICT = 11;
    static final int VARIABLE = 14;
    static final int TYPE_TAG = 18;
    static final int SIGNED_INT = 1 << 24;
    static final int COLUMN_BITS = 10;
    static final int MAX_DEPTH = 32;

    private static final int MAX_TYPES = 65_536;

    /**
     * One type.
     *
     * @param word the size or the id of another type, depending on the kind
     * @param extra the members, values or other details that follow
     */
    record Type(String name, int kind, int count, boolean flag, int word, ByteBuffer extra) {
        boolean isAlias() {
            return kind == TYPEDEF || kind == VOLATILE || kind == CONST || kind == RESTRICT || kind == TYPE_TAG;
        }
    }

    private final List<Type> types = new ArrayList<>(List.of(new Type("", 0, 0, false, 0, ByteBuffer.allocate(0))));
    private final Map<String, Type> variables = new HashMap<>();
    private final Map<String, Type> structs = new HashMap<>();
    private final ByteBuffer strings;

    /** No information. */
    Btf() {
        strings = ByteBuffer.allocate(1);
    }

    Btf(ByteBuffer section) {
        strings = part(section, 16);
        ByteBuffer table = part(section, 8);
        for (int at = 0; at < table.limit();) {
            ElfFile.require(types.size() < MAX_TYPES, "it has more than " + MAX_TYPES + " types");
            ByteBuffer head = ElfFile.slice(table, at, 12, "a type");
            int kind = head.get(7) & 0x1f;
            int count = head.getChar(4);
            int extra = switch (kind) {
                case INT, VARIABLE, 17 -> 4;
                case ARRAY -> 12;
                case STRUCT, UNION, 15, 19 -> 12 * count;
                case ENUM, 13 -> 8 * count;
                default -> 0;
            };
            Type type = new Type(string(head.getInt(0)), kind, count, head.get(7) < 0, head.getInt(8),
                ElfFile.slice(table, at + 12L, extra, "a type"));
            types.add(type);
            if (kind == VARIABLE) {
                variables.put(type.name(), type);
            } else if (kind == STRUCT) {
                structs.put(type.name(), type);
            }
            at += 12 + extra;
        }
    }

    Type type(int id) {
        ElfFile.require(id >= 0 && id < types.size(), "its type information refers to a type that does not exist");
        return types.get(id);
    }

    /** The type behind typedefs and qualifiers. */
    Type resolve(int id) {
        Type type = type(id);
        for (int depth = 0; type.isAlias(); depth++) {
            ElfFile.require(depth < MAX_DEPTH, "its types are nested more than " + MAX_DEPTH + " deep");
            type = type(type.word());
        }
        return type;
    }

    Optional<Type> variable(String name) {
        return Optional.ofNullable(variables.get(name));
    }

    Optional<Type> struct(String name) {
        return Optional.ofNullable(structs.get(name));
    }

    /** False only if the variable is known not to be volatile. */
    boolean mayBeVolatile(String name) {
        Type type = variables.get(name);
        for (int depth = 0; type != null && depth < MAX_DEPTH && (depth == 0 || type.isAlias()); depth++) {
            type = type(type.word());
            if (type.kind() == VOLATILE) {
                return true;
            }
        }
        return type == null;
    }

    boolean isSigned(String variable) {
        return variable(variable).map(found -> resolve(found.word())).filter(Btf::isSigned).isPresent();
    }

    static boolean isSigned(Type type) {
        return type.kind() == INT && (type.extra().getInt(0) & SIGNED_INT) != 0;
    }

    String string(int offset) {
        return ElfFile.string(strings, offset);
    }

    NavigableMap<Integer, SourceLine> lines(ByteBuffer extension, String sectionName, int instructions) {
        NavigableMap<Integer, SourceLine> lines = new TreeMap<>();
        ByteBuffer table = part(extension, 16);
        if (table.limit() < Integer.BYTES) {
            return lines;
        }
        int recordSize = table.getInt(0);
        ElfFile.require(recordSize >= 16, "its line information is damaged");
        for (long at = Integer.BYTES; at < table.limit();) {
            ByteBuffer head = ElfFile.slice(table, at, 8, "line information");
            ByteBuffer records = ElfFile.slice(table, at + 8, (long) head.getInt(4) * recordSize, "line information");
            boolean wanted = string(head.getInt(0)).equals(sectionName);
            for (int i = 0; wanted && i < records.limit(); i += recordSize) {
                int pc = records.getInt(i) >>> 3;
                int position = records.getInt(i + 12);
                if (pc < instructions && position >>> COLUMN_BITS != 0 && !lines.containsKey(pc)) {
                    String path = string(records.getInt(i + 4));
                    // Without its folder, the same source gives the same object wherever it was compiled.
                    lines.put(pc, new SourceLine(path.substring(path.lastIndexOf('/') + 1), position >>> COLUMN_BITS,
                        position & (1 << COLUMN_BITS) - 1, string(records.getInt(i + 8)).strip()));
                }
            }
            at += 8L + records.limit();
        }
        return lines;
    }

    /** The part of a section whose offset and length stand at the given place in its header. */
    private static ByteBuffer part(ByteBuffer section, int at) {
        ByteBuffer header = ElfFile.slice(section, 0, 24, "a BTF header");
        ElfFile.require(header.getChar(0) == MAGIC, "its type information has the wrong magic number");
        return ElfFile.slice(section, (long) header.getInt(4) + header.getInt(at), header.getInt(at + 4), "BTF data");
    }
}
