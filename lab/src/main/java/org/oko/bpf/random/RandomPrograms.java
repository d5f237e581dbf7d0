package org.oko.bpf.random;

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

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Cond;
import org.oko.bpf.Helper;
import org.oko.bpf.Insn;
import org.oko.bpf.Label;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;

/** Seeded programs that are plausible enough for many to verify, and careless enough for many not to. */
public final class RandomPrograms {
    private static final int[] NUMBERS = {R0, R2, R3, R4, R8, R9};
    private static final long[] EDGES = {0, 1, 2, 3, 4, 7, 8, 14, 15, 20, 31, 32, 60, 63, 64, 255, 0xffff, -1, -2, -8,
        Integer.MAX_VALUE, Integer.MIN_VALUE, 0xffff_ffffL, 1L << 32, Long.MIN_VALUE, Long.MAX_VALUE};

    private final Random random;
    private final Assembler code = new Assembler();
    private final Label done = code.label();
    private final List<MapDef> maps;
    /** How often a check is left out or made wrong: one time in this many. */
    private final int care;

    private RandomPrograms(Random random, List<MapDef> maps, int care) {
        this.random = random;
        this.maps = maps;
        this.care = care;
    }

    /** The packet is in r6 and its length in r7. The result mixes all registers. */
    public static BpfObject generate(Random random, List<MapDef> maps, int statements, int care) {
        RandomPrograms generator = new RandomPrograms(random, maps, care);
        Assembler code = generator.code;
        if (random.nextInt(8) == 0) {
            code.guardedReads();
        }
        code.mov(R6, R1).mov(R7, R2);
        for (int offset = -32; offset < 0; offset += 8) {
            code.storeImm(8, R10, offset, random.nextInt(3));
        }
        IntStream.of(NUMBERS).forEach(register -> code.movImm(register, generator.edge()));
        generator.block(statements, 0);
        IntStream.of(NUMBERS).skip(1).forEach(register -> code.aluImm(Alu.MUL, R0, 31).alu(Alu.ADD, R0, register));
        return code.exit().bind(generator.done).movImm(R0, 0).exit().build();
    }

    public static List<MapDef> everyMapType() {
        return List.of(new MapDef("array", MapType.ARRAY, 8, 16, 3, 0), new MapDef("hash", MapType.HASH, 4, 16, 3, 0),
            new MapDef("bloom", MapType.BLOOM_FILTER, 16, 16, 8, 3),
            new MapDef("sketch", MapType.COUNT_MIN, 16, 16, 5, 3),
            new MapDef("expiring", MapType.EXPIRING_HASH, 2, 16, 3, 0),
            new MapDef("queue", MapType.QUEUE, 0, 16, 4, 0), MapDef.ofPrefixes("prefixes", 64));
    }

    /** Mostly small bytes, so that offsets read from the frame often stay in it. */
    public static byte[] frame(Random random) {
        byte[] frame = new byte[random.nextInt(90)];
        for (int i = 0; i < frame.length; i++) {
            frame[i] = (byte) random.nextInt(random.nextBoolean() ? 8 : 256);
        }
        return frame;
    }

    private void block(int statements, int depth) {
        for (int i = 0; i < statements; i++) {
            switch (random.nextInt(depth < 2 ? 14 : 11)) {
                case 0, 1, 2 -> arithmetic();
                case 3 -> code.aluImm(Alu.AND, number(), random.nextInt(64));
                case 4, 5 -> packetRead(depth);
                case 6 -> stackAccess();
                case 7 -> code.mov(number(), random.nextBoolean() ? R7 : number());
                case 8, 9, 10 -> call();
                case 11, 12 -> choice(depth);
                default -> loop(depth);
            }
        }
    }

    private void arithmetic() {
        Alu op = pick(Alu.values());
        int kind = random.nextInt(3) == 0 ? Insn.CLASS_ALU32 : Insn.CLASS_ALU64;
        int source = random.nextBoolean() ? Insn.FROM_REGISTER : 0;
        if (op == Alu.END) {
            code.emit(new Insn(op.code() | source | Insn.CLASS_ALU32, number(), 0, 0, 16 << random.nextInt(3)));
        } else if (source != 0 && op != Alu.NEG) {
            code.emit(new Insn(op.code() | source | kind, number(), number(), 0, 0));
        } else {
            code.emit(new Insn(op.code() | kind, number(), 0, 0, switch (op) {
                case LSH, RSH, ARSH -> random.nextInt(kind == Insn.CLASS_ALU32 ? 32 : 64);
                case DIV, MOD -> (int) edge() | 1;
                case NEG -> 0;
                default -> (int) edge();
            }));
        }
    }

