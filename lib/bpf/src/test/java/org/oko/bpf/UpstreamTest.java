package org.oko.bpf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R2;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oko.bpf.upstream.UpstreamSwitch;

class UpstreamTest {
    private static String predicted(String name) {
        return Verifier.verify(Samples.recorded(name + ".o"), Target.UPSTREAM).text();
    }

    @Test
    void predictsEveryRecordedVerdictAndLogLine() {
        assertThat(Samples.recordedVerdicts()).hasSizeGreaterThan(60).allSatisfy(row -> {
            Verdict verdict = Verifier.verify(Samples.recorded(row[0]), Target.UPSTREAM);
            assertThat(verdict.accepted()).as("%s: %s", row[0], verdict.text()).isEqualTo(row[2].equals("accepted"));
            if (!row[3].contains("message varies")) {
                assertThat(verdict.text()).contains(row[3]);
            }
        });
    }

    @Test
    void countsPathsInProportionToTheMemoryThatUpstreamUsed() {
        assertThat(Samples.recordedVerdicts().stream().filter(row -> Long.parseLong(row[5]) > 10_000)).hasSize(2)
            .allSatisfy(row -> assertThat(Double.parseDouble(row[5]) / UpstreamSwitch.paths(Samples.recorded(row[0])))
                .isBetween(16.0, 17.0));
    }

    @Test
    void warnsOfAcceptedObjectsThatAreUnsafeCostlyOrWrong() {
        assertThat(predicted("pkt_len_upper_bound_only")).contains("warning", "unsafe");
        assertThat(predicted("firewall_plain_c")).contains("costly");
        assertThat(Verifier.verify(new Assembler().mov(R0, R2).aluImm(Alu.DIV, R0, 3).exit().build().elf(),
            Target.UPSTREAM).text()).contains("whenever r0 is 0");
        assertThat(predicted("pkt_len_lt")).contains("always gives as 8");
        assertThat(predicted("map_two_global")).contains("2 maps");
        assertThat(predicted("ret1")).isEqualTo("accepted");
    }

    @Test
    void preparingCuresOrdinaryProgramsAndIsIdempotent() {
        for (String name : List.of("atomic_add", "const32_high_bit_mask", "const64_add", "extern_helper", "flags_v2",
                "flags_function_sections", "ihl_plain", "ihl_const_94", "named_section", "switch", "div_imm",
                "printf_literal", "pkt_len_lt")) {
            byte[] elf = Verifier.prepare(BpfObject.parse(Samples.recorded(name + ".o")), Target.UPSTREAM).elf();
            assertThat(Verifier.verify(elf, Target.UPSTREAM).text()).as(name).isEqualTo("accepted");
            assertThat(Verifier.prepare(BpfObject.parse(elf), Target.UPSTREAM).elf()).isEqualTo(elf);
        }
    }

    @Test
    void preparingCuresAPointerThatWasSpilledBeforeItsTest() {
        Assembler code = new Assembler();
        Label found = code.label();
        code.store(8, R10, -8, R2).loadMap(R1, new MapDef("m", MapType.ARRAY, 8, 8, 4, 0)).mov(R2, R10)
            .aluImm(Alu.ADD, R2, -8).call(Helper.LOOKUP).store(8, R10, -16, R0).jumpIfImm(Cond.NE, R0, 0, found).exit()
            .bind(found).load(8, R1, R10, -16).load(8, R0, R1, 0).exit();
        assertThat(Verifier.verify(code.build().elf(), Target.UPSTREAM).text()).contains("invalid memory access");
        assertThat(Verifier.verify(Verifier.prepare(code.build(), Target.UPSTREAM).elf(), Target.UPSTREAM).text())
            .isEqualTo("accepted");
    }

    @Test
    void preparingRefusesWhatWouldCrashOrExhaustTheSwitch() {
        Assembler multiplies = new Assembler().movImm(R0, 0);
        IntStream.range(0, 4000).forEach(i -> multiplies.aluImm(Alu.MUL, R2, 3));
        Assembler branches = new Assembler();
        IntStream.range(0, 14).forEach(i -> {
            Label skip = branches.label();
            branches.call(Helper.TIME).jumpIfImm(Cond.EQ, R0, 0, skip).movImm(R0, 1).bind(skip);
        });
        Assembler bloom = new Assembler().loadMap(R1, new MapDef("seen", MapType.BLOOM_FILTER, 4, 4, 64, 2));
        Map.of(multiplies, "machine code", branches, "budget is 8192", bloom.movImm(R0, 0), "Bloom filter")
            .forEach((code, reason) -> assertThatThrownBy(() -> Verifier.prepare(code.exit().build(), Target.UPSTREAM))
                .isInstanceOf(RefusedException.class).hasMessageContaining(reason));
    }

    @Test
    void thePrologueTakesTheLengthFromTheIpHeader() {
        // Behind one more instruction it is ordinary code, which runs with upstream's length of 8.
        Assembler code = new Assembler().guardedReads().movImm(R2, 8);
        LengthPrologue.CODE.forEach(code::emit);
        BpfObject object = code.mov(R0, R2).exit().build();
        Map.of("0800" + "450005dc0000", 1514, "86dd" + "600000000020", 86, "810000010800" + "45000028", 58,
            "8100000186dd" + "600000000100", 314, "0806" + "000108000604", 14).forEach((headers, length) ->
                assertThat(Samples.run(object, HexFormat.of().parseHex("00".repeat(12) + headers + "ff".repeat(9))))
                    .isEqualTo((long) length));
    }
}
