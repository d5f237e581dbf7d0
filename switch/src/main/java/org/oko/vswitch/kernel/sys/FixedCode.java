package org.oko.vswitch.kernel.sys;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.oko.bpf.Assembler;
import org.oko.bpf.Insn;
import org.oko.bpf.Label;
import org.oko.bpf.elf.ElfFile;

/** The object that the build compiles from {@code datapath.c}: its functions, and the numbers of its layout. */
public final class FixedCode {
    private static final ElfFile OBJECT = read();
    private static final Map<String, ElfFile.Symbol> SYMBOLS = OBJECT.symbols().stream()
        .collect(Collectors.toMap(ElfFile.Symbol::name, symbol -> symbol, (first, second) -> first));
    private static final ElfFile.Section TEXT = OBJECT.section(symbol("receive").section());
    private static final List<Insn> CODE = OBJECT.instructions(TEXT);
    private static final Map<Integer, ElfFile.Symbol> REFERENCES = OBJECT.relocations(TEXT).stream()
        .collect(Collectors.toMap(relocation -> slot(relocation.offset()), ElfFile.Relocation::symbol));

    /** What a name stands for that the C code leaves open: the kind and value of a 64-bit immediate. */
    public record Binding(int kind, long value) {
        public static Binding number(long value) {
            return new Binding(0, value);
        }

        public static Binding flag(boolean value) {
            return number(value ? 1 : 0);
        }

        public static Binding map(MapHandle map) {
            return new Binding(Code.WIDE_MAP, map.descriptor());
        }

        /** The only value of an array. */
        public static Binding memory(MapHandle array) {
            return new Binding(Code.WIDE_VALUE, array.descriptor());
        }
    }

    private FixedCode() {
    }

    /** A number that {@code layout.h} exports, such as {@code scratch.verdict}. */
    public static int number(String name) {
        ElfFile.Symbol symbol = symbol(name);
        return OBJECT.data(OBJECT.section(symbol.section())).getInt((int) symbol.value());
    }

    /** Appends all functions, and binds the labels of those that are named. The linker drops the unused ones. */
    static void append(Assembler asm, Map<String, Label> named, Map<String, Binding> bindings) {
        Map<Integer, Label> starts = new HashMap<>();
        named.forEach((name, label) -> starts.put(slot(symbol(name).value()), label));
        for (int pc = 0; pc < CODE.size(); pc += CODE.get(pc).slots()) {
            if (starts.containsKey(pc)) {
                asm.bind(starts.get(pc));
            }
            Insn insn = CODE.get(pc);
            ElfFile.Symbol symbol = REFERENCES.get(pc);
            if (insn.opcode() == Insn.CALL && insn.src() == Code.CALL_FUNCTION) {
                int distance = symbol == null ? insn.imm() : slot(symbol.value()) + insn.imm() - pc;
                asm.emit(new Insn(Insn.CALL, 0, Code.CALL_FUNCTION, distance, 0));
            } else if (symbol == null) {
                CODE.subList(pc, pc + insn.slots()).forEach(asm::emit);
            } else if (symbol.section() == TEXT.index()) {
                int distance = slot(symbol.value() + insn.imm()) - pc - 1;
                asm.emit(new Insn(Insn.WIDE, insn.dst(), Code.WIDE_FUNCTION, distance, 0)).emit(CODE.get(pc + 1));
            } else {
                Binding binding = Objects.requireNonNull(bindings.get(symbol.name()), symbol.name());
                asm.wide(insn.dst(), binding.kind(), binding.value() | (long) insn.imm() << Integer.SIZE);
            }
        }
    }

    private static int slot(long bytes) {
        return (int) bytes / Insn.BYTES;
    }

    private static ElfFile.Symbol symbol(String name) {
        return Objects.requireNonNull(SYMBOLS.get(name), name);
    }

    private static ElfFile read() {
        try (InputStream in = FixedCode.class.getResourceAsStream("datapath.o")) {
            return new ElfFile(in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
