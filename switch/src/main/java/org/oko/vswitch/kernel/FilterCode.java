package org.oko.vswitch.kernel;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;
import static org.oko.bpf.Insn.R4;
import static org.oko.bpf.Insn.R5;
import static org.oko.bpf.Insn.R6;
import static org.oko.bpf.Insn.R7;
import static org.oko.bpf.Insn.R8;
import static org.oko.bpf.Insn.R9;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Cond;
import org.oko.bpf.Helper;
import org.oko.bpf.Insn;
import org.oko.bpf.Label;
import org.oko.bpf.verify.Kind;
import org.oko.bpf.verify.Proof;
import org.oko.bpf.vm.Printf;
import org.oko.vswitch.kernel.sys.Code;
import org.oko.vswitch.kernel.sys.KernelException;
import org.oko.vswitch.kernel.sys.MapHandle;
import org.oko.vswitch.kernel.sys.ProgramHandle;

/**
 * Translates a verified Oko program to a Linux one. The tables jump to it, and it leaves its verdict in the scratch
 * block, where they have also put a copy of the frame.
 *
 * <p>Linux cannot follow our verifier's proofs about the packet, and need not. A pointer into the packet becomes a
 * plain number, whose low 16 bits are the offset. A read passes those bits through memory, so all that Linux knows of
 * them is that they fit the copy, and it has no ranges to keep apart from path to path.
 */
final class FilterCode {
    /** The stack that the translation needs below the program's own, the helpers' frames included. */
    static final int STACK_NEEDED = 48;
    /** The same if it calls helpers that are functions of the fixed code. */
    static final int STACK_NEEDED_TO_ANSWER = 144;

    /** The number for offset 0: far from null, with its low 32 bits clear. */
    private static final long PACKET = 1L << 32;
    private static final int NONE = -1;
    private static final int ALL = (1 << R10) - 1;

    private final BpfObject object;
    private final Proof proof;
    private final List<KernelMap> maps;
    private final Shared shared;
    private final MapHandle constants;
    /** Null to hide nothing from Linux's verifier. */
    private final @Nullable Steering steering;
    private final Code code;
    private final Assembler asm;
    private final HelperCode helpers;
    private final Map<Integer, Label> labels = new HashMap<>();
    private final Label noMatch;
    private final Label finish;
    private final int scratchSlot;
    private final int addressSlot;
    private final int spareSlot;
    /** Not a multiple of 8, or Linux would track what is stored there. */
    private final int opaqueSlot;
    /** Used only by a program that has something sent. */
    private final int contextSlot;
    /** The register for which the address slot holds the real address. */
    private int addressed = NONE;
    /** A bit for each register that has been given or tested as a number since it was last hidden. */
    private int exposed;
    private int pc;

    private FilterCode(BpfObject object, List<KernelMap> maps, Shared shared, MapHandle constants,
            @Nullable Steering steering) {
        this.steering = steering;
        this.object = object;
        this.proof = object.proof();
        this.maps = maps;
        this.shared = shared;
        this.constants = constants;
        code = shared.code();
        asm = code.asm();
        noMatch = asm.label();
        finish = asm.label();
        int floor = proof.stackFloor();
        int left = Insn.STACK_SIZE - (object.helpers().anyMatch(helper -> helper == Helper.SCRATCH
            || helper == Helper.SIPHASH) ? STACK_NEEDED_TO_ANSWER : STACK_NEEDED);
        if (-floor > left) {
            throw new BpfException("The program uses " + -floor + " bytes of stack, and the kernel datapath leaves it "
                + left + "; keep large variables in an array map");
        }
        scratchSlot = floor - 8;
        addressSlot = floor - 16;
        spareSlot = floor - 24;
        opaqueSlot = floor - 28;
        contextSlot = floor - 40;
        helpers = new HelperCode(code, shared, scratchSlot);
    }

    /** Translates the program and has the kernel verify it. */
    static ProgramHandle load(int id, BpfObject object, List<KernelMap> maps, Shared shared) {
        if (sends(object)) {
            shared.requireEditor();
        }
        byte[] data = object.data().bytes();
        try (MapHandle constants = MapHandle.create("oko_constants", MapHandle.Shape.memory(data.length + 1, 1))) {
            constants.memory().put(data);
            String name = "oko_program_" + id;
            try {
                return ProgramHandle.load(shared.hook(), name,
                    new FilterCode(object, maps, shared, constants, new Steering(object)).translate());
            } catch (KernelException e) {
                // A hidden number may have been all that kept Linux off a path that cannot be taken.
                return ProgramHandle.load(shared.hook(), name,
                    new FilterCode(object, maps, shared, constants, null).translate());
            }
        }
    }

