package org.oko.bpf.vm;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Insn;
import org.oko.bpf.verify.Proof;

/** Writes the method for one stretch of a program: its ways in and out, and its jumps. */
final class PartWriter implements Opcodes {
    /** The most bytecode that one instruction makes, and that one way into or out of a part makes. */
    private static final int INSTRUCTION_BYTES = 20;
    private static final int ACCESS_BYTES = 48;
    private static final int PASSAGE_BYTES = 14;

    private final MethodVisitor method;
    private final List<Insn> code;
    private final Proof proof;
    private final OperationWriter operations;
    private final int start;
    private final int end;
    private final Map<Integer, Label> labels = new TreeMap<>();
    private final Label leave = new Label();

    PartWriter(MethodVisitor method, BpfObject object, BitSet spills, int start, int end) {
        this.method = method;
        this.code = object.code();
        this.proof = object.proof();
        this.operations = new OperationWriter(method, object, spills);
        this.start = start;
        this.end = end;
    }

    /** The first instruction of each part, and then the end of the program. */
    static List<Integer> cut(BpfObject object) {
        Proof proof = object.proof();
        List<Integer> starts = new ArrayList<>(List.of(proof.entry()));
        int bytes = 0;
        for (int pc = proof.entry(); pc < object.code().size(); pc++) {
            if (proof.reached(pc)) {
                if (bytes > Compiler.PART_BYTES) {
                    starts.add(pc);
                    bytes = 0;
                }
                bytes += (proof.isTarget(pc) ? PASSAGE_BYTES : 0) + switch (object.code().get(pc).form()) {
                    case LOAD, STORE, ATOMIC -> proof.guarded(pc) ? ACCESS_BYTES : ACCESS_BYTES / 2;
                    case BRANCH, GOTO -> INSTRUCTION_BYTES + PASSAGE_BYTES;
                    case ALU -> object.code().get(pc).narrow() ? INSTRUCTION_BYTES : INSTRUCTION_BYTES / 2;
                    default -> INSTRUCTION_BYTES;
                };
            }
        }
        starts.add(object.code().size());
        return starts;
    }

    void write() {
        enter();
        for (int pc = start; pc < end; pc++) {
            if (proof.reached(pc)) {
                method.visitLabel(label(pc));
                instruction(pc, code.get(pc));
            }
        }
        int live = 0;
        for (Map.Entry<Integer, Label> exit : labels.entrySet()) {
            if (!inside(exit.getKey())) {
                method.visitLabel(exit.getValue());
                method.visitLdcInsn(exit.getKey());
                method.visitJumpInsn(GOTO, leave);
                live |= proof.live(exit.getKey());
            }
        }
        method.visitLabel(leave);
        operations.save(live);
        method.visitInsn(IRETURN);
        method.visitMaxs(0, 0);
    }

    private void enter() {
        Set<Integer> entries = new TreeSet<>(Set.of(start));
        for (int pc = 0; pc < code.size(); pc++) {
            Insn insn = code.get(pc);
            if (!inside(pc) && proof.reached(pc) && insn.jumps() && inside(insn.target(pc))
                    && proof.reached(insn.target(pc))) {
                entries.add(insn.target(pc));
            }
        }
        operations.restore(entries.stream().mapToInt(proof::live).reduce(0, (one, other) -> one | other));
        entries.remove(start);
        if (!entries.isEmpty()) {
            method.visitVarInsn(ILOAD, 1);
            method.visitLookupSwitchInsn(label(start), entries.stream().mapToInt(Integer::intValue).toArray(),
                entries.stream().map(this::label).toArray(Label[]::new));
        }
    }

    private void instruction(int pc, Insn insn) {
        boolean goesOn = insn.fallsThrough();
        switch (insn.form()) {
            case GOTO -> jump(insn.target(pc));
            case BRANCH -> {
                goesOn = proof.canGo(pc, false);
                if (goesOn && proof.canGo(pc, true)) {
                    operations.branch(insn, label(insn.target(pc)));
                } else if (!goesOn) {
                    jump(insn.target(pc));
                }
            }
            case EXIT -> operations.exit();
            default -> operations.write(pc, insn);
        }
        if (goesOn && !inside(pc + insn.slots())) {
            jump(pc + insn.slots());
        }
    }

    /** On a path that the verifier has found contradictory, a jump may lead to code that no run reaches. */
    private void jump(int target) {
        if (proof.reached(target)) {
            method.visitJumpInsn(GOTO, label(target));
        } else {
            operations.exit();
        }
    }

    private boolean inside(int pc) {
        return pc >= start && pc < end;
    }

    private Label label(int pc) {
        return labels.computeIfAbsent(pc, key -> new Label());
    }
}
