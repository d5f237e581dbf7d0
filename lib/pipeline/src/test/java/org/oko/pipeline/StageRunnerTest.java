package org.oko.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R2;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.Cond;
import org.oko.bpf.Helper;
import org.oko.bpf.Label;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.packet.IpPrefix;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PrefixSet;

class StageRunnerTest {
    private static final byte[] UDP = PacketBuilder.udp("10.0.0.1", 1, "10.0.0.2", 53).payload(30).build();
    private static final MapDef QUEUE = new MapDef("log", MapType.QUEUE, 0, 1, 8, 0);
    private static final MapDef HASH = new MapDef("table", MapType.HASH, 1, 1, 2, 0);

    private long now;

    /** Gives a mark to the map's helper, and returns the verdict. */
    private static ProgramInstance program(String name, MapDef map, int mark, int verdict) {
        return ProgramInstance.of(name, new Assembler().storeImm(1, R10, -8, mark).mov(R2, R10).aluImm(Alu.ADD, R2, -8)
            .loadMap(R1, map).call(map == QUEUE ? Helper.ADD : Helper.LOOKUP).movImm(R0, verdict).exit().build().elf());
    }

    private static MapEntry entry(int key, int value) {
        return new MapEntry(new byte[] {(byte) key}, new byte[] {(byte) value});
    }

    private StageRunner run(List<ProgramInstance> instances, Rule... rules) {
        return new StageRunner(new StageSpec(instances, List.of(rules)), () -> now);
    }

    @Test
    void programsRunInOrderOfPriorityUntilOneReturnsOne() {
        StageRunner runner = run(List.of(program("a", QUEUE, 1, 2).sharing("log", "all"),
                program("b", QUEUE, 2, 1).sharing("log", "all"), program("c", QUEUE, 3, 1).sharing("log", "all")),
            Rule.named("c").priority(1).program("c").pass(), Rule.named("a").priority(3).program("a").pass(),
            Rule.named("b").priority(2).program("b").sendMaps("log").drop());
        List<MapPush> pushes = new ArrayList<>();
        runner.onPush(pushes::add);
        assertThat(runner.process(UDP)).isFalse();
        assertThat(pushes).singleElement().satisfies(push -> assertThat(push.entries()).hasToString("[=01, =02]"));
        assertThat(runner.map("c", "log").dump().join()).isEmpty();
        assertThat(runner.ruleStats())
            .isEqualTo(Map.of("a", RuleStats.ZERO, "b", new RuleStats(1, UDP.length), "c", RuleStats.ZERO));
    }

    @Test
    void aSharedPrefixMapHoldsWhatAnyOfItsInstancesGivesAndOnlyADeclarationChangesIt() {
        ProgramInstance giver = searching("giver", Helper.LOOKUP).sharing("set", "bad");
        ProgramInstance user = searching("user", Helper.LOOKUP).sharing("set", "bad");
        PrefixSet bad = PrefixSet.of(List.of(IpPrefix.parse("10.0.0.0/30")));
        Rule rule = Rule.named("bad").program("user").drop();
        StageRunner runner = run(List.of(user, giver.withPrefixes("set", bad)), rule);
        MapAccess map = runner.map("user", "set");
        assertThat(runner.process(UDP)).isFalse();
        assertThat(map.dump().join()).hasToString("[00000000000000000000ffff0a000000=010000001e000000]");
        assertThat(map.drain()).isCompletedExceptionally();
        assertThat(map.delete(List.of(new byte[16]))).isCompletedExceptionally();

        PrefixSet two = bad.without(PrefixSet.of(List.of(IpPrefix.parse("10.0.0.1"))));
        assertThatIllegalArgumentException().isThrownBy(() -> runner.declare(new StageSpec(
            List.of(user, giver.withPrefixes("set", two)), List.of(rule))))
            .withMessage("prefix map 'set' has room for 1 prefixes, and its contents need 2");
        assertThatIllegalArgumentException().isThrownBy(() -> run(List.of(user.withPrefixes("set", PrefixSet.EMPTY),
            giver.withPrefixes("set", bad)))).withMessageContaining("other prefixes");
        assertThat(runner.process(UDP)).isFalse();

        runner.declare(new StageSpec(List.of(user, giver), List.of(rule)));
        assertThat(runner.process(UDP)).isTrue();
        assertThat(map.dump().join()).isEmpty();
    }