    private void packetRead(int depth) {
        int size = 1 << random.nextInt(4);
        int offset = random.nextInt(12);
        int index = number();
        if (!careless()) {
            code.aluImm(Alu.AND, index, 63);
        }
        code.mov(R1, index).aluImm(Alu.ADD, R1, offset + size - (careless() ? 1 : 0)).jumpIf(Cond.GT, R1, R7, done);
        if (careless()) {
            block(1, depth + 1);
        }
        if (random.nextBoolean()) {
            code.mov(R1, R6).alu(Alu.ADD, R1, index);
        } else {
            code.mov(R1, index).alu(Alu.ADD, R1, R6);
        }
        code.load(size, number(), R1, offset);
    }

    private void stackAccess() {
        int size = 1 << random.nextInt(4);
        int offset = -size * (1 + random.nextInt((careless() ? 40 : 24) / size));
        if (random.nextBoolean()) {
            code.store(size, R10, offset, number());
        } else {
            code.load(size, number(), R10, offset);
        }
    }

    private void choice(int depth) {
        Label otherwise = code.label();
        Label after = code.label();
        int kind = random.nextInt(6) == 0 ? Insn.CLASS_JMP32 : Insn.CLASS_JMP;
        int opcode = pick(Cond.values()).code() | kind;
        code.emit(random.nextBoolean() ? new Insn(opcode, number(), 0, 0, (int) edge())
            : new Insn(opcode | Insn.FROM_REGISTER, number(), random.nextInt(4) == 0 ? R7 : number(), 0, 0), otherwise);
        block(random.nextInt(4), depth + 1);
        code.jump(after).bind(otherwise);
        block(random.nextInt(3), depth + 1);
        code.bind(after);
    }

    private void loop(int depth) {
        if (depth > 0) {
            arithmetic();
            return;
        }
        Label again = code.label();
        code.storeImm(8, R10, -32, 1 + random.nextInt(4)).bind(again);
        block(1 + random.nextInt(3), depth + 1);
        code.load(8, R1, R10, -32).aluImm(Alu.SUB, R1, 1).store(8, R10, -32, R1).jumpIfImm(Cond.SGT, R1, 0, again);
    }

    private void call() {
        MapDef map = maps.get(random.nextInt(maps.size()));
        Helper filling = map.type().isSketch() || map.type() == MapType.QUEUE ? Helper.ADD : Helper.UPDATE;
        Helper helper = random.nextBoolean() ? pick(new Helper[] {filling, filling, Helper.LOOKUP})
            : Helper.of(1 + random.nextInt(6));
        if (map.type() == MapType.PREFIX && !careless()) {
            helper = Helper.LOOKUP;
        }
        if (helper == Helper.HASH) {
            code.mov(R1, R10).aluImm(Alu.ADD, R1, -32).movImm(R2, 1 + random.nextInt(32));
        } else if (helper != Helper.TIME) {
            code.loadMap(R1, map).mov(R2, R10)
                .aluImm(Alu.ADD, R2, -16 - 8 * random.nextInt(2)).mov(R3, R10).aluImm(Alu.ADD, R3, -16);
        }
        code.call(helper);
        if (helper == Helper.LOOKUP) {
            useValue(map);
        }
        code.movImm(R2, edge()).mov(R3, R8).mov(R4, R0);
    }

    private void useValue(MapDef map) {
        Label absent = code.label();
        code.mov(R1, R0);
        if (!careless()) {
            code.jumpIfImm(Cond.EQ, R0, 0, absent);
        }
        if (map.type() == MapType.PREFIX) {
            code.load(4, R9, R1, careless() ? 4 : 0).bind(absent).movImm(R0, 5);
            return;
        }
        switch (random.nextInt(3)) {
            case 0 -> code.atomicAdd(8, R1, 8, R9);
            case 1 -> code.store(4, R1, 8, R8);
            default -> code.aluImm(Alu.AND, R8, careless() ? 15 : 7).alu(Alu.ADD, R1, R8);
        }
        code.load(2, R9, R1, 7).bind(absent).movImm(R0, 5);
    }

    private boolean careless() {
        return care > 0 && random.nextInt(care) == 0;
    }

    private int number() {
        return NUMBERS[random.nextInt(NUMBERS.length)];
    }

    private long edge() {
        return EDGES[random.nextInt(EDGES.length)];
    }

    private <T> T pick(T[] values) {
        return values[random.nextInt(values.length)];
    }
}
