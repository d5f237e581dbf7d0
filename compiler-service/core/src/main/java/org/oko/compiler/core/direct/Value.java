package org.oko.compiler.core.direct;

import static org.oko.bpf.Insn.R3;
import static org.oko.bpf.Insn.R4;
import static org.oko.bpf.Insn.R5;

import java.util.ArrayList;
import java.util.List;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.Cond;
import org.oko.bpf.Label;
import org.oko.p0f.Window;

/** A number from 0 to 2^32 - 1 that the program can get from the packet. Equal values are tested together. */
sealed interface Value {
    Value ZERO = new Constant(0);
    Value WINDOW = new BigEndian(Registers.TCP, 14);

    /** Puts the value in a register. Only the composite values use others: R3, and for a multiple R4 and R5 too. */
    void emit(Assembler code, int register);

    /** Non-zero if either is. */
    default Value or(Value other) {
        if (equals(ZERO)) {
            return other;
        }
        List<Value> parts = new ArrayList<>(this instanceof Any any ? any.parts() : List.of(this));
        parts.add(other);
        return new Any(parts);
    }

    /** Known when the program is written. */
    record Constant(int value) implements Value {
        @Override
        public void emit(Assembler code, int register) {
            code.movImm(register, value);
        }
    }

    /** Bytes as they are stored. */
    record Load(int bytes, int base, int offset) implements Value {
        @Override
        public void emit(Assembler code, int register) {
            code.load(bytes, register, base, offset);
        }
    }

    /** A 16-bit number in network byte order. */
    record BigEndian(int base, int offset) implements Value {
        @Override
        public void emit(Assembler code, int register) {
            code.load(2, register, base, offset).toBigEndian(register, 16);
        }
    }

    /** A value combined with a constant. */
    record Computed(Value operand, Alu operation, int constant) implements Value {
        @Override
        public void emit(Assembler code, int register) {
            operand.emit(code, register);
            code.aluImm(operation, register, constant);
        }
    }

    /** 1 if the operand is below the bound, else 0. */
    record Below(Value operand, int bound) implements Value {
        @Override
        public void emit(Assembler code, int register) {
            operand.emit(code, register);
            code.aluImm(Alu.SUB, register, bound).aluImm(Alu.RSH, register, 63);
        }
    }

    /** 1 if the operand is above the bound, else 0. */
    record Above(Value operand, int bound) implements Value {
        @Override
        public void emit(Assembler code, int register) {
            operand.emit(code, register);
            code.neg(register).aluImm(Alu.ADD, register, bound).aluImm(Alu.RSH, register, 63);
        }
    }

    /** Non-zero if any part is. */
    record Any(List<Value> parts) implements Value {
        @Override
        public void emit(Assembler code, int register) {
            parts.getFirst().emit(code, register);
            for (Value part : parts.subList(1, parts.size())) {
                part.emit(code, R3);
                code.alu(Alu.OR, register, R3);
            }
        }
    }

    /** The window's form: N for {@code mss*N}, {@link #MTU} + N for {@code mtu*N}, and else 0. */
    record Multiple(int version, Value mss, Value timestamp) implements Value {
        static final int MTU = 1024;

        @Override
        public void emit(Assembler code, int register) {
            Label ofMss = code.label();
            Label ofMtu = code.label();
            Label none = code.label();
            Label done = code.label();
            // R3 is the unit being tried, R4 the window and R5 the MSS.
            WINDOW.emit(code, R4);
            mss.emit(code, R5);
            code.jumpIfImm(Cond.LT, R5, Window.MIN_MSS, none);
            tryUnit(code.mov(R3, R5), register, ofMss);
            if (!timestamp.equals(ZERO)) {
                // Without a timestamp this tries the MSS again, which spares the verifier a fork.
                new Above(timestamp, 0).emit(code, R3);
                tryUnit(code.aluImm(Alu.MUL, R3, -12).alu(Alu.ADD, R3, R5), register, ofMss);
            }
            for (int unit : version == 4 ? List.of(1460, 1448) : List.of(1460, 1448, 1440, 1428)) {
                tryUnit(code.movImm(R3, unit), register, ofMss);
            }
            tryUnit(code.mov(R3, R5).aluImm(Alu.ADD, R3, 40), register, ofMtu);
            tryUnit(headers(code, register).alu(Alu.ADD, R3, R5), register, ofMtu);
            if (version == 6) {
                tryUnit(code.mov(R3, R5).aluImm(Alu.ADD, R3, 60), register, ofMtu);
            }
            tryUnit(code.movImm(R3, 1500), register, ofMtu);
            code.bind(none).movImm(register, 0).jump(done);
            code.bind(ofMtu).movImm(register, MTU);
            // The remainder left 0 in the register. A window of 0 gets here at the first unit, and yields 0.
            code.bind(ofMss).alu(Alu.DIV, R4, R3).alu(Alu.ADD, register, R4).bind(done);
        }

        private static void tryUnit(Assembler code, int scratch, Label fits) {
            code.mov(scratch, R4).alu(Alu.MOD, scratch, R3).jumpIfImm(Cond.EQ, scratch, 0, fits);
        }

        private Assembler headers(Assembler code, int scratch) {
            code.load(1, R3, Registers.TCP, 12).aluImm(Alu.RSH, R3, 4);
            if (version == 4) {
                code.load(1, scratch, Registers.IP, 0).aluImm(Alu.AND, scratch, 15).alu(Alu.ADD, R3, scratch);
            } else {
                code.aluImm(Alu.ADD, R3, 10);
            }
            return code.aluImm(Alu.LSH, R3, 2);
        }
    }
}