    private static boolean sends(BpfObject object) {
        return object.helpers().anyMatch(Helper::sends);
    }

    private Code translate() {
        if (sends(object)) {
            asm.store(8, R10, contextSlot, R1);
        }
        shared.findScratch(code, opaqueSlot);
        if (sends(object)) {
            asm.storeImm(8, R0, Scratch.ASKED, 0);
        }
        asm.store(8, R10, scratchSlot, R0).load(4, R2, R0, Scratch.LENGTH).movImm(R1, PACKET);
        clearIfLive(proof.entry(), R0, R3, R4, R5, R6, R7, R8, R9);
        for (pc = proof.entry(); pc < object.code().size(); pc++) {
            if (proof.reached(pc)) {
                if (proof.isTarget(pc)) {
                    hide(ALL);
                    asm.bind(label(pc));
                    exposed = 0;
                    addressed = NONE;
                }
                instruction(object.code().get(pc));
            }
        }
        asm.bind(finish).jumpIfImm(Cond.NE, R0, 1, noMatch);
        if (sends(object)) {
            asm.load(8, R0, R10, scratchSlot).load(8, R0, R0, Scratch.ASKED);
            // The editor gives the verdict. If it is one program too many, this one counts as not run.
            code.when(Cond.NE, R0, 0, () -> {
                asm.load(8, R1, R10, contextSlot);
                shared.jumpTo(code, Control.EDITOR_SLOT);
                code.returning(0);
            });
        }
        verdict(Scratch.MATCHED);
        asm.bind(noMatch);
        verdict(Scratch.STOPPED);
        return code;
    }

    private void verdict(int verdict) {
        asm.load(8, R1, R10, scratchSlot).storeImm(8, R1, Scratch.VERDICT, verdict);
        code.returning(0);
    }

    /** We let a program copy a register that is not set; Linux does not. */
    private void clearIfLive(int at, int... registers) {
        IntStream.of(registers).filter(register -> (proof.live(at) >> register & 1) != 0)
            .forEach(register -> asm.movImm(register, 0));
    }

    private void instruction(Insn insn) {
        switch (insn.form()) {
            case ALU -> arithmetic(insn);
            case WIDE -> wide(insn);
            case LOAD -> load(insn);
            case GOTO -> {
                hide(ALL);
                asm.jump(label(insn.target(pc)));
            }
            case BRANCH -> branch(insn);
            case CALL -> call(Helper.of(insn.imm()));
            case EXIT -> asm.jump(finish);
            case ATOMIC -> asm.emit(insn);
            default -> store(insn);
        }
        boolean writes = insn.form() == Insn.Form.ALU || insn.form() == Insn.Form.LOAD || insn.form() == Insn.Form.WIDE;
        if (writes) {
            expose(insn.dst(), proof.operand(pc, Proof.RESULT));
        } else if (insn.form() == Insn.Form.CALL) {
            exposed &= ~Steering.CLOBBERED_BY_CALLS;
        }
        if (writes && insn.dst() == addressed || insn.form() == Insn.Form.CALL || insn.form() == Insn.Form.ATOMIC) {
            addressed = NONE;
        }
    }

    /** Linux wants zeros in the fields that an instruction does not use. */
    private static Insn tidy(Insn insn, int offset) {
        boolean negates = insn.form() == Insn.Form.ALU && insn.alu() == Alu.NEG;
        return new Insn(insn.opcode(), insn.dst(), insn.usesSource() ? insn.src() : 0, offset,
            insn.usesSource() || negates ? 0 : insn.imm());
    }

