package org.oko.bpf.upstream;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R2;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Cond;
import org.oko.bpf.Finding;
import org.oko.bpf.Insn;
import org.oko.bpf.Label;
import org.oko.bpf.LengthPrologue;
import org.oko.bpf.RefusedException;
import org.oko.bpf.SourceLine;
import org.oko.bpf.verify.Kind;
import org.oko.bpf.verify.Proof;

/** Rewrites a safe program into one that upstream accepts, and that does there what it does on our switch. */
final class Rewriter {
    /** Upstream knows that an offset is not negative only from a mask. This one changes no real offset. */
    private static final int OFFSET_MASK = 0xfffff;

    private final BpfObject object;
    private final Proof proof;
    private final boolean keepChecks;
    private final Assembler out = new Assembler();
    private final Map<Integer, Label> labels = new HashMap<>();
    private final NavigableMap<Integer, SourceLine> lines = new TreeMap<>();
    private final Label giveUp = out.label();
    /** The lowest stack offset that the program uses. The four slots below it are ours. */
    private final int floor;
    private boolean givesUp;
    private int pc;

    private Rewriter(BpfObject object, boolean keepChecks) {
        this.keepChecks = keepChecks;
        this.object = object;
        proof = object.proof();
        floor = proof.stackFloor();
    }

    /** A check that cannot fail costs upstream a path, so it stays only if our own verifier needs it to follow. */
    static BpfObject rewrite(BpfObject object) {
        BpfObject lean = new Rewriter(object, false).program();
        return lean.verdict().accepted() ? lean : new Rewriter(object, true).program();
    }

    private BpfObject program() {
        List<Insn> code = object.code();
        LengthPrologue.CODE.forEach(out::emit);
        if (IntStream.range(0, code.size()).anyMatch(proof::guarded)) {
            out.store(8, R10, slot(2), R1).store(8, R10, slot(3), R2);
        }
        for (pc = 0; pc < code.size(); pc++) {
            if (proof.reached(pc)) {
                if (proof.isTarget(pc)) {
                    out.bind(label(pc));
                }
                object.sourceOf(pc).filter(line -> lines.isEmpty() || !line.equals(lines.lastEntry().getValue()))
                    .ifPresent(line -> lines.put(out.size(), line));
                instruction(code.get(pc));
            }
        }
        if (givesUp) {
            out.bind(giveUp).movImm(R0, 0).exit();
        }
        return BpfObject.of(out.code(), object.maps(), object.data().frozen(), lines);
    }

    private void instruction(Insn insn) {
        switch (insn.form()) {
            case ALU -> arithmetic(insn);
            case WIDE -> {
                if (insn.src() == 0) {
                    constant(insn.dst(), insn.wide(object.code().get(pc + 1)));
                } else {
                    out.emit(insn).emit(object.code().get(pc + 1));
                }
            }
            case LOAD -> load(insn);
            case STORE -> out.emit(onFrame(insn));
            case ATOMIC -> atomic(insn);
            case GOTO -> out.jump(label(insn.target(pc)));
            case BRANCH -> branch(insn);
            default -> out.emit(insn);
        }
    }

    /** Upstream takes a 64-bit immediate for a map, and refuses arithmetic on it. */
    private void constant(int register, long value) {
        int low = (int) value;
        if (value == low) {
            out.movImm(register, value);
        } else {
            out.movImm(register, value - low >> 32).aluImm(Alu.LSH, register, 32).aluImm(Alu.ADD, register, low);
        }
    }

