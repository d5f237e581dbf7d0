package org.oko.bpf.elf;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.oko.bpf.BpfException;
import org.oko.bpf.Contents;
import org.oko.bpf.Field;
import org.oko.bpf.Helper;
import org.oko.bpf.Insn;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.bpf.ReadOnlyData;
import org.oko.bpf.SourceLine;
import org.oko.bpf.elf.ElfFile.Relocation;
import org.oko.bpf.elf.ElfFile.Section;
import org.oko.bpf.elf.ElfFile.Symbol;

/** Finds the program in an ELF file and resolves its references to maps, read-only data and helpers. */
public final class ObjectReader {
    private record Place(int section, long offset) {
    }

    private final ElfFile file;
    private final List<Symbol> symbols;
    private final Btf btf;
    private final List<MapDef> maps = new ArrayList<>();
    private final Map<Place, Integer> mapIds = new HashMap<>();
    private final ByteArrayOutputStream data = new ByteArrayOutputStream();
    private final Map<Integer, Integer> dataOffsets = new HashMap<>();

    private ObjectReader(byte[] elf) {
        file = new ElfFile(elf);
        symbols = file.symbols();
        btf = named(".BTF").map(Btf::new).orElseGet(Btf::new);
    }

    public static <T extends Contents> T read(byte[] elf, Contents.Factory<T> factory) {
        return new ObjectReader(elf).object(factory);
    }

    private <T extends Contents> T object(Contents.Factory<T> factory) {
        Section text = text();
        List<Insn> code = file.instructions(text);
        for (int pc = 0; pc < code.size(); pc++) {
            Insn insn = code.get(pc);
            if (insn.opcode() == Insn.WIDE && insn.src() != 0) {
                throw new BpfException("instruction " + pc + " is a Linux pseudo load, which has no meaning here");
            }
        }
        List<Field> constants = gatherData();
        for (Relocation relocation : file.relocations(text)) {
            relocate(code, relocation);
        }
        NavigableMap<Integer, SourceLine> lines = named(".BTF.ext")
            .map(extension -> btf.lines(extension, file.name(text), code.size())).orElseGet(TreeMap::new);
        return factory.of(code, maps, new ReadOnlyData(data.toByteArray(), constants), lines);
    }

    private Optional<ByteBuffer> named(String name) {
        return file.sections().stream().filter(section -> section.type() == ElfFile.PROGBITS)
            .filter(section -> file.name(section).equals(name)).findFirst().map(file::data);
    }

    private Section text() {
        List<Section> texts = file.sections().stream().filter(section -> section.type() == ElfFile.PROGBITS
            && section.has(ElfFile.ALLOC | ElfFile.EXECUTE) && section.size() > 0).toList();
        if (texts.isEmpty()) {
            throw new BpfException("the object has no code; define `u64 entry(void *packet, u64 length)`");
        }
        texts.forEach(section -> LinuxHooks.refuse(file.name(section)));
        List<String> functions = symbols.stream().filter(symbol -> symbol.type() == ElfFile.SYMBOL_FUNCTION)
            .map(Symbol::name).limit(8).toList();
        if (texts.size() > 1 || functions.size() > 1) {
            throw new BpfException("the object has several functions " + functions + ", and a program is one; make "
                + "all but the entry `static inline __attribute__((always_inline))`");
        }
        return texts.getFirst();
    }

    private List<Field> gatherData() {
        for (Section section : file.sections()) {
            if (section.type() == ElfFile.PROGBITS && section.has(ElfFile.ALLOC) && !section.has(ElfFile.WRITE)
                    && !section.has(ElfFile.EXECUTE) && file.name(section).startsWith(".rodata")) {
                ElfFile.require(data.size() + section.size() <= ReadOnlyData.MAX_SIZE,
                    "it has more than " + ReadOnlyData.MAX_SIZE + " bytes of constants");
                data.writeBytes(new byte[-data.size() & 7]);
                dataOffsets.put(section.index(), data.size());
                byte[] bytes = new byte[(int) section.size()];
                file.data(section).get(bytes);
                data.writeBytes(bytes);
            }
        }
        List<Field> constants = new ArrayList<>();
        for (Symbol symbol : symbols) {
            Integer start = dataOffsets.get(symbol.section());
            if (start != null && symbol.type() == ElfFile.SYMBOL_OBJECT && symbol.size() == (int) symbol.size()
                    && Field.Kind.UNSIGNED.fits((int) symbol.size()) && patchable(symbol.name())) {
                ElfFile.slice(file.data(file.section(symbol.section())), symbol.value(), symbol.size(), "a constant");
                constants.add(new Field(symbol.name(), start + (int) symbol.value(), (int) symbol.size(),
                    btf.isSigned(symbol.name()) ? Field.Kind.SIGNED : Field.Kind.UNSIGNED));
            }
        }
        return constants;
    }

