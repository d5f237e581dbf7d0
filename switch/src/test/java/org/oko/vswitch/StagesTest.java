package org.oko.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.oko.vswitch.client.RuleRequest.rule;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.bpf.MapType;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Match;
import org.oko.pipeline.Stage;
import org.oko.vswitch.agent.Status;
import org.oko.vswitch.client.Requests;
import org.oko.vswitch.client.RuleRequest;
import org.oko.vswitch.flow.Instructions;
import org.oko.vswitch.flow.StageHeader;
import org.oko.vswitch.state.Limits;
import org.oko.vswitch.wire.Out;
import org.oko.vswitch.wire.StageCodec;

/** The stage extension, over the wire. */
class StagesTest {
    private static final byte[] OTHER_PORT = PacketBuilder.udp("10.0.0.1", 1000, "10.0.0.2", 2001).build();

    @TempDir
    private Path folder;

    private static byte[] stage(int id, String name, int order, Match... traffic) {
        return Requests.setStage(new StageHeader(id, name, order, List.of(traffic), 0, false));
    }

    private Wired start() throws IOException {
        Wired wired = Wired.start(EmbeddedSwitch.builder(1).state(folder));
        wired.controller().require(Requests.capabilities(), rule(0, 1, Match.ANY).runStages().goTo(1).add(),
            rule(1, 1, Match.ANY).output(2).add());
        return wired;
    }

    private static Map<String, Long> packetsByStage(EmbeddedSwitch device) {
        return device.status().rules().stream().filter(rule -> !rule.stage().isEmpty() && rule.packets() > 0)
            .collect(Collectors.toMap(Status.RuleRow::stage, Status.RuleRow::packets));
    }

    @Test
    void aPacketMeetsOnlyItsOwnOfAThousandStagesInOrderAndTheyAreSaved() throws IOException {
        try (Wired wired = start()) {
            wired.controller().require(Requests.batch(IntStream.rangeClosed(1, Limits.STAGES).boxed()
                .flatMap(id -> Stream.of(stage(id, "t" + id, 2000 - id, Wired.UDP.destinationPort(1000 + id),
                    Wired.UDP.sourcePort(id + 500)), rule(0, 1, Match.ANY).in(id).goTo(id == 500 ? Instructions.STOP
                    : Instructions.PASS).add())).toArray(byte[][]::new)));
            assertThat(wired.controller().refused(stage(2000, "more", 1)).reason()).contains("1024 stages");
            assertThat(wired.controller().ask(Requests.flowStats()).items()).hasSize(2);
        }
        try (EmbeddedSwitch device = EmbeddedSwitch.builder(1).state(folder).start()) {
            assertThat(device.forwards(1, Wired.FRAME)).isFalse();
            assertThat(packetsByStage(device)).isEqualTo(Map.of("t1000", 1L, "t500", 1L));
            device.agent().bypass("t500", 0);
            assertThat(device.forwards(1, OTHER_PORT)).isTrue();
            assertThat(packetsByStage(device)).isEqualTo(Map.of("t1000", 1L, "t500", 1L, "t1001", 1L));
        }
    }

    @Test
    void aRefusedBatchLeavesStagesAndRulesAsTheyWere() throws IOException {
        try (Wired wired = start()) {
            wired.controller().require(stage(1, "firewall", 1), rule(0, 1, Wired.UDP).in(1).add());
            byte[] listed = wired.controller().ask(Requests.listStages()).bytes();
            assertThat(wired.controller().refused(Requests.batch(Requests.deleteStage(1), stage(2, "new", 1),
                rule(0, 1, Match.ANY).in(1).add())).reason()).contains("Rule 2", "no stage 1");
            assertThat(wired.controller().refused(stage(2, "firewall", 1)).reason()).contains("Another stage");
            assertThat(wired.controller().refused(stage(2, "m", 1, Match.ANY.metadata(1, 1))).reason())
                .contains("metadata");
            wired.controller().require(RuleRequest.deleteAll(), rule(0, 1, Match.ANY).runStages().goTo(1).add(),
                rule(1, 1, Match.ANY).output(2).add());
            assertThat(wired.controller().ask(Requests.listStages()).bytes()).isEqualTo(listed);
            assertThat(wired.device().forwards(1, Wired.FRAME)).isFalse();

            wired.controller().require(Requests.deleteStage(1));
            assertThat(wired.controller().ask(Requests.stageRules(0)).u16(18)).isZero();
            assertThat(wired.device().forwards(1, Wired.FRAME)).isTrue();
        }
    }

    @Test
    void aLocalBypassOfABuiltInStageIsListedAndLeavesOpenFlowsTablesAlone() throws IOException {
        try (Wired wired = start()) {
            wired.controller().require(stage(1, "anti-ddos", 1), rule(0, 1, Match.ANY).in(1).add());
            wired.device().agent().bypass(Stage.ANTI_DDOS, 0);
            assertThat(wired.device().forwards(1, Wired.FRAME)).isTrue();
            assertThat(wired.controller().ask(Requests.listStages()).u16(22)).isEqualTo(StageCodec.BYPASSED_LOCALLY);
            assertThatThrownBy(() -> wired.device().agent().bypass("typo", 0)).hasMessageContaining("'typo' is not");
        }
    }

    @Test
    void aChangeOfOneStageDoesNotWriteAnother() throws IOException {
        try (Wired wired = start()) {
            wired.controller()
                .require(stage(1, "large", 1), stage(2, "small", 2), Requests.batch(IntStream.range(1, 500)
                .mapToObj(port -> rule(0, 1, Wired.UDP.destinationPort(port)).in(1).add()).toArray(byte[][]::new)));
            File[] pieces = folder.toFile().listFiles((parent, name) -> name.startsWith("piece-"));
            assertThat(pieces).singleElement().matches(piece -> piece.setLastModified(1000));
            wired.controller().require(rule(0, 1, Wired.UDP).in(2).add());
            assertThat(pieces[0].lastModified()).isEqualTo(1000);
            assertThat(Files.size(folder.resolve("rules"))).isLessThan(1000);
            wired.controller().require(Requests.deleteStage(1));
            assertThat(pieces[0]).doesNotExist();
        }
    }

    @Test
    void mapsThatCannotFitAreRefusedWithoutBeingMade() throws IOException {
        IntFunction<byte[]> check = count -> {
            Out request = Requests.extension(20).u16(count);
            IntStream.range(0, count).forEach(map ->
                request.u32(MapType.HASH.id()).u32(8).u32(8).u32(1 << 20).u32(0).string("m" + map).string(""));
            return request.finish();
        };
        try (Wired wired = start()) {
            wired.controller().require(check.apply(1));
            assertThat(wired.controller().refused(check.apply(1000)).reason()).contains("the switch's heap");
        }
    }
}