    @Test
    void prefixesAndEntriesEachGoOnlyInTheirKindOfMapAndNoProgramChangesPrefixes() {
        assertThatIllegalArgumentException().isThrownBy(() -> run(List.of(searching("a", Helper.DELETE))))
            .withMessageContaining("it changes a prefix map");
        assertThatIllegalArgumentException().isThrownBy(() -> run(List.of(searching("a", Helper.LOOKUP)
            .withEntries("set", List.of(entry(1, 1)))))).withMessageContaining("takes its contents whole");
        assertThatIllegalArgumentException().isThrownBy(() -> run(List.of(program("a", HASH, 1, 1)
            .withPrefixes("table", PrefixSet.EMPTY)))).withMessageContaining("only a prefix map takes prefixes");
    }

    /** Matches if the helper finds 10.0.0.1. */
    private static ProgramInstance searching(String name, Helper helper) {
        Assembler code = new Assembler().storeImm(8, R10, -16, 0).storeImm(4, R10, -8, 0xffff0000)
            .storeImm(4, R10, -4, 0x0100000a).mov(R2, R10).aluImm(Alu.ADD, R2, -16)
            .loadMap(R1, MapDef.ofPrefixes("set", 1)).call(helper);
        Label absent = code.label();
        return ProgramInstance.of(name, code.jumpIfImm(Cond.EQ, R0, 0, absent).movImm(R0, 1).exit().bind(absent)
            .movImm(R0, 0).exit().build().elf());
    }

    @Test
    void metadataSteersLaterTablesAndAMissPasses() {
        StageRunner runner = run(List.of(), Rule.named("class").writeMetadata(5, 0xf).toController(20).goTo(2),
            Rule.named("deny").table(2).match(Match.ANY.metadata(5, 0xff).inPort(7)).drop());
        List<PacketIn> packets = new ArrayList<>();
        runner.onPacketIn(packets::add);
        assertThat(runner.process(7, UDP, 0, UDP.length)).isFalse();
        assertThat(runner.lastMatched().name()).isEqualTo("deny");
        assertThat(runner.process(UDP)).isTrue();
        assertThat(runner.matched(2)).isNull();
        assertThat(packets).extracting(in -> in.rule() + in.inPort() + " " + in.frame().length + "/" + in.length())
            .containsExactly("class7 20/72", "class1 20/72");
    }

    @Test
    void aRuleEndsAtItsExpiry() {
        StageRunner runner = run(List.of(), Rule.named("brief").expiry(Instant.ofEpochSecond(3)).drop());
        now = 2_999_999_999L;
        assertThat(runner.process(UDP)).isFalse();
        now++;
        assertThat(runner.process(UDP)).isTrue();
    }

    @Test
    void anUpgradeKeepsCarriedMapsAndDropsEntriesThatAreNoLongerConfigured() {
        StageRunner runner =
            run(List.of(program("p", HASH, 1, 1).carryingOver("table").withEntries("table", List.of(entry(1, 1)))));
        runner.map("p", "table").update(List.of(entry(2, 2))).join();
        ProgramInstance next = program("p", HASH, 2, 1).withEntries("table", List.of(entry(3, 3)));
        runner.declare(new StageSpec(List.of(next.carryingOver("table")), List.of()));
        assertThat(runner.map("p", "table").dump().join()).containsExactlyInAnyOrder(entry(2, 2), entry(3, 3));
        assertThat(runner.map("p", "table").update(List.of(entry(4, 4)))).isCompletedExceptionally();
        runner.declare(new StageSpec(List.of(next), List.of()));
        assertThat(runner.map("p", "table").drain().join()).containsExactly(entry(3, 3));
    }

    @Test
    void aBadProgramOrAnUnknownMapIsNamed() {
        assertThatIllegalArgumentException().isThrownBy(() -> run(List.of(ProgramInstance.of("p", new byte[80]))))
            .withMessageContaining("ELF");
        assertThatIllegalArgumentException().isThrownBy(() -> run(List.of(program("p", HASH, 1, 1)),
            Rule.named("r").program("p").sendMaps("ghost").pass())).withMessageContaining("ghost");
    }
}