    private void arithmetic(Insn insn) {
        Alu op = insn.alu();
        Proof.Operand left = proof.operand(pc, 0);
        Proof.Operand right = proof.operand(pc, 1);
        if (op == Alu.ADD && right.is(Kind.PACKET)) {
            // It refuses "number += pointer".
            withSpare(insn, spare -> {
                out.mov(spare, insn.src());
                advance(spare, insn.dst(), left);
                out.mov(insn.dst(), spare);
            });
        } else if (op == Alu.ADD && left.is(Kind.PACKET) && insn.usesSource()) {
            advance(insn.dst(), insn.src(), right);
        } else if (op == Alu.SUB && left.is(Kind.PACKET) && right.is(Kind.SCALAR) && insn.usesSource()) {
            out.emit(insn);
            trust(insn.dst());
        } else if (op == Alu.OR && left.is(Kind.STACK) && right.isConstant()) {
            out.aluImm(Alu.ADD, insn.dst(), (int) right.lo());
        } else if ((op == Alu.DIV || op == Alu.MOD) && !insn.usesSource()) {
            // Its test for division by zero looks at r0 when the divisor is an immediate.
            withSpare(insn, spare -> out.movImm(spare, insn.imm())
                .emit(new Insn(insn.opcode() | Insn.FROM_REGISTER, insn.dst(), spare, 0, 0)));
        } else if (op == Alu.MUL && !insn.usesSource() && insn.imm() == 0) {
            // It takes the immediate 0 to mean "use the source register".
            out.movImm(insn.dst(), 0);
        } else if (op == Alu.END && !insn.swaps()) {
            truncate(insn.dst(), insn.imm());
        } else {
            out.emit(insn.usesSource() ? new Insn(insn.opcode(), insn.dst(), insn.src(), 0, 0) : insn);
            if (op == Alu.MOV && insn.narrow() && insn.usesSource()) {
                truncate(insn.dst(), Integer.SIZE);
            }
        }
    }

    /** Its 32-bit move and its conversion to little-endian leave the upper bits as they were. */
    private void truncate(int register, int bits) {
        if (bits < Long.SIZE) {
            out.aluImm(Alu.LSH, register, Long.SIZE - bits).aluImm(Alu.RSH, register, Long.SIZE - bits);
        }
    }

    private void advance(int pointer, int offset, Proof.Operand range) {
        if (range.lo() >= 0 && range.hi() <= OFFSET_MASK) {
            out.aluImm(Alu.AND, offset, OFFSET_MASK).alu(Alu.ADD, pointer, offset);
        } else {
            out.alu(Alu.ADD, pointer, offset);
            trust(pointer);
        }
    }

    /** Every address passes this test, after which upstream believes that the offset is not negative. */
    private void trust(int pointer) {
        Label always = out.label();
        out.jumpIfImm(Cond.GE, pointer, 0, always).movImm(R0, 0).exit().bind(always);
    }

    private void load(Insn insn) {
        Proof.Operand pointer = proof.operand(pc, 0);
        if (pointer.is(Kind.DATA) && pointer.isConstant()) {
            constant(insn.dst(), object.data().read((int) pointer.lo() + insn.offset(), insn.size()));
        } else if (proof.guarded(pc)) {
            guardedLoad(insn);
        } else if (pointer.is(Kind.PACKET) && insn.offset() < 0) {
            out.mov(insn.dst(), insn.src()).aluImm(Alu.ADD, insn.dst(), insn.offset());
            trust(insn.dst());
            out.load(insn.size(), insn.dst(), insn.dst(), 0);
        } else {
            out.emit(onFrame(insn));
        }
    }

    /** Works out the offset, checks it against the length, and reads through a fresh pointer. */
    private void guardedLoad(Insn insn) {
        int offset = insn.dst();
        givesUp = true;
        withSpare(insn, spare -> {
            out.mov(offset, insn.src()).aluImm(Alu.ADD, offset, insn.offset())
                .load(8, spare, R10, slot(2)).jumpIf(Cond.GT, spare, offset, giveUp)
                .store(8, R10, slot(4), offset).load(8, offset, R10, slot(3))
                .aluImm(Alu.SUB, offset, insn.size()).alu(Alu.ADD, spare, offset)
                .load(8, offset, R10, slot(4)).jumpIf(Cond.GT, offset, spare, giveUp);
            trust(offset);
            out.load(insn.size(), offset, offset, 0);
        });
    }