    /** The compiler folds a constant that is not volatile into the code, where a patch would not reach it. */
    private boolean patchable(String name) {
        return name.equals(ReadOnlyData.GUARDED_READS) || !name.contains(".") && btf.mayBeVolatile(name);
    }

    private void relocate(List<Insn> code, Relocation relocation) {
        long offset = relocation.offset();
        ElfFile.require(offset >= 0 && offset % Insn.BYTES == 0 && offset / Insn.BYTES < code.size(),
            "a relocation points at no instruction");
        int pc = (int) (offset / Insn.BYTES);
        Insn insn = code.get(pc);
        Symbol symbol = relocation.symbol();
        if (insn.opcode() == Insn.CALL) {
            code.set(pc, new Insn(Insn.CALL, 0, 0, 0, helper(symbol.name()).id()));
            return;
        }
        ElfFile.require(insn.opcode() == Insn.WIDE && insn.src() == 0 && pc + 1 < code.size()
            && code.get(pc + 1).opcode() == 0 && relocation.type() == ElfFile.RELOCATE_WIDE,
            "a relocation does not fit its instruction");
        if (symbol.section() == 0 || symbol.section() >= file.sections().size()) {
            throw new BpfException("the program uses '" + symbol.name() + "', which it does not define");
        }
        Place place = new Place(symbol.section(), symbol.value() + insn.imm());
        Integer start = dataOffsets.get(place.section());
        if (start == null) {
            code.set(pc, new Insn(Insn.WIDE, insn.dst(), Insn.WIDE_MAP, 0, mapIds.computeIfAbsent(place, this::map)));
        } else {
            code.set(pc, new Insn(Insn.WIDE, insn.dst(), Insn.WIDE_DATA, 0, start + (int) place.offset()));
        }
        code.set(pc + 1, new Insn(0, 0, 0, 0, 0));
    }

    private static Helper helper(String name) {
        String bare = name.replaceFirst("^(ubpf|bpf|oko)_", "");
        return Stream.of(Helper.values()).filter(helper -> helper.label().equals(bare)).findFirst()
            .orElseThrow(() -> new BpfException("the program calls '" + name + "', which is not a helper; the helpers "
                + "are " + Stream.of(Helper.values()).map(Helper::label).toList()));
    }

    private int map(Place place) {
        ElfFile.require(maps.size() < Contents.MAX_MAPS, "it has more than " + Contents.MAX_MAPS + " maps");
        Section section = file.section(place.section());
        Symbol symbol = symbols.stream().filter(candidate -> candidate.type() == ElfFile.SYMBOL_OBJECT
            && candidate.section() == place.section() && candidate.value() == place.offset()).findFirst()
            .orElse(new Symbol(file.name(section) + "+" + place.offset(), 0, 0, 0, MapDef.BYTES));
        String name = symbol.name();
        if (section.type() != ElfFile.PROGBITS || symbol.size() < MapDef.BYTES) {
            throw new BpfException("'" + name + "' is a global variable or an incomplete map: a map definition has "
                + "five 32-bit numbers, and other state belongs in an array map");
        }
        ElfFile.require(maps.stream().noneMatch(map -> map.name().equals(name)), "two maps are named '" + name + "'");
        ByteBuffer def = ElfFile.slice(file.data(section), place.offset(), MapDef.BYTES, "map '" + name + "'");
        MapType type;
        try {
            type = MapType.of(def.getInt(0));
        } catch (BpfException e) {
            throw new BpfException("'" + name + "' is not a map: " + e.getMessage(), e);
        }
        maps.add(new MapDef(name, type, def.getInt(4), def.getInt(8), def.getInt(12), def.getInt(16),
            LayoutReader.read(btf, name, "key"), LayoutReader.read(btf, name, "value")));
        return maps.size() - 1;
    }
}
