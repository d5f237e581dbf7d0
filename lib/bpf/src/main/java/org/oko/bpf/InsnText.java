package org.oko.bpf;

/** One instruction as text. */
final class InsnText {
    private InsnText() {
    }

    static String instruction(Contents object, int pc) {
        Insn insn = object.code().get(pc);
        String prefix = insn.narrow() ? "w" : "r";
        String dst = prefix + insn.dst();
        String operand = insn.usesSource() ? prefix + insn.src() : Integer.toString(insn.imm());
        return switch (insn.form()) {
            case ALU -> switch (insn.alu()) {
                case NEG -> dst + " = -" + dst;
                case END -> "r%d = %s%d r%1$d".formatted(insn.dst(), insn.swaps() ? "be" : "le", insn.imm());
                default -> dst + " " + insn.alu().symbol() + " " + operand;
            };
            case LOAD -> dst + " = " + memory(insn);
            case STORE -> memory(insn) + " = " + operand;
            case ATOMIC -> atomic(insn);
            case WIDE -> dst + " = " + wide(object, pc);
            case GOTO -> "goto %+d".formatted(insn.offset());
            case BRANCH -> "if %s %s %s goto %+d".formatted(dst, insn.cond().symbol(), operand, insn.offset());
            case CALL -> "call " + (Helper.exists(insn.imm()) && insn.src() == 0 ? Helper.of(insn.imm()).label()
                : Integer.toString(insn.imm()));
            case EXIT -> "exit";
            case UNKNOWN -> "opcode 0x%02x".formatted(insn.opcode());
        };
    }

    private static String memory(Insn insn) {
        return "*(u%d *)(r%d %s %d)".formatted(insn.size() * Byte.SIZE, insn.base(), insn.offset() < 0 ? "-" : "+",
            Math.abs(insn.offset()));
    }

    private static String atomic(Insn insn) {
        String operation = switch (insn.imm() & ~Insn.ATOMIC_FETCH) {
            case 0x00 -> "+=";
            case 0x40 -> "|=";
            case 0x50 -> "&=";
            case 0xa0 -> "^=";
            case 0xe0 -> "exchange";
            case 0xf0 -> "compare-exchange";
            default -> "?";
        };
        String fetch = insn.fetchesInto() < 0 ? "" : "r" + insn.fetchesInto() + " = ";
        return fetch + "lock " + memory(insn) + " " + operation + " r" + insn.src();
    }

    private static String wide(Contents object, int pc) {
        Insn insn = object.code().get(pc);
        if (insn.src() == Insn.WIDE_MAP && insn.imm() >= 0 && insn.imm() < object.maps().size()) {
            return "map " + object.maps().get(insn.imm()).name();
        }
        if (insn.src() == Insn.WIDE_DATA) {
            return "rodata + " + insn.imm();
        }
        return pc + 1 < object.code().size() ? insn.wide(object.code().get(pc + 1)) + " ll" : "?";
    }
}
