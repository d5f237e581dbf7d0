package org.oko.systemtests.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.vswitch.client.RuleRequest.rule;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oko.pipeline.MapEntry;
import org.oko.vswitch.client.Reply;
import org.oko.vswitch.client.Requests;
import org.oko.vswitch.client.SamplePrograms;
import org.oko.vswitch.flow.FlowMod.Command;
import org.oko.vswitch.wire.OpenFlow;
import org.oko.vswitch.wire.Out;

/** The Oko dialect: programs, their maps, and the rules that name them. */
abstract class DialectConformance extends OpenFlowConformance {
    /** The dialect has one error for every refusal; the extensions tell them apart. */
    String refusal(int extensionCode) {
        return "(1,5)";
    }

    @Test
    void theProbeShowsAnOkoSwitch() {
        assertThat(controller.refused(Requests.probe()).error()).isEqualTo("(1,5)");
    }

    @Test
    void aRuleAppliesOnlyIfItsProgramReturnsExactlyOne() {
        int program = load(SamplePrograms.returnsTtl(target()));
        controller.require(rule(0, 20, UDP.sourcePort(21)).program(program).output(3).add(),
            rule(0, 10, UDP.sourcePort(21)).output(2).add());
        expect(udpFrom("10.1.0.1").ports(21, 1).ttl(1), 3);
        expect(udpFrom("10.1.0.2").ports(21, 2).ttl(2), 2);
        expect(udpFrom("10.1.0.3").ports(21, 3).ttl(0), 2);
    }

    @Test
    void anAddressWrittenToAMapIsReadBackAndHits() {
        int program = load(SamplePrograms.countsListedSources(target(), 4));
        assertThat(dump(program)).isEmpty();
        controller.require(Requests.updateMap(program, 0, List.of(entry("172.16.0.14", 0))),
            rule(0, 20, UDP.sourcePort(22)).program(program).output(3).add(),
            rule(0, 10, UDP.sourcePort(22)).output(2).add());
        assertThat(dump(program)).containsExactly(entry("172.16.0.14", 0));
        expect(udpFrom("172.16.0.14").ports(22, 1), 3);
        expect(udpFrom("14.0.16.172").ports(22, 1), 2);
        if (lags()) {
            assertThat(dump(program)).hasSize(1).doesNotContain(entry("172.16.0.14", 0));
        } else {
            assertThat(dump(program)).containsExactly(entry("172.16.0.14", 1));
        }
    }

    @Test
    void twoLoadsOfOneObjectHaveMapsOfTheirOwn() {
        byte[] elf = SamplePrograms.countsListedSources(target(), 4);
        int first = load(elf);
        int second = load(elf);
        controller.require(Requests.updateMap(second, 0, List.of(entry("10.2.0.1", 9))),
            rule(0, 30, UDP.sourcePort(23)).program(first).output(2).add(),
            rule(0, 20, UDP.sourcePort(23)).program(second).output(3).add());
        expect(udpFrom("10.2.0.1").ports(23, 1), 3);
        assertThat(dump(first)).isEmpty();
    }

    @Test
    void statisticsNameTheProgramAndAModifyKeepsIt() {
        int program = load(SamplePrograms.returnsTtl(target()));
        controller.require(rule(0, 20, UDP).program(program).options(60, 120, 0).cookie(5, 0).output(2).add(),
            rule(0, 20, UDP).output(3).as(Command.MODIFY_STRICT));
        Reply stats = rules().getFirst();
        assertThat(List.of(stats.u16(14), stats.u16(16), stats.u16(18), stats.u32(28)))
            .as("program, timeouts and cookie").containsExactly(program, 60, 120, 5);
        controller.require(rule(0, 20, UDP).as(Command.DELETE_STRICT));
        assertThat(rules()).isEmpty();
    }

    @Test
    void aFullMapKeepsWhatItHas() {
        int program = load(SamplePrograms.countsListedSources(target(), 4));
        List<MapEntry> five = IntStream.range(0, 5).mapToObj(index -> entry("10.3.0." + index, index)).toList();
        assertThat(controller.refused(Requests.updateMap(program, 0, five)).error()).isEqualTo(refusal(8));
        assertThat(dump(program)).containsExactlyInAnyOrderElementsOf(five.subList(0, 4));
    }

    @Test
    void badProgramsAndUnknownNamesAreRefused() {
        int program = load(SamplePrograms.countsListedSources(target(), 4));
        assertThat(error(Requests.loadProgram(newProgramId(), new byte[64]))).isEqualTo(refusal(2));
        assertThat(error(Requests.loadProgram(newProgramId(), SamplePrograms.unsafe()))).isEqualTo(refusal(2));
        assertThat(error(rule(0, 1, UDP).program(60_000).add())).isEqualTo(refusal(3));
        assertThat(error(Requests.dumpMap(60_000, 0))).isEqualTo(refusal(3));
        assertThat(error(Requests.dumpMap(program, 9))).isEqualTo(refusal(6));
        assertThat(error(Requests.updateMap(program, 0, List.of(new MapEntry(new byte[2], new byte[8])))))
            .isEqualTo(refusal(7));
        assertThat(rules()).isEmpty();
    }

    @Test
    void wrongLengthsAndStandardFlowModsAreRefused() {
        assertThat(error(Requests.dialect(31).u16(1).finish())).isEqualTo("(1,6)");
        assertThat(error(Requests.dialect(31).u16(1).pad(2).u32(99).pad(8).finish())).isEqualTo("(4,1)");
        assertThat(error(Requests.dialect(35).finish())).isEqualTo("(1,4)");
        assertThat(error(Out.message(OpenFlow.FLOW_MOD, 2).pad(24).u32(-1).u64(-1).pad(4)
            .u32(0x0001000c).u32(0x80000004).u32(1).pad(4).finish())).isEqualTo("(4,1)");
    }

    String error(byte[] request) {
        return controller.refused(request).error();
    }

    List<MapEntry> dump(int program) {
        return controller.ask(Requests.dumpMap(program, 0)).entries();
    }
}
