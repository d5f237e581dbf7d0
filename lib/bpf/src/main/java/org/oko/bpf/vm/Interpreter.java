package org.oko.bpf.vm;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;
import static org.oko.bpf.Insn.R4;
import static org.oko.bpf.Insn.R5;

import java.util.List;
import java.util.function.LongSupplier;
import org.oko.bpf.Alu;
import org.oko.bpf.BpfMap;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Helper;
import org.oko.bpf.Insn;
import org.oko.bpf.map.Bytes;
import org.oko.bpf.verify.Kind;
import org.oko.bpf.verify.Proof;

/**
 * The reference for what a program does. It checks every packet read and the way every jump goes,
 * so a wrong proof ends in an exception and not in a wrong result.
 */
public final class Interpreter extends Machine {
    private final Insn[] code;
    private final Proof proof;
    private final long[] registers = new long[Insn.REGISTERS];
    private long instructions;

    public Interpreter(BpfObject object, List<BpfMap> maps, LongSupplier clock) {
        super(object, maps, clock);
        proof = object.proof();
        code = object.code().toArray(Insn[]::new);
    }

    public long instructions() {
        return instructions;
    }

    @Override
    long execute(long packet, long length) {
        long[] r = registers;
        r[R1] = packet;
        r[R2] = length;
        r[R10] = STACK + Insn.STACK_SIZE;
        for (int pc = proof.entry();; pc++) {
            instructions++;
            Insn insn = code[pc];
            long operand = insn.usesSource() ? r[insn.src()] : insn.imm();
            long address = r[insn.base()] + insn.offset();
            switch (insn.form()) {
                case ALU -> r[insn.dst()] = compute(insn, r[insn.dst()], operand);
                case WIDE -> r[insn.dst()] = wide(insn, code[++pc]);
                case LOAD -> {
                    if (proof.operand(pc, 0).is(Kind.PACKET) && !inFrame(address, insn.size())) {
                        check(proof.guarded(pc), pc);
                        return 0;
                    }
                    r[insn.dst()] = Bytes.get(region(address), (int) address, insn.size());
                }
                case STORE -> Bytes.set(region(address), (int) address, insn.size(), operand);
                case ATOMIC -> {
                    long old = atomic(address, operand, r[R0], insn.imm(), insn.size());
                    if (insn.fetchesInto() >= 0) {
                        r[insn.fetchesInto()] = old;
                    }
                }
                case GOTO -> pc += insn.offset();
                case BRANCH -> {
                    boolean jump = insn.narrow() ? insn.cond().test((int) r[insn.dst()], (int) operand)
                        : insn.cond().test(r[insn.dst()], operand);
                    check(proof.canGo(pc, jump), pc);
                    pc += jump ? insn.offset() : 0;
                }
                case CALL -> r[R0] = call(Helper.of(insn.imm()), r);
                default -> {
                    return r[R0];
                }
            }
        }
    }

    private static void check(boolean proved, int pc) {
        if (!proved) {
            throw new IllegalStateException("instruction " + pc + " did what the verifier had ruled out");
        }
    }

    private static long compute(Insn insn, long left, long right) {
        if (insn.alu() == Alu.END) {
            return insn.swaps() ? Alu.END.apply(left, right) : left & -1L >>> Long.SIZE - right;
        }
        return insn.narrow() ? insn.alu().apply32(left, right) : insn.alu().apply(left, right);
    }

    private long call(Helper helper, long[] r) {
        return switch (helper) {
            case LOOKUP -> lookup(r[R1], r[R2]);
            case UPDATE -> update(r[R1], r[R2], r[R3]);
            case DELETE -> delete(r[R1], r[R2]);
            case ADD -> add(r[R1], r[R2]);
            case TIME -> time();
            case HASH -> hash(r[R1], r[R2]);
            case PRINTF -> printf(r[R1], r[R2], r[R3], r[R4], r[R5]);
            case SCRATCH -> scratch(r[R1]);
            case COPY -> copy(r[R1], r[R2], r[R3]);
            case SUM -> sum(r[R1], r[R2], r[R3]);
            case SIPHASH -> siphash(r[R1], r[R2], r[R3]);
            case RANDOM -> random();
            case ANSWER -> answer(r[R1], r[R2]);
            case REWRITE -> rewrite(r[R1], r[R2]);
            case REPLACE -> replace(r[R1], r[R2]);
            case METADATA -> metadata();
        };
    }
}
