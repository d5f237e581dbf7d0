package org.oko.bpf;

/** Arithmetic operations, in the order of their codes. */
public enum Alu {
    ADD("+="), SUB("-="), MUL("*="), DIV("/="), OR("|="), AND("&="), LSH("<<="), RSH(">>="), NEG("= -"), MOD("%="),
    XOR("^="), MOV("="), ARSH("s>>="), END("= swap");

    private final String symbol;

    Alu(String symbol) {
        this.symbol = symbol;
    }

    public int code() {
        return ordinal() << 4;
    }

    public String symbol() {
        return symbol;
    }

    /** The 64-bit result. Division by zero gives zero, and its remainder is the dividend. */
    public long apply(long left, long right) {
        return switch (this) {
            case ADD -> left + right;
            case SUB -> left - right;
            case MUL -> left * right;
            case DIV -> right == 0 ? 0 : Long.divideUnsigned(left, right);
            case OR -> left | right;
            case AND -> left & right;
            case LSH -> left << right;
            case RSH -> left >>> right;
            case NEG -> -left;
            case MOD -> right == 0 ? left : Long.remainderUnsigned(left, right);
            case XOR -> left ^ right;
            case MOV -> right;
            case ARSH -> left >> right;
            case END -> Long.reverseBytes(left) >>> Long.SIZE - right;
        };
    }

    /** The 32-bit result, extended with zeros. */
    public long apply32(long left, long right) {
        long low = 0xffff_ffffL;
        return low & switch (this) {
            case LSH, RSH -> apply(left & low, right & 31);
            case ARSH -> apply((int) left, right & 31);
            default -> apply(left & low, right & low);
        };
    }
}
