package org.oko.vswitch.kernel;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;
import static org.oko.bpf.Insn.R4;
import static org.oko.bpf.Insn.R6;
import static org.oko.bpf.Insn.R7;
import static org.oko.bpf.Insn.R8;

import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.BpfMap;
import org.oko.bpf.Cond;
import org.oko.bpf.Helper;
import org.oko.bpf.Label;
import org.oko.bpf.MapType;
import org.oko.pipeline.Field;
import org.oko.vswitch.kernel.sys.Code;

/** Writes Oko's helpers on top of Linux's. Arguments come in r2 and r3, and r1 is free for the scratch block. */
final class HelperCode {
    static final int PRINTED_ARGUMENTS = 4;

    private final Code code;
    private final Assembler asm;
    private final Shared shared;
    /** The stack offset of the pointer to the scratch block. */
    private final int scratch;

    HelperCode(Code code, Shared shared, int scratch) {
        this.code = code;
        this.asm = code.asm();
        this.shared = shared;
        this.scratch = scratch;
    }

    void time() {
        asm.load(8, R1, R10, scratch).load(8, R0, R1, Scratch.NOW);
        code.when(Cond.EQ, R0, 0, () -> code.call("time", () -> {
            asm.mov(R6, R1);
            shared.now(code, R6);
            asm.exit();
        }));
    }

    void hash(int length) {
        code.call("hash " + length, () -> {
            HashCode.hash(asm, length);
            asm.mov(R0, R4).exit();
        });
    }

    /** Sends the arguments and the first {@code room} bytes of the format to the agent, which does the rest. */
    void print(int room) {
        int record = Scratch.PRINTED;
        int format = (1 + PRINTED_ARGUMENTS) * Long.BYTES;
        asm.load(8, R0, R10, scratch).storeImm(4, R0, record, Scratch.PRINT);
        for (int i = 1; i <= PRINTED_ARGUMENTS; i++) {
            asm.store(8, R0, record + i * Long.BYTES, R1 + i);
        }
        for (int i = 0; i < room; i++) {
            asm.load(1, R2, R1, i).store(1, R0, record + format + i, R2);
        }
        asm.mov(R1, R0).movImm(R3, format + room);
        code.point(R2, R0, record);
        code.call("print", () -> {
            asm.mov(R6, R1);
            shared.report(code);
            code.returning(0);
        });
    }

    /** These keep their arguments where the program has put them. */
    void forAnswers(Helper helper) {
        switch (helper) {
            case COPY -> {
                asm.load(8, R4, R10, scratch);
                code.call("copy_to_scratch");
            }
            case SUM -> code.call("sum_scratch");
            case RANDOM -> code.helper(Code.RANDOM).alu32(Alu.MOV, R0, R0);
            case METADATA -> asm.load(8, R0, R10, scratch).load(8, R0, R0, Scratch.key(Field.METADATA.word()));
            default -> {
                asm.load(8, R3, R10, scratch).movImm(R4, helper == Helper.REPLACE ? 1 : 0);
                code.call(helper == Helper.ANSWER ? "ask_answer" : "ask_edit");
            }
        }
    }

    void onMap(Helper helper, int id, KernelMap map) {
        String name = helper.label() + " " + id;
        switch (map) {
            case KernelArray array -> onArray(helper, array);
            case KernelHash hash when helper != Helper.ADD -> onHash(helper, id, hash);
            case KernelQueue queue when helper == Helper.ADD -> {
                code.map(R1, queue.handle()).movImm(R3, 0);
                code.helper(Code.PUSH);
                failAs(BpfMap.FULL);
            }
            case KernelSketch sketch when helper == Helper.ADD -> code.call(name, () -> HashCode.add(code, sketch));
            case KernelSketch sketch when helper == Helper.LOOKUP -> {
                asm.load(8, R1, R10, scratch).aluImm(Alu.ADD, R1, Scratch.result(id));
                code.call(name, () -> HashCode.estimate(code, sketch));
            }
            case KernelPrefixes prefixes when helper == Helper.LOOKUP -> {
                asm.load(8, R1, R10, scratch);
                code.call(name, () -> new PrefixCode(code, shared).lookup(id, prefixes));
            }
            default -> asm.movImm(R0, helper == Helper.LOOKUP ? 0 : BpfMap.UNSUPPORTED);
        }
    }

    /** The kernel's arrays have 32-bit keys, which are the first half of ours. */
    private void onArray(Helper helper, KernelArray array) {
        if (helper != Helper.LOOKUP && helper != Helper.UPDATE) {
            asm.movImm(R0, BpfMap.UNSUPPORTED);
            return;
        }
        asm.load(4, R1, R2, Integer.BYTES).movImm(R0, helper == Helper.LOOKUP ? 0 : BpfMap.OUT_OF_RANGE);
        code.when(Cond.EQ, R1, 0, () -> {
            if (helper == Helper.LOOKUP) {
                plain(Code.LOOKUP, array);
            } else {
                update(array);
                failAs(BpfMap.OUT_OF_RANGE);
            }
        });
    }

    private void onHash(Helper helper, int id, KernelHash map) {
        if (map.def().type() == MapType.EXPIRING_HASH) {
            asm.load(8, R1, R10, scratch);
            code.call(helper.label() + " " + id, () -> {
                asm.mov(R6, R1);
                switch (helper) {
                    case LOOKUP -> findLiving(map);
                    case DELETE -> deleteLiving(map);
                    default -> new ExpiryCode(code, shared, id, map).update();
                }
                asm.exit();
            });
        } else if (helper == Helper.UPDATE) {
            update(map);
            failAs(BpfMap.FULL);
        } else if (helper == Helper.DELETE) {
            plain(Code.DELETE, map);
            failAs(BpfMap.ABSENT);
        } else {
            plain(Code.LOOKUP, map);
        }
    }

    private void findLiving(KernelHash map) {
        plain(Code.LOOKUP, map);
        code.when(Cond.NE, R0, 0, () -> {
            Label living = asm.label();
            asm.mov(R7, R0);
            shared.now(code, R6);
            asm.load(8, R1, R7, 0).jumpIf(Cond.GT, R1, R0, living).movImm(R7, 0).bind(living).mov(R0, R7);
        });
    }

    private void deleteLiving(KernelHash map) {
        asm.mov(R8, R2);
        findLiving(map);
        asm.movImm(R7, BpfMap.OK);
        code.when(Cond.EQ, R0, 0, () -> asm.movImm(R7, BpfMap.ABSENT));
        asm.mov(R2, R8);
        plain(Code.DELETE, map);
        asm.mov(R0, R7);
    }

    private void update(KernelMap map) {
        asm.movImm(R4, 0);
        plain(Code.UPDATE, map);
    }

    private void plain(int helper, KernelMap map) {
        code.map(R1, map.handle());
        code.helper(helper);
    }

    /** Turns any of Linux's negative error numbers into ours, without a branch. */
    private void failAs(int error) {
        asm.aluImm(Alu.LSH, R0, 32).aluImm(Alu.ARSH, R0, 63).aluImm(Alu.AND, R0, error);
    }
}
