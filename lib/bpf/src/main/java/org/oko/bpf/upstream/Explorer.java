package org.oko.bpf.upstream;

import static org.oko.bpf.Insn.R0;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.oko.bpf.Alu;
import org.oko.bpf.Helper;
import org.oko.bpf.Insn;
import org.oko.bpf.upstream.Image.Definition;

/** Walks every path in the order that upstream's verifier does, and so meets the same first fault. */
final class Explorer {
    /** Past this many paths upstream has taken 2 GB, and we stop following it. */
    static final int MAX_PATHS = 131_072;

    private static final long MAX_STEPS = 50_000_000;
    private static final Definition NOT_A_MAP = new Definition("", 0, 0xffff_ffffL, 0, 0, 0);

    private final Image image;
    private final List<Insn> code;

    Explorer(Image image) {
        this.image = image;
        this.code = image.code();
    }

    /** The number of paths, or more than the limit if the walk was given up there. */
    int explore(int limit) {
        Deque<Walk> pending = new ArrayDeque<>();
        Walk walk = new Walk();
        int paths = 1;
        for (long steps = 0; paths <= limit && steps < MAX_STEPS; steps++) {
            Insn insn = code.get(walk.pc);
            switch (insn.form()) {
                case EXIT -> {
                    walk.read(R0);
                    if (pending.isEmpty()) {
                        return paths;
                    }
                    walk = pending.pop();
                    continue;
                }
                case GOTO -> walk.pc += insn.offset();
                case BRANCH -> {
                    pending.push(Comparisons.fork(walk, insn));
                    paths++;
                }
                case CALL -> Accesses.call(walk, Helper.of(insn.imm()));
                case STORE -> Accesses.store(walk, insn);
                case WIDE -> walk.registers[insn.dst()] = wide(walk.pc, insn);
                case ALU -> compute(walk, insn);
                default -> Accesses.load(walk, insn);
            }
            walk.pc += insn.slots();
        }
        return limit + 1;
    }

    /** Every 64-bit immediate is taken for a map. */
    private Belief wide(int pc, Insn insn) {
        Definition map = image.mapAt(pc);
        boolean isNull = !image.isAddress(pc) && insn.wide(code.get(pc + 1)) == 0;
        return new Belief(Belief.MAP, map != null || isNull ? map : NOT_A_MAP, 0, 0);
    }

    private static void compute(Walk walk, Insn insn) {
        Alu op = insn.alu();
        Belief[] registers = walk.registers;
        if (op == Alu.MOV) {
            registers[insn.dst()] = !insn.usesSource() ? new Belief(Belief.IMMEDIATE, null, insn.imm(), insn.imm())
                : insn.narrow() ? Belief.ANY_NUMBER : registers[insn.src()];
            return;
        }
        if (op == Alu.END || op == Alu.NEG) {
            return;
        }
        Belief operand = new Belief(Belief.IMMEDIATE, null, insn.imm(), insn.imm());
        if (insn.usesSource()) {
            registers[insn.src()] = registers[insn.src()].settled();
            operand = registers[insn.src()];
        }
        Belief old = registers[insn.dst()];
        boolean moves = (op == Alu.ADD || op == Alu.SUB) && !insn.narrow() && (old.type() == Belief.PACKET
            || !insn.usesSource() && (old.type() == Belief.STACK || old.type() == Belief.VALUE));
        if (!moves && (old.isPointer() || operand.isPointer())) {
            throw Rejection.at(walk.pc, "forbidden pointer arithmetic", "use constant indexes into variables and "
                + "values; compiling for the upstream target cures 64-bit constants and `number + pointer`");
        }
        registers[insn.dst()] = bounds(op, old, operand.isPointer() ? Belief.ANY_NUMBER : operand).settled();
    }

    private static Belief bounds(Alu op, Belief left, Belief right) {
        boolean noMin = left.min() == Belief.LOWEST || right.min() <= Belief.LOWEST;
        boolean noMax = left.max() == Belief.HIGHEST || !Belief.above(Belief.HIGHEST, right.max());
        return switch (op) {
            case ADD, SUB, MUL -> left.between(noMin ? Belief.LOWEST : op.apply(left.min(), right.min()),
                noMax ? Belief.HIGHEST : op.apply(left.max(), right.max()));
            case AND -> left.between(right.min() < 0 ? Belief.LOWEST : 0, right.max());
            default -> left.between(Belief.LOWEST, Belief.HIGHEST);
        };
    }
}
