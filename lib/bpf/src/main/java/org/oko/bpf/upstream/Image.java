package org.oko.bpf.upstream;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Helper;
import org.oko.bpf.Insn;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.bpf.elf.ElfFile;
import org.oko.bpf.elf.ElfFile.Relocation;
import org.oko.bpf.elf.ElfFile.Section;

/** An object as upstream's loader sees it: the first section of each kind, and maps known by their symbols' names. */
final class Image {
    /** A map as upstream reads it, with no check on its sizes. */
    record Definition(String name, int type, long keySize, long valueSize, long entries, long hashFunctions) {
    }

    private static final int MAX_SECTIONS = 32;
    private static final int RELOCATE_CALL = 2;

    private final List<Insn> code;
    private final Map<String, Definition> maps = new LinkedHashMap<>();
    private final Map<Integer, Definition> references = new HashMap<>();
    private final BitSet strings = new BitSet();

    Image(byte[] elf) {
        ElfFile file = new ElfFile(elf);
        if (file.sections().size() > MAX_SECTIONS) {
            throw new Rejection(-1, "too many sections", "strip the object, or let the compiler service rewrite it");
        }
        if (file.sections().stream().anyMatch(section -> section.size() < 0 || section.offset() < 0
                || section.size() > elf.length - section.offset())) {
            throw new Rejection(-1, "bad section offset or size", "remove large global variables");
        }
        int text = first(file, ElfFile.ALLOC | ElfFile.EXECUTE);
        if (text == 0 || file.section(text).size() == 0) {
            throw new Rejection(-1, "its first code section is missing or empty, which may also crash the switch",
                "keep the entry function in .text: no section attribute and no -ffunction-sections");
        }
        code = file.instructions(file.section(text));
        for (Relocation relocation : file.relocations(file.section(text))) {
            relocate(file, relocation);
        }
    }

    List<Insn> code() {
        return code;
    }

    Collection<Definition> maps() {
        return maps.values();
    }

    /** The map that the 64-bit immediate at this instruction names, if it names one. */
    @Nullable Definition mapAt(int pc) {
        return references.get(pc);
    }

    /** Whether the loader puts an address into the 64-bit immediate at this instruction. */
    boolean isAddress(int pc) {
        return references.containsKey(pc) || strings.get(pc);
    }

    private static int first(ElfFile file, int flags) {
        return file.sections().stream().filter(section -> section.type() == ElfFile.PROGBITS
            && section.flags() == flags).mapToInt(Section::index).findFirst().orElse(0);
    }

    private void relocate(ElfFile file, Relocation relocation) {
        String name = relocation.symbol().name();
        if (relocation.type() != ElfFile.RELOCATE_WIDE && relocation.type() != RELOCATE_CALL) {
            throw new Rejection(-1, "bad relocation type " + relocation.type(),
                "do not call '" + name + "': inline functions, and call helpers through constant pointers");
        }
        long slot = relocation.offset() >>> 3;
        if (slot >= code.size() || relocation.offset() % Insn.BYTES != 0) {
            throw new Rejection(-1, "bad relocation offset", "compile the program again");
        }
        int pc = (int) slot;
        int section = relocation.symbol().section();
        if (relocation.type() == RELOCATE_CALL) {
            Helper helper = Stream.of(Helper.values()).filter(Helper::isBasic)
                .filter(known -> name.equals("ubpf_" + known.label()))
                .findFirst().orElseThrow(() -> new Rejection(pc, "function '" + name + "' not found", "inline it"));
            Insn call = code.get(pc);
            code.set(pc, new Insn(call.opcode(), call.dst(), call.src(), call.offset(), helper.id()));
        } else if (section == first(file, ElfFile.ALLOC | ElfFile.WRITE)) {
            references.put(pc, maps.computeIfAbsent(name, key -> define(file, relocation.symbol(), pc)));
        } else if (section == first(file, ElfFile.ALLOC | ElfFile.MERGED_STRINGS)) {
            if (section == 0) {
                throw new Rejection(pc, "missing string section", "define '" + name + "'");
            }
            strings.set(pc);
        }
    }

    private Definition define(ElfFile file, ElfFile.Symbol symbol, int pc) {
        if (symbol.section() == 0) {
            throw new Rejection(pc, "missing data section", "define '" + symbol.name() + "'");
        }
        ByteBuffer data = file.data(file.section(symbol.section()));
        if (symbol.value() < 0 || symbol.value() > data.limit() - MapDef.BYTES) {
            throw new Rejection(pc, "bad data offset", "every global must be a map of five 32-bit numbers");
        }
        long[] words = IntStream.range(0, 5)
            .mapToLong(word -> Integer.toUnsignedLong(data.getInt((int) symbol.value() + 4 * word))).toArray();
        if (words[0] < 1 || words[0] > MapType.HASH.id()) {
            throw new Rejection(pc, "unrecognized map type: " + (int) words[0], "use only map types 1 to 4");
        }
        if (maps.size() == BpfObject.MAX_MAPS) {
            throw new Rejection(pc, "failed to register variable '" + symbol.name() + "'", "use fewer maps");
        }
        return new Definition(symbol.name(), (int) words[0], words[1], words[2], words[3], words[4]);
    }
}
