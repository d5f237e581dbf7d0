package org.oko.plugin.impl.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;
import static org.oko.pipeline.Stage.DAPPER;
import static org.oko.plugin.impl.session.Samples.UDP;
import static org.oko.plugin.impl.session.Samples.blocked;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.Cond;
import org.oko.bpf.Helper;
import org.oko.bpf.Label;
import org.oko.bpf.MapDef;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;
import org.oko.packet.PrefixSet;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.Changes;
import org.oko.plugin.api.SwitchException;

class PrefixMapsTest {
    private static final String MAP = "set";
    private static final int PREFIX_SET = 21;
    /** Enough for more messages than are sent at once. */
    private static final PrefixSet BULK = PrefixSet.of(IntStream.range(0, 50_000)
        .mapToObj(index -> IpPrefix.host(new IpAddress(0x2001_0db8L << 32, 2L * index))).toList());

    @Test
    void aChangeOfContentsSendsOnlyTheDifferenceAndTouchesNothingElse() throws Exception {
        try (TestController controller = new TestController(SwitchKind.STAGES)) {
            assertThat(controller.declare(DAPPER, dropping(list("a", 1, 1, 3))).entriesWritten()).isEqualTo(50_002);
            controller.takeChanges();
            StageSpec next = dropping(list("a", 1, 3, 5, 7));
            Changes expected = new Changes(List.of(), List.of(), 2, 1, List.of(), 0);

            assertThat(controller.device().plan(DAPPER, next).join()).isEqualTo(expected);
            assertThat(blocked(controller.edge)).containsExactly(1, 3);
            assertThat(controller.declare(DAPPER, next)).isEqualTo(expected);

            assertThat(blocked(controller.edge)).containsExactly(3, 5, 7);
            assertThat(controller.takeChanges()).singleElement()
                .matches(message -> message[15] == PREFIX_SET && message.length < 100);
            MapAccess map = controller.device().map(DAPPER, "a", MAP);
            assertThat(map.dump().join()).hasSize(50_003).first()
                .hasToString("00000000000000000000ffffac100003=0100000020000000");
            assertThat(map.lookup(List.of(host(1).mappedBytes(), host(5).mappedBytes())).join()).hasSize(1);
            assertThatThrownBy(() -> map.drain().join()).hasMessageContaining("takes its contents whole");
        }
    }

    @Test
    void contentsThatTheSwitchHasAreNotSentAgainAfterAReconnectARestartOrAnUpgrade() throws Exception {
        try (TestController controller = new TestController(SwitchKind.STAGES)) {
            controller.declare(DAPPER, dropping(list("a", 1, 2)));
            controller.takeChanges();

            controller.reconnect();
            assertThat(controller.declare(DAPPER, dropping(list("a", 1, 2))).isEmpty()).isTrue();
            controller.restart();
            assertThat(controller.declare(DAPPER, dropping(list("a", 1, 2))).isEmpty()).isTrue();
            assertThat(controller.declare(DAPPER, dropping(list("a", 2, 2))).programsLoaded()).containsExactly("a");
            assertThat(controller.takeChanges()).noneMatch(message -> message[15] == PREFIX_SET);
            assertThat(blocked(controller.edge)).containsExactly(2);

            controller.restart();
            controller.declare(DAPPER, dropping(list("a", 2, 4)));
            assertThat(blocked(controller.edge)).containsExactly(4);
        }
    }

    @Test
    void afterEachMessageTwoSetsAreBothOldOrBothNewAndAFirstVersionIsWhole() throws Exception {
        try (TestController controller = new TestController(SwitchKind.STAGES)) {
            controller.declare(DAPPER, dropping(list("earlier", 1, 8)));
            TestController.soon().until(() -> blocked(controller.edge).equals(List.of(8)));
            Set<List<Integer>> seen = ConcurrentHashMap.newKeySet();
            controller.afterEachMessage = () -> seen.add(blocked(controller.edge));

            controller.declare(DAPPER, dropping(list("a", 1, 1, 2), list("b", 1, 3)));
            controller.declare(DAPPER, dropping(list("a", 1, 1), list("b", 1, 2, 4)));

            assertThat(seen).containsExactlyInAnyOrder(List.of(8), List.of(1, 2, 3), List.of(1, 2, 4));
        }
    }

    @Test
    void aDeclarationThatIsRefusedLeavesTheContentsThatWere() throws Exception {
        try (TestController controller = new TestController(SwitchKind.STAGES)) {
            controller.declare(DAPPER, dropping(list("a", 1, 1)));
            ProgramInstance overfull = Samples.list(1, IntStream.rangeClosed(0, Samples.CAPACITY).toArray());

            assertThatThrownBy(() -> controller.declare(DAPPER, dropping(list("a", 1, 2), overfull)))
                .hasMessageContaining("refused an update");

            assertThat(blocked(controller.edge)).containsExactly(1);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"TABLES", "UPSTREAM"})
    void aSwitchWithoutPrefixMapsIsToldSoByName(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            assertThatThrownBy(() -> controller.declare(DAPPER, dropping(list("a", 1, 1)))).cause()
                .hasMessageContaining("program 'a': map 'set' is a prefix map, and this switch has none")
                .matches(cause -> ((SwitchException) cause).reason() == SwitchException.Reason.UNSUPPORTED);
        }
    }

    private static StageSpec dropping(ProgramInstance... lists) {
        List<String> names = Stream.of(lists).map(ProgramInstance::name).toList();
        return new StageSpec(List.of(lists), names.stream()
            .map(name -> Rule.named(name).priority(1 + names.indexOf(name)).match(UDP).program(name).drop()).toList());
    }

    /** Matches the sources in its map. Each version is another object. */
    private static ProgramInstance list(String name, int version, int... hosts) {
        Assembler code = new Assembler();
        Label miss = code.label();
        code.movImm(R0, version).jumpIfImm(Cond.LT, R2, 30, miss).storeImm(8, R10, -16, 0)
            .storeImm(4, R10, -8, 0xffff0000).load(4, R3, R1, 26).store(4, R10, -4, R3).mov(R2, R10)
            .aluImm(Alu.ADD, R2, -16).loadMap(R1, MapDef.ofPrefixes(MAP, MapDef.MAX_PREFIXES)).call(Helper.LOOKUP)
            .jumpIfImm(Cond.EQ, R0, 0, miss).movImm(R0, 1).exit().bind(miss).movImm(R0, 0).exit();
        PrefixSet set = PrefixSet.of(Arrays.stream(hosts).mapToObj(host -> IpPrefix.host(host(host))).toList());
        return ProgramInstance.of(name, code.build().elf()).withPrefixes(MAP, set.union(BULK)).carryingOver(MAP);
    }

    private static IpAddress host(int number) {
        return IpAddress.of(Samples.address(number));
    }
}
