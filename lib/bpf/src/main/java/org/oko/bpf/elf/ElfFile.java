package org.oko.bpf.elf;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.oko.bpf.BpfException;
import org.oko.bpf.Contents;
import org.oko.bpf.Insn;

/** The sections, symbols and relocations of a 64-bit little-endian relocatable object, checked against its size. */
public final class ElfFile {
    public static final int PROGBITS = 1;
    public static final int SYMTAB = 2;
    public static final int STRTAB = 3;
    public static final int NOBITS = 8;
    public static final int REL = 9;
    public static final int WRITE = 1;
    public static final int ALLOC = 2;
    public static final int EXECUTE = 4;
    public static final int MERGED_STRINGS = 0x30;
    public static final int RELOCATE_WIDE = 1;

    static final int MAGIC = 0x464c457f;
    static final int MACHINE_BPF = 247;
    static final int HEADER_SIZE = 64;
    static final int SYMBOL_SIZE = 24;
    static final int RELOCATION_SIZE = 16;
    static final int SYMBOL_OBJECT = 1;
    static final int SYMBOL_FUNCTION = 2;

    private static final int MAX_SECTIONS = 1024;
    private static final int MAX_STRING = 512;

    /** A section. One of type NOBITS has a size but no data. */
    public record Section(int index, long nameOffset, int type, long flags, long offset, long size, int link,
            int info) {
        public boolean has(int flag) {
            return (flags & flag) == flag;
        }
    }

    /** A symbol, with the index of its section. */
    public record Symbol(String name, int type, int section, long value, long size) {
    }

    /** A place in a section that refers to a symbol. */
    public record Relocation(long offset, int type, Symbol symbol) {
    }

    private final ByteBuffer file;
    private final List<Section> sections = new ArrayList<>();

    public ElfFile(byte[] bytes) {
        file = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        require(bytes.length <= Contents.MAX_ELF_SIZE, "it is larger than " + Contents.MAX_ELF_SIZE + " bytes");
        require(bytes.length >= 4 && file.getInt(0) == MAGIC, "it does not start with the ELF magic number");
        require(bytes.length >= HEADER_SIZE, "it is cut off inside its header");
        require(bytes[4] == 2, "it is not a 64-bit object; compile with -target bpf");
        require(bytes[5] == 1, "it has the wrong byte order; compile with -target bpfel");
        require(bytes[6] == 1, "it has an unknown ELF version");
        int machine = file.getChar(18);
        require(machine == 0 || machine == MACHINE_BPF, "it is for another processor; compile with -target bpf");
        require(bytes[7] == 0, "it is for an operating system's ABI; compile with -target bpf");
        require(file.getChar(16) == 1, "it is not a relocatable object; compile with -c");
        int count = file.getChar(60);
        require(count <= MAX_SECTIONS, "it has more than " + MAX_SECTIONS + " sections");
        for (int i = 0; i < count; i++) {
            ByteBuffer header = slice(file, file.getLong(40) + (long) i * file.getChar(58), HEADER_SIZE,
                "a section header");
            Section section = new Section(i, Integer.toUnsignedLong(header.getInt(0)), header.getInt(4),
                header.getLong(8), header.getLong(24), header.getLong(32), header.getInt(40), header.getInt(44));
            data(section);
            sections.add(section);
        }
    }

    public List<Section> sections() {
        return sections;
    }

    public Section section(int index) {
        require(index >= 0 && index < sections.size(), "it refers to a section that does not exist");
        return sections.get(index);
    }

    public ByteBuffer data(Section section) {
        return section.type() == NOBITS ? slice(file, 0, 0, "a section")
            : slice(file, section.offset(), section.size(), "a section");
    }

    public String name(Section section) {
        return string(data(section(file.getChar(62))), section.nameOffset());
    }

    public List<Insn> instructions(Section section) {
        require(section.size() % Insn.BYTES == 0, "its code is not a whole number of instructions");
        require(section.size() / Insn.BYTES <= Contents.MAX_INSTRUCTIONS,
            "it has more than " + Contents.MAX_INSTRUCTIONS + " instructions");
        ByteBuffer data = data(section);
        List<Insn> code = new ArrayList<>();
        while (data.hasRemaining()) {
            code.add(Insn.decode(data.getLong()));
        }
        return code;
    }

    /** The symbols of the first symbol table. */
    public List<Symbol> symbols() {
        List<Symbol> symbols = new ArrayList<>();
        sections.stream().filter(section -> section.type() == SYMTAB).findFirst().ifPresent(table -> {
            require(table.size() / SYMBOL_SIZE <= 2L * Contents.MAX_INSTRUCTIONS, "it has too many symbols");
            for (int i = 0; i < table.size() / SYMBOL_SIZE; i++) {
                symbols.add(symbol(table, i));
            }
        });
        return symbols;
    }

    /** The relocations that apply to a section, in the order of the file. */
    public List<Relocation> relocations(Section target) {
        List<Relocation> relocations = new ArrayList<>();
        for (Section section : sections) {
            if (section.type() == REL && section.info() == target.index()) {
                ByteBuffer data = data(section);
                while (data.remaining() >= RELOCATION_SIZE) {
                    require(relocations.size() < Contents.MAX_INSTRUCTIONS, "it has too many relocations");
                    long offset = data.getLong();
                    long info = data.getLong();
                    relocations.add(new Relocation(offset, (int) info, symbol(section(section.link()), info >>> 32)));
                }
            }
        }
        return relocations;
    }

    private Symbol symbol(Section table, long index) {
        ByteBuffer entry = slice(data(table), index * SYMBOL_SIZE, SYMBOL_SIZE, "a symbol");
        String name = string(data(section(table.link())), Integer.toUnsignedLong(entry.getInt(0)));
        return new Symbol(name, entry.get(4) & 15, entry.getChar(6), entry.getLong(8), entry.getLong(16));
    }

    static ByteBuffer slice(ByteBuffer from, long offset, long size, String what) {
        if (offset < 0 || size < 0 || size > from.limit() - offset) {
            throw malformed(what + " lies outside its bounds, so the file is cut off or damaged");
        }
        return from.slice((int) offset, (int) size).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** The string at an offset, cut at a length that no real name reaches. */
    static String string(ByteBuffer table, long offset) {
        require(offset >= 0 && offset < table.limit(), "a name lies outside its string table");
        int length = 0;
        while (length < MAX_STRING && offset + length < table.limit() && table.get((int) offset + length) != 0) {
            length++;
        }
        byte[] bytes = new byte[length];
        table.get((int) offset, bytes);
        return new String(bytes, StandardCharsets.UTF_8);
    }

    static void require(boolean condition, String problem) {
        if (!condition) {
            throw malformed(problem);
        }
    }

    private static BpfException malformed(String problem) {
        return new BpfException("not a usable BPF object: " + problem);
    }
}
