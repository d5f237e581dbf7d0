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
import static org.oko.bpf.Insn.R9;

import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.BpfMap;
import org.oko.bpf.Cond;
import org.oko.bpf.Label;
import org.oko.vswitch.kernel.sys.Code;
import org.oko.vswitch.kernel.sys.MapHandle;

/**
 * Writes the update of an expiring map, which makes room by itself, so that it does so even while no agent runs. The
 * scratch block is in r6, the key in r7 and the value in r8.
 *
 * <p>Linux lets a program walk a map only from its start. That does for a small map. A large one has a queue of its
 * keys: each new entry first looks at the oldest few, frees those that have expired, and puts the others at the back.
 */
final class ExpiryCode {
    /** A map of up to this size is searched whenever it is full. */
    private static final int TINY_MAP = 64;
    /** After a search that found too little, the wait for each entry that it read. It holds searching to about 1%. */
    private static final int WAIT_NANOS = 10_000;
    /** More than one, so that the keys of entries that have gone leave the queue faster than new ones come. */
    private static final int KEYS_AN_INSERT = 2;
    private static final int KEYS_WHEN_FULL = 32;

    private final Code code;
    private final Assembler asm;
    private final Shared shared;
    private final int id;
    private final KernelHash map;
    private final Label done;
    private final Label full;

    ExpiryCode(Code code, Shared shared, int id, KernelHash map) {
        this.code = code;
        this.asm = code.asm();
        this.shared = shared;
        this.id = id;
        this.map = map;
        done = asm.label();
        full = asm.label();
    }

    /** Takes the key in r2 and the value in r3. */
    void update() {
        asm.mov(R7, R2).mov(R8, R3);
        map.keys().ifPresentOrElse(this::updateLarge, this::updateSmall);
        asm.bind(full).movImm(R0, BpfMap.FULL).bind(done);
    }

    private void updateSmall() {
        int entries = map.def().maxEntries();
        write(done);
        shared.now(code, R6);
        if (entries > TINY_MAP) {
            takeTurn(entries);
        }
        asm.movImm(R0, TINY_MAP).store(8, R6, Scratch.TEMPORARY, R0).store(8, R10, -8, R6);
        code.map(R1, map.handle());
        code.callback(R2, "search " + id, this::freeIfExpired);
        code.point(R3, R10, -8).movImm(R4, 0);
        code.helper(Code.FOR_EACH).load(8, R0, R6, Scratch.TEMPORARY);
        code.when(Cond.EQ, R0, 0, this::endWait);
        write(done);
    }

    /** Called with the map, a key, its value and the address of the scratch pointer. It stops once enough is freed. */
    private void freeIfExpired() {
        Label goOn = asm.label();
        asm.load(8, R6, R4, 0).load(8, R0, R6, Scratch.NOW).load(8, R3, R3, 0).jumpIf(Cond.GT, R3, R0, goOn);
        code.helper(Code.DELETE).load(8, R0, R6, Scratch.TEMPORARY).aluImm(Alu.SUB, R0, 1)
            .store(8, R6, Scratch.TEMPORARY, R0).jumpIfImm(Cond.NE, R0, 0, goOn);
        code.returning(1).bind(goOn);
        code.returning(0);
    }

    private void updateLarge(MapHandle keys) {
        Label inserted = asm.label();
        code.map(R1, map.handle());
        code.helper(Code.LOOKUP);
        code.when(Cond.NE, R0, 0, () -> {
            write(done);
            asm.jump(full);
        });
        shared.now(code, R6);
        visit(keys, KEYS_AN_INSERT);
        write(inserted);
        takeTurn(KEYS_WHEN_FULL);
        visit(keys, KEYS_WHEN_FULL);
        Label freed = asm.label();
        write(freed);
        asm.jump(full).bind(freed);
        endWait();
        asm.bind(inserted).mov(R2, R7);
        push(keys).movImm(R0, BpfMap.OK).jump(done);
    }

    /** Looks at the oldest keys. */
    private void visit(MapHandle keys, int count) {
        Label next = asm.label();
        Label visited = asm.label();
        Label end = asm.label();
        asm.movImm(R9, count).bind(next);
        onOldest(keys, Code.POP).jumpIfImm(Cond.NE, R0, 0, end);
        onOldest(map.handle(), Code.LOOKUP).jumpIfImm(Cond.EQ, R0, 0, visited)
            .load(8, R0, R0, 0).load(8, R1, R6, Scratch.NOW);
        Label living = asm.label();
        asm.jumpIf(Cond.GT, R0, R1, living);
        onOldest(map.handle(), Code.DELETE).jump(visited).bind(living);
        code.point(R2, R6, Scratch.result(id));
        push(keys).bind(visited).aluImm(Alu.SUB, R9, 1).jumpIfImm(Cond.NE, R9, 0, next).bind(end);
    }

    private Assembler onOldest(MapHandle target, int helper) {
        code.map(R1, target);
        code.point(R2, R6, Scratch.result(id));
        return code.helper(helper);
    }

    private Assembler push(MapHandle keys) {
        code.map(R1, keys).movImm(R3, 0);
        return code.helper(Code.PUSH);
    }

    private void write(Label ifWritten) {
        code.map(R1, map.handle()).mov(R2, R7).mov(R3, R8).movImm(R4, 0);
        code.helper(Code.UPDATE).jumpIfImm(Cond.EQ, R0, 0, ifWritten);
    }

    /** Gives up if the last search was too recent. The wait is measured both ways, since the clock can be set back. */
    private void takeTurn(int entries) {
        code.address(R3, map.nextSearch(), 0).load(8, R0, R6, Scratch.NOW).load(8, R1, R3, 0).alu(Alu.SUB, R1, R0)
            .aluImm(Alu.SUB, R1, 1).movImm(R2, (long) entries * WAIT_NANOS).jumpIf(Cond.LT, R1, R2, full)
            .alu(Alu.ADD, R2, R0).store(8, R3, 0, R2);
    }

    private void endWait() {
        code.address(R3, map.nextSearch(), 0).storeImm(8, R3, 0, 0);
    }
}
