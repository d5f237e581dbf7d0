package org.oko.bpf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R3;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class VerifierTest {
    private static final String OPTION_LOOP = """
        u64 entry(u8 *p, u64 length) {
            u32 ip = 14;
            if (length < 18) return 0;
            if (p[12] == 0x81) ip += 4;
            if (ip + 20 > length) return 0;
            u32 tcp = ip + (p[ip] & 15) * 4;
            if (tcp + 20 > length) return 0;
            u32 end = tcp + (p[tcp + 12] >> 4) * 4, mss = 0;
            if (end > length) return 0;
            for (u32 at = tcp + 20, i = 0; at < end && i < 40; i++) {
                if (p[at] == 0) break;
                if (p[at] == 1) { at++; continue; }
                if (at + 2 > end) break;
                u32 size = p[at + 1];
                if (size < 2 || at + size > end) break;
                if (p[at] == 2 && size == 4) mss = p[at + 2] << 8 | p[at + LAST];
                at += size;
            }
            return mss;
        }
        """;

    @Test
    void acceptsAPlainLoopOverTcpOptionsForEveryInstructionSet() {
        byte[] frame = new byte[62];
        frame[14] = 0x45;
        frame[46] = 0x70;
        System.arraycopy(new byte[] {1, 3, 3, 7, 2, 4, 5, (byte) 0xb4}, 0, frame, 54, 8);
        for (String cpu : List.of("-mcpu=v1", "-mcpu=v2", "-mcpu=v3")) {
            assertThat(Samples.run(Samples.compile(OPTION_LOOP, "-DLAST=3", cpu), frame)).as(cpu).isEqualTo(1460);
        }
    }

    @Test
    void refusesThatLoopWhenItReadsOneByteTooFarAndNamesTheLineAndTheCure() {
        Finding refusal = Verifier.verify(Samples.compile(OPTION_LOOP, "-DLAST=4").compact().elf(), Target.EXTENDED)
            .refusal();
        assertThat(refusal.text()).startsWith("sample.c:16: instruction " + refusal.instruction())
            .contains("*(u8 *)", "of a packet", "Cure: return first unless");
    }

    @Test
    void acceptsPointerWalksTablesAndIndexesIntoValues() {
        BpfObject object = Samples.compile("""
            struct counts { u64 n[8]; };
            MAP(counts, 1, u64, struct counts, 1);
            static const u8 weights[4] = {1, 7, 2, 5};
            u64 entry(u8 *p, u64 length) {
                u64 zero = 0, sum = 0;
                struct counts *counts_ = lookup(&counts, &zero);
                u8 *end = p + (length > 64 ? 64 : length);
                if (!counts_) return 0;
                for (u8 *at = p; at < end; at++) {
                    __sync_fetch_and_add(&counts_->n[weights[*at & 3]], 1);
                }
                for (int i = 0; i < 8; i++) sum += counts_->n[i] * i;
                return sum;
            }
            """);
        assertThat(Samples.run(object, new byte[] {0, 1, 1, 3})).isEqualTo(20);
    }

    @Test
    void keepsPathsApartWhenAFlagSaysWhichCheckWasMade() {
        BpfObject object = Samples.compile("""
            u64 entry(u8 *p, u64 length) {
                volatile u64 six = 0;
                if (length < 34) return 0;
                if (p[12] == 0x86) { if (length < 54) return 0; six = 1; }
                return six ? p[53] : p[33];
            }
            """);
        assertThat(Verifier.verify(object).text()).isEqualTo("accepted");
    }

    @Test
    void refusesTheUnsafeRecordedCasesWithTheirReasons() {
        Map.of("pkt_unchecked", "may have only 0 bytes", "pkt_len_upper_bound_only", "offset 30000",
            "pkt_write", "read-only", "null_unchecked", "may be null", "key_padding_uninit", "read before it is set",
            "helper_unknown", "call copy", "global_var_bss", "'g' is a global variable", "noinline_call", "inline",
            "map_const", "not a map", "flags_bpfeb", "byte order").forEach((name, reason) ->
                assertThat(Verifier.verify(Samples.recorded(name + ".o"), Target.EXTENDED).text())
                    .startsWith("refused").contains(reason));
    }

    @Test
    void refusesAHelperThatDoesNotExist() {
        assertThat(Verifier.verify(Samples.compile("u64 entry(void *p, u64 n) { return ((u64 (*)(void))99)(); }"))
            .text()).startsWith("refused").contains("no helper 99");
    }

    @Test
    void refusesALoopThatMayNotEnd() {
        Assembler code = new Assembler();
        Label again = code.label();
        code.bind(again).call(Helper.TIME).jumpIfImm(Cond.NE, R0, 0, again).exit();
        assertThat(Verifier.verify(code.build()).text()).contains("may not end within 8192 rounds");
    }

    @Test
    void stopsAtItsBudget() {
        Assembler code = new Assembler();
        Label again = code.label();
        code.movImm(R0, 0).bind(again);
        IntStream.range(0, 1000).forEach(i -> code.movImm(R3, i));
        code.aluImm(Alu.ADD, R0, 1).jumpIfImm(Cond.LT, R0, 8000, again).exit();
        assertThat(Verifier.verify(code.build()).text()).contains("too complex to verify in 4000000 steps");
    }

    @Test
    void refusesToLeakPointers() {
        assertThat(Verifier.verify(new Assembler().mov(R0, R10).exit().build()).text())
            .contains("the result is a pointer into the stack");
        assertThat(Verifier.verify(new Assembler().store(8, R10, -8, R1).load(4, R0, R10, -8).exit().build()).text())
            .contains("part of a pointer");
    }

    @Test
    void aGuardedReadPastTheEndEndsTheProgramWithZero() {
        BpfObject object = Samples.compile("""
            const char oko_guarded_reads = 1;
            u64 entry(u8 *p, u64 length) { return p[p[0]] + 100; }
            """);
        for (BpfObject variant : List.of(object, Verifier.prepare(object, Target.UPSTREAM))) {
            assertThat(Samples.run(variant, new byte[] {2, 0, 9})).isEqualTo(109);
            assertThat(Samples.run(variant, new byte[] {3, 0, 9})).isZero();
            assertThat(Samples.run(variant, new byte[0])).isZero();
        }
    }
}
