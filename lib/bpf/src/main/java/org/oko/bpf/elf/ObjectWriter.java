package org.oko.bpf.elf;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oko.bpf.Contents;
import org.oko.bpf.Field;
import org.oko.bpf.Insn;
import org.oko.bpf.MapDef;

/** Writes a program as an object that both kinds of switch, and LLVM's tools, can read. */
public final class ObjectWriter {
    private static final int TEXT = 1;
    private static final int MAPS = 2;
    private static final int DATA = 3;
    private static final int SYMBOLS = 4;
    private static final int NAMES = 5;
    private static final int GLOBAL = 0x10;

    private final Contents object;
    private final Output names = new Output();
    private final Output symbols = new Output().bytes(new byte[ElfFile.SYMBOL_SIZE]);
    private final Output relocations = new Output();
    private final Output headers = new Output().bytes(new byte[ElfFile.HEADER_SIZE]);
    private final Output body = new Output();

    private ObjectWriter(Contents object) {
        this.object = object;
    }

    public static byte[] write(Contents object) {
        return new ObjectWriter(object).file();
    }

    private byte[] file() {
        Output maps = new Output();
        BtfWriter btf = new BtfWriter();
        for (MapDef map : object.maps()) {
            symbol(map.name(), ElfFile.SYMBOL_OBJECT, MAPS, maps.size(), MapDef.BYTES);
            maps.ints(map.type().id(), map.keySize(), map.valueSize(), map.maxEntries(), map.hashFunctions());
            btf.describe(map);
        }
        byte[] text = text();
        symbol("entry", ElfFile.SYMBOL_FUNCTION, TEXT, 0, text.length);
        for (Field constant : object.data().constants()) {
            symbol(constant.name(), ElfFile.SYMBOL_OBJECT, DATA, constant.offset(), constant.size());
            btf.describeConstant(constant);
        }
        List.of(".text", ".data", ".rodata", ".symtab", ".strtab", ".rel.text", ".BTF", ".BTF.ext")
            .forEach(names::intern);

        section(".text", ElfFile.PROGBITS, ElfFile.ALLOC | ElfFile.EXECUTE, text, 0, 0, 0);
        section(".data", ElfFile.PROGBITS, ElfFile.ALLOC | ElfFile.WRITE, maps.toArray(), 0, 0, 0);
        // Upstream resolves addresses only in a section of strings.
        section(".rodata", ElfFile.PROGBITS, ElfFile.ALLOC | ElfFile.MERGED_STRINGS, object.data().bytes(), 0, 0, 1);
        section(".symtab", ElfFile.SYMTAB, 0, symbols.toArray(), NAMES, 1, ElfFile.SYMBOL_SIZE);
        section(".strtab", ElfFile.STRTAB, 0, names.toArray(), 0, 0, 0);
        section(".rel.text", ElfFile.REL, 0, relocations.toArray(), SYMBOLS, TEXT, ElfFile.RELOCATION_SIZE);
        if (!object.lines().isEmpty()) {
            section(".BTF.ext", ElfFile.PROGBITS, 0, btf.lines(object.lines()), 0, 0, 0);
        }
        if (!btf.isEmpty()) {
            section(".BTF", ElfFile.PROGBITS, 0, btf.section(), 0, 0, 0);
        }
        return new Output().ints(ElfFile.MAGIC, 0x010102, 0, 0).number(2, 1).number(2, ElfFile.MACHINE_BPF).ints(1)
            .number(8, 0).number(8, 0).number(8, ElfFile.HEADER_SIZE + body.size()).ints(0)
            .number(2, ElfFile.HEADER_SIZE).ints(0).number(2, ElfFile.HEADER_SIZE)
            .number(2, headers.size() / ElfFile.HEADER_SIZE).number(2, NAMES)
            .bytes(body.toArray()).bytes(headers.toArray()).toArray();
    }

    /** Upstream ignores addends, so each address in the read-only data gets a symbol of its own. */
    private byte[] text() {
        Output text = new Output();
        Map<Integer, Integer> dataSymbols = new HashMap<>();
        for (Insn insn : object.code()) {
            if (insn.opcode() == Insn.WIDE && insn.src() != 0) {
                long symbol = insn.src() == Insn.WIDE_MAP ? insn.imm() + 1
                    : dataSymbols.computeIfAbsent(insn.imm(), at -> symbol("data." + at, 0, DATA, at, 0));
                relocations.number(8, text.size()).number(8, symbol << 32 | ElfFile.RELOCATE_WIDE);
                text.number(Insn.BYTES, new Insn(Insn.WIDE, insn.dst(), 0, 0, 0).encode());
            } else {
                text.number(Insn.BYTES, insn.encode());
            }
        }
        return text.toArray();
    }

    private int symbol(String name, int type, int section, long value, long size) {
        symbols.ints(names.intern(name)).number(2, GLOBAL | type).number(2, section).number(8, value).number(8, size);
        return symbols.size() / ElfFile.SYMBOL_SIZE - 1;
    }

    private void section(String name, int type, int flags, byte[] data, int link, int info, int entrySize) {
        headers.ints(names.intern(name), type).number(8, flags).number(8, 0)
            .number(8, ElfFile.HEADER_SIZE + body.size()).number(8, data.length).ints(link, info).number(8, 8)
            .number(8, entrySize);
        body.bytes(data).align();
    }
}