    /** Upstream ignores the offset of a stack pointer, so an access has to go through r10. */
    private Insn onFrame(Insn insn) {
        Proof.Operand pointer = proof.operand(pc, 0);
        boolean load = insn.form() == Insn.Form.LOAD;
        // It also wants the unused source register of a store to be set.
        int src = load || insn.usesSource() ? insn.src() : R10;
        if (!pointer.is(Kind.STACK) || !pointer.isConstant()) {
            return new Insn(insn.opcode(), insn.dst(), src, insn.offset(), insn.imm());
        }
        return new Insn(insn.opcode(), load ? insn.dst() : R10, load ? R10 : src, (int) pointer.lo() + insn.offset(),
            insn.imm());
    }

    /** Upstream has no atomics. Its datapath has one thread unless it uses DPDK. */
    private void atomic(Insn insn) {
        if (insn.imm() != Alu.ADD.code()) {
            throw new RefusedException(Finding.at(object, pc, "upstream Oko has no atomic operations",
                "use plain loads and stores for this target; only an addition is rewritten for you"));
        }
        withSpare(insn, spare -> out
            .emit(onFrame(new Insn(Insn.MODE_MEMORY | Insn.CLASS_LDX | Insn.sizeCode(insn.size()), spare, insn.dst(),
                insn.offset(), 0)))
            .alu(Alu.ADD, spare, insn.src())
            .emit(onFrame(new Insn(Insn.MODE_MEMORY | Insn.CLASS_STX | Insn.sizeCode(insn.size()), insn.dst(), spare,
                insn.offset(), 0))));
    }

    private void branch(Insn insn) {
        boolean jumps = proof.canGo(pc, true);
        boolean stays = proof.canGo(pc, false);
        if (jumps && stays && !proof.copies(pc).equals(Proof.Copies.NONE)) {
            nullTest(insn);
            return;
        }
        boolean tested = jumps && stays || keepChecks && insn.usesSource();
        givesUp |= !jumps && (tested || !stays);
        Label target = jumps ? label(insn.target(pc)) : giveUp;
        if (!tested) {
            if (!stays) {
                out.jump(target);
            }
            return;
        }
        if (CodeChecks.hasJump(insn) || insn.narrow()) {
            out.emit(insn, target);
        } else {
            Label stay = out.label();
            out.emit(new Insn(insn.opcode() & 0x0f | insn.cond().negate().code(), insn.dst(), insn.src(), 0,
                insn.imm()), stay).jump(target).bind(stay);
        }
        if (!stays) {
            out.movImm(R0, 0).exit();
        }
    }

    /** Upstream learns only of the tested register that it is not null, so its copies are made again from that. */
    private void nullTest(Insn insn) {
        Label next = out.label();
        Label target = label(insn.target(pc));
        Proof.Copies copies = proof.copies(pc);
        out.jumpIfImm(Cond.EQ, insn.dst(), 0, insn.cond() == Cond.EQ ? target : next);
        BitSet.valueOf(new long[] {copies.registers()}).stream().forEach(register -> out.mov(register, insn.dst()));
        BitSet.valueOf(new long[] {copies.slots()}).stream()
            .forEach(slot -> out.store(8, R10, slot * Long.BYTES - Insn.STACK_SIZE, insn.dst()));
        if (insn.cond() != Cond.EQ) {
            out.jump(target).bind(next);
        }
    }

    /** Lends a register that the instruction does not name: a dead one, or else one that is saved meanwhile. */
    private void withSpare(Insn insn, IntConsumer user) {
        int named = 1 << insn.dst() | (insn.usesSource() || insn.form() == Insn.Form.LOAD ? 1 << insn.src() : 0);
        int dead = Integer.numberOfTrailingZeros(~(proof.live(pc) | named));
        if (dead < R10) {
            user.accept(dead);
            return;
        }
        int spare = Integer.numberOfTrailingZeros(~named);
        out.store(8, R10, slot(1), spare);
        user.accept(spare);
        out.load(8, spare, R10, slot(1));
    }

    private int slot(int number) {
        if (floor - number * Long.BYTES < -Insn.STACK_SIZE) {
            throw new RefusedException(Finding.at(object, pc, "the work-around for upstream Oko needs "
                + number * Long.BYTES + " free bytes of stack", "use fewer or smaller variables"));
        }
        return floor - number * Long.BYTES;
    }

    private Label label(int target) {
        return labels.computeIfAbsent(target, key -> out.label());
    }
}