    private void arithmetic(Insn insn) {
        Proof.Operand left = proof.operand(pc, 0);
        Proof.Operand right = proof.operand(pc, 1);
        boolean moves = isMemory(left) && right.is(Kind.SCALAR);
        if (moves && insn.usesSource()) {
            bound(insn.src(), right);
        } else if (isMemory(right) && left.is(Kind.SCALAR)) {
            bound(insn.dst(), left);
        }
        if (!moves) {
            asm.emit(tidy(insn, 0));
        } else if (!insn.usesSource()) {
            asm.aluImm(Alu.ADD, insn.dst(), insn.alu() == Alu.SUB ? -insn.imm() : insn.imm());
        } else if (insn.alu() == Alu.SUB) {
            // Linux lets a stack pointer move only by addition, and 6.1 forgets the range of a number that is negated.
            withSpare(1 << insn.dst() | 1 << insn.src(),
                spare -> asm.movImm(spare, 0).alu(Alu.SUB, spare, insn.src()).alu(Alu.ADD, insn.dst(), spare));
        } else {
            asm.alu(Alu.ADD, insn.dst(), insn.src());
        }
    }

    private static boolean isMemory(Proof.Operand operand) {
        return operand.may(Kind.STACK) || operand.may(Kind.VALUE) || operand.may(Kind.DATA)
            || operand.may(Kind.SCRATCH);
    }

    /** Tells Linux the range that we have proved of an index, by tests that always pass. */
    private void bound(int register, Proof.Operand range) {
        if (range.lo() == (int) range.lo() && range.hi() == (int) range.hi()) {
            asm.jumpIfImm(Cond.SGT, register, (int) range.hi(), noMatch)
                .jumpIfImm(Cond.SLT, register, (int) range.lo(), noMatch);
        }
    }

    private void wide(Insn insn) {
        switch (insn.src()) {
            case Insn.WIDE_MAP -> asm.movImm(insn.dst(), insn.imm() + 1L);
            case Insn.WIDE_DATA -> code.address(insn.dst(), constants, 0).aluImm(Alu.ADD, insn.dst(), insn.imm());
            default -> asm.movImm(insn.dst(), insn.wide(object.code().get(pc + 1)));
        }
    }

    private void branch(Insn insn) {
        Label target = proof.canGo(pc, true) ? label(insn.target(pc)) : noMatch;
        if (!proof.canGo(pc, false)) {
            hide(ALL);
            asm.jump(target);
        } else if (proof.canGo(pc, true)) {
            exposeOperands(insn);
            hide(ALL);
            asm.emit(tidy(insn, 0), target);
            exposeOperands(insn);
        }
    }

    private void exposeOperands(Insn branch) {
        expose(branch.dst(), proof.operand(pc, 0));
        if (branch.usesSource()) {
            expose(branch.src(), proof.operand(pc, 1));
        }
    }

    private void store(Insn insn) {
        if (insn.usesSource() && proof.operand(pc, 0).may(Kind.STACK)) {
            expose(insn.src(), proof.operand(pc, 1));
            hide(1 << insn.src());
        }
        asm.emit(tidy(insn, insn.offset()));
    }

    /** Notes whether a register holds a number of which Linux may know something. */
    private void expose(int register, Proof.Operand value) {
        exposed = Steering.isNumber(value) ? exposed | 1 << register : exposed & ~(1 << register);
    }

    /** Hides those of some registers that are exposed, and that Linux need not know at this instruction. */
    private void hide(int registers) {
        int hidden = steering == null ? 0 : registers & exposed & ~steering.needed(pc) & proof.live(pc);
        BitSet.valueOf(new long[] {hidden}).stream().forEach(code::hide);
        exposed &= ~hidden;
    }

    private void load(Insn insn) {
        Proof.Operand pointer = proof.operand(pc, 0);
        int dst = insn.dst();
        if (pointer.is(Kind.DATA) && pointer.isConstant()) {
            asm.movImm(dst, object.data().read((int) pointer.lo() + insn.offset(), insn.size()));
        } else if (!pointer.is(Kind.PACKET)) {
            asm.load(insn.size(), dst, insn.src(), insn.offset());
        } else if (proof.guarded(pc) || pointer.lo() < 0 || pointer.hi() > Scratch.MAX_FRAME || insn.offset() < 0) {
            code.point(dst, insn.src(), insn.offset());
            withSpare(1 << dst, spare -> checkedAddress(dst, spare, insn.size()));
            read(insn, 0);
        } else if (pointer.isConstant()) {
            asm.load(8, dst, R10, scratchSlot);
            read(insn, (int) pointer.lo() + insn.offset());
        } else if (addressed == insn.src()) {
            asm.load(8, dst, R10, addressSlot);
            read(insn, insn.offset());
        } else {
            asm.store(2, R10, opaqueSlot, insn.src());
            withSpare(1 << dst, spare -> address(dst, spare));
            asm.store(8, R10, addressSlot, dst);
            addressed = insn.src();
            read(insn, insn.offset());
        }
    }

