package org.oko.dapper.core.offline;

import java.util.HexFormat;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Helper;
import org.oko.bpf.Insn;
import org.oko.bpf.MapDef;
import org.oko.bpf.Program;
import org.oko.bpf.verify.Proof;

/**
 * A verified program as C for {@code runner.c}, a statement for each instruction. It takes what Dapper uses: arrays,
 * expiring hashes, queues and the clock. Anything else is an {@link IllegalArgumentException}.
 */
final class Translation {
    private final BpfObject object;
    private final Proof proof;

    private Translation(BpfObject object) {
        this.object = object;
        proof = object.proof();
    }

    static String of(BpfObject object) {
        return new Translation(object).source();
    }

    private String source() {
        StringJoiner body = new StringJoiner("\n");
        for (int pc = proof.entry(); pc < object.code().size(); pc += object.code().get(pc).slots()) {
            // On a path that the verifier has found contradictory, a jump may lead to code that no run reaches.
            body.add("i" + pc + ": " + (proof.reached(pc) ? statement(pc, object.code().get(pc)) : "return 0;"));
        }
        return String.join("\n", "#define OBJECT_CHECKSUM " + NativeRunner.checksumOf(object),
            "#define MAX_FRAME " + Program.MAX_LENGTH,
            object.maps().stream().map(Translation::shape)
                .collect(Collectors.joining(", ", "static const struct shape shapes[] = { ", " };")),
            "static const u8 data[] = \"" + HexFormat.of().withPrefix("\\x").formatHex(object.data().bytes()) + "\";",
            "static u64 execute(struct machine *machine, const u64 frame, const u64 length) {",
            "u8 stack[" + Insn.STACK_SIZE + "] __attribute__((aligned(16)));",
            "u64 r0 = 0, r1 = frame, r2 = length, r3 = 0, r4 = 0, r5 = 0, r6 = 0, r7 = 0, r8 = 0, r9 = 0;",
            "const u64 r10 = (u64)stack + sizeof stack;", body.toString(), "}\n");
    }

    private static String shape(MapDef map) {
        return "{ " + map.type() + ", " + map.keySize() + ", " + map.valueSize() + ", " + map.maxEntries() + " }";
    }

    private String statement(int pc, Insn insn) {
        String target = "r" + insn.dst();
        String operand = insn.usesSource() ? "r" + insn.src() : "(u64)" + insn.imm() + "ll";
        return switch (insn.form()) {
            case ALU -> target + " = " + arithmetic(insn, target, operand) + ";";
            case WIDE -> target + " = " + wide(insn, object.code().get(pc + 1)) + ";";
            case LOAD -> (proof.guarded(pc) ? "if (length < " + insn.size() + " || " + address(insn)
                + " - frame > length - " + insn.size() + ") return 0; " : "") + target + " = " + memory(insn) + ";";
            case STORE -> memory(insn) + " = " + operand + ";";
            case ATOMIC -> {
                require(insn.imm() == 0, pc);
                yield memory(insn) + " += " + operand + ";";
            }
            case GOTO -> "goto i" + insn.target(pc) + ";";
            case BRANCH -> "if (" + condition(insn, target, operand) + ") goto i" + insn.target(pc) + ";";
            case CALL -> "r0 = " + call(pc, Helper.of(insn.imm())) + ";";
            default -> "return r0;";
        };
    }

    private static String arithmetic(Insn insn, String target, String operand) {
        int bits = insn.narrow() ? Integer.SIZE : Long.SIZE;
        String left = "(u" + bits + ")" + target;
        String right = "(u" + bits + ")" + operand;
        String shift = "(" + operand + " & " + (bits - 1) + ")";
        return switch (insn.alu()) {
            case END -> insn.swaps() ? "__builtin_bswap" + insn.imm() + "(" + target + ")"
                : "(u" + insn.imm() + ")" + target;
            case MOV -> right;
            case NEG -> "-" + left;
            case DIV -> right + " ? " + left + " / " + right + " : 0";
            case MOD -> right + " ? " + left + " % " + right + " : " + left;
            case LSH -> left + " << " + shift;
            case RSH -> left + " >> " + shift;
            case ARSH -> "(u" + bits + ")((int" + bits + "_t)" + target + " >> " + shift + ")";
            default -> left + " " + insn.alu().symbol().charAt(0) + " " + right;
        };
    }

    private static String condition(Insn insn, String target, String operand) {
        String type = (insn.cond().signed() ? "(int" : "(uint") + (insn.narrow() ? Integer.SIZE : Long.SIZE) + "_t)";
        return type + target + " " + insn.cond().symbol().replace("s", "") + " " + type + operand;
    }

    /** A map's value is never used, since each call names its map. */
    private static String wide(Insn insn, Insn second) {
        return insn.src() == Insn.WIDE_DATA ? "(u64)data + " + insn.imm()
            : insn.src() == Insn.WIDE_MAP ? "1" : Long.toUnsignedString(insn.wide(second)) + "ull";
    }

    private static String address(Insn insn) {
        return "(r" + insn.base() + " + " + insn.offset() + "ll)";
    }

    private static String memory(Insn insn) {
        return "*(u" + Byte.SIZE * insn.size() + " *)" + address(insn);
    }

    private String call(int pc, Helper helper) {
        if (helper == Helper.TIME || helper == Helper.METADATA) {
            return helper == Helper.TIME ? "machine->now" : "0";
        }
        int map = proof.operand(pc, 0).map();
        require(map >= 0 && switch (object.maps().get(map).type()) {
            case QUEUE -> helper == Helper.ADD;
            case ARRAY -> helper == Helper.LOOKUP || helper == Helper.UPDATE;
            default -> helper == Helper.LOOKUP || helper == Helper.UPDATE || helper == Helper.DELETE;
        }, pc);
        return helper.label() + "(machine, &machine->maps[" + map + "], shapes[" + map + "], r2"
            + (helper == Helper.UPDATE ? ", r3)" : ")");
    }

    private static void require(boolean known, int pc) {
        if (!known) {
            throw new IllegalArgumentException("runner.c has nothing for instruction " + pc);
        }
    }
}
