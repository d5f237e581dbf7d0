package org.oko.bpf;

import java.util.Arrays;

/**
 * One 8-byte instruction slot, as in RFC 9669. A 64-bit immediate takes two slots; in its first, {@code src} says
 * whether it is a number, a map id or an offset into the object's read-only data.
 */
public record Insn(int opcode, int dst, int src, int offset, int imm) {
    public static final int BYTES = 8;
    public static final int STACK_SIZE = 512;
    public static final int REGISTERS = 11;

    public static final int R0 = 0;
    public static final int R1 = 1;
    public static final int R2 = 2;
    public static final int R3 = 3;
    public static final int R4 = 4;
    public static final int R5 = 5;
    public static final int R6 = 6;
    public static final int R7 = 7;
    public static final int R8 = 8;
    public static final int R9 = 9;
    public static final int R10 = 10;

    public static final int CLASS_LDX = 1;
    public static final int CLASS_ST = 2;
    public static final int CLASS_STX = 3;
    public static final int CLASS_ALU32 = 4;
    public static final int CLASS_JMP = 5;
    public static final int CLASS_JMP32 = 6;
    public static final int CLASS_ALU64 = 7;
    public static final int FROM_REGISTER = 0x08;
    public static final int MODE_MEMORY = 0x60;
    public static final int MODE_ATOMIC = 0xc0;

    public static final int GOTO = 0x05;
    public static final int CALL = 0x85;
    public static final int EXIT = 0x95;
    public static final int WIDE = 0x18;
    public static final int WIDE_MAP = 1;
    public static final int WIDE_DATA = 2;

    public static final int ATOMIC_FETCH = 0x01;
    public static final int ATOMIC_EXCHANGE = 0xe1;
    public static final int ATOMIC_COMPARE_EXCHANGE = 0xf1;

    /** The shapes of instruction. */
    public enum Form { ALU, LOAD, STORE, ATOMIC, WIDE, GOTO, BRANCH, CALL, EXIT, UNKNOWN }

    private static final Alu[] OPERATIONS = Alu.values();
    private static final Cond[] CONDITIONS = new Cond[16];
    private static final Form[] FORMS = new Form[256];
    private static final int[] SIZES = {4, 2, 1, 8};

    static {
        for (Cond cond : Cond.values()) {
            CONDITIONS[cond.code() >> 4] = cond;
        }
        Arrays.setAll(FORMS, Insn::formOf);
    }

    public static Insn decode(long bits) {
        return new Insn((int) bits & 0xff, (int) bits >> 8 & 15, (int) bits >> 12 & 15, (short) (bits >> 16),
            (int) (bits >> 32));
    }

    /** The slot as a little-endian number. */
    public long encode() {
        return opcode | dst << 8 | src << 12 | (offset & 0xffffL) << 16 | (long) imm << 32;
    }

    /** The size bits of a memory access of 1, 2, 4 or 8 bytes. */
    public static int sizeCode(int bytes) {
        return switch (bytes) {
            case 1 -> 0x10;
            case 2 -> 0x08;
            case 4 -> 0x00;
            case 8 -> 0x18;
            default -> throw new IllegalArgumentException("no access has " + bytes + " bytes");
        };
    }

    public Form form() {
        return FORMS[opcode];
    }

    public int instructionClass() {
        return opcode & 7;
    }

    public Alu alu() {
        return OPERATIONS[opcode >> 4];
    }

    public Cond cond() {
        return CONDITIONS[opcode >> 4];
    }

    /** Whether arithmetic or a comparison looks only at the low 32 bits. */
    public boolean narrow() {
        return instructionClass() == CLASS_ALU32 || instructionClass() == CLASS_JMP32;
    }

    /** Whether the second operand is {@code src} and not {@code imm}. */
    public boolean usesSource() {
        return switch (form()) {
            case ALU -> (opcode & FROM_REGISTER) != 0 && alu() != Alu.END;
            case BRANCH -> (opcode & FROM_REGISTER) != 0;
            case STORE, ATOMIC -> instructionClass() == CLASS_STX;
            default -> false;
        };
    }

    /** Whether a byte-order conversion is to big-endian, which swaps; the other one only truncates. */
    public boolean swaps() {
        return (opcode & FROM_REGISTER) != 0;
    }

    /** The bytes of a memory access. */
    public int size() {
        return SIZES[opcode >> 3 & 3];
    }

    /** The register that holds the address of a memory access. */
    public int base() {
        return form() == Form.LOAD ? src : dst;
    }

    /** The register in which an atomic operation leaves the old value, or -1. */
    public int fetchesInto() {
        if ((imm & ATOMIC_FETCH) == 0) {
            return -1;
        }
        return imm == ATOMIC_COMPARE_EXCHANGE ? R0 : src;
    }

    public int slots() {
        return opcode == WIDE ? 2 : 1;
    }

    public boolean jumps() {
        return form() == Form.GOTO || form() == Form.BRANCH;
    }

    public boolean fallsThrough() {
        return opcode != GOTO && opcode != EXIT;
    }

    /** Where this jump leads when it stands at {@code pc}. */
    public int target(int pc) {
        return pc + 1 + offset;
    }

    /** The 64-bit immediate of which this is the first slot. */
    public long wide(Insn second) {
        return imm & 0xffff_ffffL | (long) second.imm << 32;
    }

    private static Form formOf(int opcode) {
        int mode = opcode & 0xe0;
        int operation = opcode >> 4;
        boolean known = switch (opcode & 7) {
            case CLASS_ALU32, CLASS_ALU64 -> operation < OPERATIONS.length && opcode != 0xd7 && opcode != 0xdf
                && opcode != 0x8c && opcode != 0x8f;
            case CLASS_JMP, CLASS_JMP32 -> CONDITIONS[operation] != null;
            case CLASS_LDX, CLASS_ST, CLASS_STX -> mode == MODE_MEMORY;
            default -> false;
        };
        if (known) {
            return switch (opcode & 7) {
                case CLASS_ALU32, CLASS_ALU64 -> Form.ALU;
                case CLASS_JMP, CLASS_JMP32 -> Form.BRANCH;
                case CLASS_LDX -> Form.LOAD;
                default -> Form.STORE;
            };
        }
        return switch (opcode) {
            case 0xc3, 0xdb -> Form.ATOMIC;
            case WIDE -> Form.WIDE;
            case GOTO -> Form.GOTO;
            case CALL -> Form.CALL;
            case EXIT -> Form.EXIT;
            default -> Form.UNKNOWN;
        };
    }
}
