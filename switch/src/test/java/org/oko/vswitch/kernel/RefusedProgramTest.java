package org.oko.vswitch.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R10;
import static org.oko.vswitch.client.RuleRequest.rule;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.bpf.Assembler;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Match;
import org.oko.pipeline.Stage;
import org.oko.vswitch.EmbeddedSwitch;
import org.oko.vswitch.client.ControllerPort;
import org.oko.vswitch.client.Requests;
import org.oko.vswitch.client.WireClient;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.WallClock;
import org.oko.vswitch.flow.FlowAction;
import org.oko.vswitch.flow.Instructions;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.flow.StageHeader;
import org.oko.vswitch.state.Compiling;
import org.oko.vswitch.state.Overrides;
import org.oko.vswitch.state.StateDirectory;
import org.oko.vswitch.state.SwitchState;
import org.oko.vswitch.state.TableLayout;
import org.oko.vswitch.wire.FlowCodec;
import org.oko.vswitch.wire.Request;

/** State that the {@code jvm} datapath saved, with a program that the kernel's cannot load. */
class RefusedProgramTest {
    private static final byte[] TOO_MUCH_STACK =
        new Assembler().storeImm(8, R10, -512, 0).movImm(R0, 0).exit().build().elf();
    private static final Match UDP = Match.ANY.ipv4().udp();
    private static final byte[] DATAGRAM = PacketBuilder.udp("10.0.0.1", 1, "10.0.0.2", 2).payload(30).build();
    private static final byte[] SEGMENT = PacketBuilder.tcp("10.0.0.1", 1, "10.0.0.2", 2).payload(30).build();

    @TempDir
    private Path folder;

    private interface Check {
        void on(SwitchState state, Predicate<byte[]> forwards) throws Exception;
    }

    private void save(byte[]... requests) throws IOException {
        try (ControllerPort port = new ControllerPort();
                EmbeddedSwitch device = EmbeddedSwitch.builder(1).state(folder).controller(port.address()).start();
                WireClient controller = port.accept()) {
            controller.require(Requests.capabilities(), Requests.loadProgram(5, TOO_MUCH_STACK));
            controller.require(requests);
            assertThat(device.forwards(1, DATAGRAM)).isTrue();
        }
    }

    private void restore(Check check) throws Throwable {
        Sandbox.run(() -> {
            try (StateDirectory directory = new StateDirectory(folder);
                    Datapath datapath = new KernelProvider().open(Sandbox.config(null, false))) {
                SwitchState state = new SwitchState(datapath, Compiling.Work::run, false,
                    new Overrides(false, false, Map.of()), directory, WallClock.SYSTEM, (flow, reason, stats) -> { });
                datapath.start(new Recorder());
                assertThat(state.programs().refusals().get(5)).contains("512 bytes of stack");
                check.on(state, frame -> {
                    long before = datapath.portCounters(2).sentPackets();
                    datapath.packetOut(1, List.of(new FlowAction.Output(Ports.TABLE, 0)), frame);
                    return datapath.portCounters(2).sentPackets() > before;
                });
            }
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void itCostsItsOwnStageWhichDropsIfItFailsClosed(boolean failsClosed) throws Throwable {
        save(Requests.setStage(new StageHeader(1, "broken", 1, List.of(UDP), 0, failsClosed)),
            rule(0, 1, Match.ANY).in(1).program(5).add(), rule(0, 1, Match.ANY).runStages().goTo(1).add(),
            rule(1, 1, Match.ANY).output(2).add());
        // The second start shows that the first kept the program.
        restore((state, forwards) -> assertThat(state.isBroken(1)).isTrue());
        restore((state, forwards) -> {
            assertThat(List.of(forwards.test(DATAGRAM), forwards.test(SEGMENT))).containsExactly(!failsClosed, true);
            state.apply(FlowCodec.readFlowMod(new Request(rule(0, 1, Match.ANY).in(1).goTo(Instructions.PASS).add()),
                true));
            state.commit();
            assertThat(forwards.test(DATAGRAM)).isTrue();
            assertThat(state.programs().all()).isEmpty();
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"FIREWALL", "DAPPER"})
    void inOpenFlowsTablesTheFirewallDropsAndAnotherStageIsSkipped(Stage stage) throws Throwable {
        long cookie = 0x4f4bL << 48 | (long) stage.ordinal() << 45;
        int gate = TableLayout.gate(stage, 0);
        int next = gate + TableLayout.STAGE_TABLES;
        save(rule(0, 1, Match.ANY).goTo(gate).add(), rule(gate, 1, Match.ANY).cookie(cookie, 0).goTo(gate + 1).add(),
            rule(gate + 1, 2, UDP).cookie(cookie, 0).program(5).add(),
            rule(gate + 1, 1, Match.ANY).cookie(cookie, 0).goTo(next).add(), rule(next, 1, Match.ANY).output(2).add());
        restore((state, forwards) -> assertThat(List.of(forwards.test(DATAGRAM), forwards.test(SEGMENT)))
            .containsOnly(stage != Stage.FIREWALL));
    }
}