    /** Reads the frame at an offset from the address in the destination register, which counts from the block. */
    private void read(Insn insn, int offset) {
        int total = Scratch.FRAME + offset;
        if (total > Short.MAX_VALUE) {
            asm.aluImm(Alu.ADD, insn.dst(), total);
        }
        asm.load(insn.size(), insn.dst(), insn.dst(), total > Short.MAX_VALUE ? 0 : total);
    }

    private void address(int register, int spare) {
        asm.load(2, spare, R10, opaqueSlot).load(8, register, R10, scratchSlot).alu(Alu.ADD, register, spare);
    }

    /** Turns a packet pointer into an address, or ends the program if the bytes there are not in the copy. */
    private void checkedAddress(int register, int spare, int size) {
        asm.movImm(spare, -PACKET).alu(Alu.ADD, spare, register).load(8, register, R10, scratchSlot)
            .store(8, register, Scratch.TEMPORARY, spare).load(8, spare, register, Scratch.TEMPORARY)
            .jumpIfImm(Cond.GT, spare, Scratch.MAX_FRAME - size, noMatch).store(2, R10, opaqueSlot, spare)
            .aluImm(Alu.ADD, spare, size).load(4, register, register, Scratch.LENGTH)
            .jumpIf(Cond.GT, spare, register, noMatch);
        address(register, spare);
    }

    /** Lends a register that has no bit in {@code taken}: a dead one, or else one that is saved meanwhile. */
    private void withSpare(int taken, IntConsumer user) {
        int dead = Integer.numberOfTrailingZeros(~(proof.live(pc + 1) | taken));
        if (dead < R10) {
            user.accept(dead);
            return;
        }
        int spare = Integer.numberOfTrailingZeros(~taken);
        asm.store(8, R10, spareSlot, spare);
        user.accept(spare);
        asm.load(8, spare, R10, spareSlot);
    }

    private void call(Helper helper) {
        Proof.Operand first = proof.operand(pc, 0);
        switch (helper) {
            case TIME -> helpers.time();
            case HASH -> {
                int length = (int) proof.operand(pc, 1).lo();
                argument(0, length);
                helpers.hash(length);
            }
            case PRINTF -> {
                long end = first.may(Kind.STACK) ? 0 : object.data().bytes().length;
                helpers.print(Math.clamp(end - first.hi(), 1, Printf.MAX_FORMAT));
            }
            case LOOKUP, UPDATE, DELETE, ADD -> onMaps(helper, BitSet.valueOf(new long[] {first.maps()}));
            case SCRATCH -> {
                asm.movImm(R1, first.lo());
                code.call("clear_scratch").jumpIfImm(Cond.EQ, R0, 0, noMatch);
            }
            case SIPHASH -> {
                int length = (int) proof.operand(pc, 2).lo();
                argument(0, Helper.SIPHASH_KEY);
                argument(1, length);
                asm.movImm(R3, length);
                code.call("siphash");
            }
            default -> helpers.forAnswers(helper);
        }
        clearIfLive(pc + 1, R1, R2, R3, R4, R5);
    }

    private void onMaps(Helper helper, BitSet ids) {
        Label done = asm.label();
        ids.stream().forEach(id -> {
            Label other = asm.label();
            if (id < ids.length() - 1) {
                asm.jumpIfImm(Cond.NE, R1, id + 1, other);
            }
            for (int argument = 1; argument < helper.arguments(); argument++) {
                argument(argument, helper.bytesRead(maps.get(id).def(), argument));
            }
            helpers.onMap(helper, id, maps.get(id));
            asm.jump(done).bind(other);
        });
        asm.bind(done);
    }

    private void argument(int index, int size) {
        if (proof.operand(pc, index).is(Kind.PACKET)) {
            checkedAddress(R1 + index, R0, size);
            asm.aluImm(Alu.ADD, R1 + index, Scratch.FRAME);
        }
    }

    private Label label(int target) {
        return labels.computeIfAbsent(target, key -> asm.label());
    }
}
