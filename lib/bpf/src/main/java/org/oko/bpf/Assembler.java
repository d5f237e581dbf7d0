package org.oko.bpf;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** Builds a program instruction by instruction. Registers are numbers, sizes are in bytes. */
public final class Assembler {
    private record Jump(int position, Label label) {
    }

    private final List<Insn> code = new ArrayList<>();
    private final List<Jump> jumps = new ArrayList<>();
    private final List<MapDef> maps = new ArrayList<>();
    private ReadOnlyData data = ReadOnlyData.EMPTY;

    public Label label() {
        return new Label();
    }

    public Assembler bind(Label label) {
        label.bind(code.size());
        return this;
    }

    /** The number of slots so far, which is the index of the next instruction. */
    public int size() {
        return code.size();
    }

    public Assembler emit(Insn insn) {
        code.add(insn);
        return this;
    }

    /** Adds an instruction whose offset will lead to the label. */
    public Assembler emit(Insn jump, Label target) {
        jumps.add(new Jump(code.size(), target));
        return emit(jump);
    }

    public Assembler mov(int dst, int src) {
        return alu(Alu.MOV, dst, src);
    }

    /** Takes one slot if the value fits 32 bits with sign, and two otherwise. */
    public Assembler movImm(int dst, long value) {
        return value == (int) value ? aluImm(Alu.MOV, dst, (int) value) : wide(dst, 0, value);
    }

    public Assembler wide(int dst, int kind, long value) {
        return emit(new Insn(Insn.WIDE, dst, kind, 0, (int) value)).emit(new Insn(0, 0, 0, 0, (int) (value >> 32)));
    }

    public Assembler alu(Alu op, int dst, int src) {
        return emit(new Insn(op.code() | Insn.FROM_REGISTER | Insn.CLASS_ALU64, dst, src, 0, 0));
    }

    public Assembler aluImm(Alu op, int dst, int imm) {
        return emit(new Insn(op.code() | Insn.CLASS_ALU64, dst, 0, 0, imm));
    }

    public Assembler alu32(Alu op, int dst, int src) {
        return emit(new Insn(op.code() | Insn.FROM_REGISTER | Insn.CLASS_ALU32, dst, src, 0, 0));
    }

    public Assembler alu32Imm(Alu op, int dst, int imm) {
        return emit(new Insn(op.code() | Insn.CLASS_ALU32, dst, 0, 0, imm));
    }

    public Assembler neg(int dst) {
        return aluImm(Alu.NEG, dst, 0);
    }

    /** Swaps the low 16, 32 or 64 bits and clears the rest. */
    public Assembler toBigEndian(int dst, int bits) {
        return emit(new Insn(Alu.END.code() | Insn.FROM_REGISTER | Insn.CLASS_ALU32, dst, 0, 0, bits));
    }

    public Assembler load(int bytes, int dst, int base, int offset) {
        return access(Insn.MODE_MEMORY | Insn.CLASS_LDX, bytes, dst, base, offset, 0);
    }

    public Assembler store(int bytes, int base, int offset, int src) {
        return access(Insn.MODE_MEMORY | Insn.CLASS_STX, bytes, base, src, offset, 0);
    }

    public Assembler storeImm(int bytes, int base, int offset, int imm) {
        return access(Insn.MODE_MEMORY | Insn.CLASS_ST, bytes, base, 0, offset, imm);
    }

    public Assembler atomicAdd(int bytes, int base, int offset, int src) {
        return atomic(Alu.ADD.code(), bytes, base, offset, src);
    }

    public Assembler atomic(int operation, int bytes, int base, int offset, int src) {
        return access(Insn.MODE_ATOMIC | Insn.CLASS_STX, bytes, base, src, offset, operation);
    }

    public Assembler jump(Label target) {
        return emit(new Insn(Insn.GOTO, 0, 0, 0, 0), target);
    }

    public Assembler jumpIf(Cond cond, int dst, int src, Label target) {
        return emit(new Insn(cond.code() | Insn.FROM_REGISTER | Insn.CLASS_JMP, dst, src, 0, 0), target);
    }

    public Assembler jumpIfImm(Cond cond, int dst, int imm, Label target) {
        return emit(new Insn(cond.code() | Insn.CLASS_JMP, dst, 0, 0, imm), target);
    }

    /** Loads a reference to the map. Maps get their ids in the order of first use. */
    public Assembler loadMap(int dst, MapDef map) {
        if (!maps.contains(map)) {
            if (maps.stream().anyMatch(other -> other.name().equals(map.name()))) {
                throw new BpfException("two different maps are named '" + map.name() + "'");
            }
            maps.add(map);
        }
        return wide(dst, Insn.WIDE_MAP, maps.indexOf(map));
    }

    public Assembler call(Helper helper) {
        return emit(new Insn(Insn.CALL, 0, 0, 0, helper.id()));
    }

    public Assembler exit() {
        return emit(new Insn(Insn.EXIT, 0, 0, 0, 0));
    }

    /** See {@link BpfObject#guardedReads()}. */
    public Assembler guardedReads() {
        data = ReadOnlyData.GUARDED;
        return this;
    }

    /** The instructions, with jumps resolved. */
    public List<Insn> code() {
        List<Insn> resolved = codeWithLongJumps();
        for (Jump jump : jumps) {
            int offset = resolved.get(jump.position()).offset();
            if (offset != (short) offset) {
                throw new BpfException("the program is too large: a jump spans " + offset
                    + " instructions, and the limit is " + Short.MAX_VALUE);
            }
        }
        return resolved;
    }

    /** The same for a caller that has its own way to encode offsets of more than 16 bits. */
    public List<Insn> codeWithLongJumps() {
        for (Jump jump : jumps) {
            Insn insn = code.get(jump.position());
            int offset = jump.label().position() - jump.position() - 1;
            code.set(jump.position(), new Insn(insn.opcode(), insn.dst(), insn.src(), offset, insn.imm()));
        }
        return List.copyOf(code);
    }

    public BpfObject build() {
        return BpfObject.of(code(), maps, data, new TreeMap<>());
    }

    private Assembler access(int kind, int bytes, int dst, int src, int offset, int imm) {
        if (offset != (short) offset) {
            throw new BpfException("the offset " + offset + " does not fit an instruction");
        }
        return emit(new Insn(kind | Insn.sizeCode(bytes), dst, src, offset, imm));
    }
}
