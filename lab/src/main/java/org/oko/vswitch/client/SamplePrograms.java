package org.oko.vswitch.client;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;

import java.util.function.BiConsumer;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.Cond;
import org.oko.bpf.Helper;
import org.oko.bpf.Label;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.bpf.Target;
import org.oko.bpf.Verifier;

/** Small programs about the source address of an untagged IPv4 frame, for trying a switch out. */
public final class SamplePrograms {
    private static final int SOURCE = 26;
    private static final int TTL = 22;
    private static final int HEADERS = 34;
    private static final int KEY = -8;

    private SamplePrograms() {
    }

    /** Returns the packet's TTL, so that only a TTL of 1 matches. */
    public static byte[] returnsTtl(Target target) {
        return build(target, (code, miss) -> code.load(1, R0, R1, TTL).exit());
    }

    /** Matches the sources that are keys of its hash, and counts their packets in the 64-bit value. */
    public static byte[] countsListedSources(Target target, int capacity) {
        return build(target, (code, miss) ->
            call(code, Helper.LOOKUP, new MapDef("sources", MapType.HASH, 4, 8, capacity, 0))
                .jumpIfImm(Cond.EQ, R0, 0, miss).movImm(R1, 1).atomicAdd(8, R0, 0, R1).movImm(R0, 1).exit());
    }

    /** Matches the sources that are keys of its expiring hash, whose value is the deadline. */
    public static byte[] matchesUntilDeadline() {
        return build(Target.EXTENDED, (code, miss) ->
            call(code, Helper.LOOKUP, new MapDef("sources", MapType.EXPIRING_HASH, 4, 8, 16, 0))
                .jumpIfImm(Cond.EQ, R0, 0, miss).movImm(R0, 1).exit());
    }

    /** Matches everything, and adds each source to its queue. */
    public static byte[] queuesSources(int capacity) {
        return build(Target.EXTENDED, (code, miss) ->
            call(code, Helper.ADD, new MapDef("seen", MapType.QUEUE, 0, 4, capacity, 0)).movImm(R0, 1).exit());
    }

    /** Matches the sources that its prefix map holds. Each version is another object. */
    public static byte[] matchesPrefixes(int version, int capacity) {
        int address = KEY - Long.BYTES;
        return build(Target.EXTENDED, (code, miss) -> code.movImm(R0, version).storeImm(8, R10, address, 0)
            .storeImm(4, R10, KEY, 0xffff0000).load(4, R3, R1, SOURCE).store(4, R10, KEY + Integer.BYTES, R3)
            .mov(R2, R10).aluImm(Alu.ADD, R2, address).loadMap(R1, MapDef.ofPrefixes("sources", capacity))
            .call(Helper.LOOKUP).jumpIfImm(Cond.EQ, R0, 0, miss).movImm(R0, 1).exit());
    }

    /** Uses a lookup's result unchecked, which every verifier refuses. */
    public static byte[] unsafe() {
        Assembler code = new Assembler().storeImm(4, R10, KEY, 0).mov(R2, R10).aluImm(Alu.ADD, R2, KEY)
            .loadMap(R1, new MapDef("any", MapType.HASH, 4, 8, 1, 0)).call(Helper.LOOKUP).load(8, R0, R0, 0).exit();
        return code.build().elf();
    }

    private static Assembler call(Assembler code, Helper helper, MapDef map) {
        return code.load(4, R3, R1, SOURCE).store(4, R10, KEY, R3).mov(R2, R10).aluImm(Alu.ADD, R2, KEY)
            .loadMap(R1, map).call(helper);
    }

    private static byte[] build(Target target, BiConsumer<Assembler, Label> body) {
        Assembler code = new Assembler();
        Label miss = code.label();
        body.accept(code.jumpIfImm(Cond.LT, R2, HEADERS, miss), miss);
        code.bind(miss);
        return Verifier.prepare(code.movImm(R0, 0).exit().build(), target).elf();
    }
}
