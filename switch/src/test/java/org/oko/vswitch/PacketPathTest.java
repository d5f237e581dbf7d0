package org.oko.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.oko.vswitch.client.RuleRequest.rule;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.Socket;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oko.bpf.Target;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.Match;
import org.oko.vswitch.agent.AgentSettings;
import org.oko.vswitch.client.ControllerPort;
import org.oko.vswitch.client.Requests;
import org.oko.vswitch.client.SamplePrograms;
import org.oko.vswitch.client.WireClient;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.datapath.WallClock;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.jvm.JvmDatapath;
import org.oko.vswitch.jvm.MemoryPorts;
import org.oko.vswitch.wire.OpenFlow;
import org.oko.vswitch.wire.Out;

class PacketPathTest {
    private static final int PACKETS = 100_000;

    @Test
    void aPacketAllocatesNothing() throws IOException, DatapathException {
        MemoryPorts ports = new MemoryPorts(3);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (ControllerPort port = new ControllerPort();
                Switch running =
                Switch.start(new AgentSettings(1, List.of(port.address()), null, false, false, true, null),
                    () -> new JvmDatapath(ports, Normal.LEARNING, WallClock.SYSTEM), WallClock.SYSTEM);
                WireClient controller = port.accept()) {
            controller.require(Requests.loadProgram(300, SamplePrograms.countsListedSources(Target.EXTENDED, 4)),
                Requests.updateMap(300, 0, List.of(new MapEntry(new byte[] {10, 0, 0, 1}, new byte[8]))),
                rule(0, 1, Wired.UDP).program(300).writeMetadata(1, 1).goTo(1).add());
            controller.require(IntStream.range(1950, 2050)
                .mapToObj(number -> rule(1, 1, Wired.UDP.destinationPort(number)).output(Ports.NORMAL).add())
                .toArray(byte[][]::new));
            long allocated = 0;
            // The first round pays for linking and class loading.
            for (int round = 0; round < 2; round++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int count = 0; count < PACKETS; count++) {
                    ports.inject(1, Wired.FRAME, 0, Wired.FRAME.length);
                }
                allocated = threads.getCurrentThreadAllocatedBytes() - before;
            }
            assertThat(allocated).as("bytes, where one object a packet would be 16 each").isLessThan(PACKETS);
            assertThat(running.agent().status().ports().get(2).counters().sentPackets()).isEqualTo(2 * PACKETS);
        }
    }

    @Test
    void aControllerThatStopsReadingMissesPushesAndAnotherStillGetsThem() throws IOException {
        List<MapEntry> entries = IntStream.range(0, 5000).mapToObj(key ->
            new MapEntry(new Out().u32(0x0a000001 + key).toBytes(), new byte[8])).toList();
        try (ControllerPort stalled = new ControllerPort();
                Wired wired = Wired.start(EmbeddedSwitch.builder(1).controller(stalled.address()));
                Socket socket = stalled.acceptSocket()) {
            socket.getOutputStream().write(Requests.empty(OpenFlow.HELLO));
            socket.getOutputStream().write(Requests.capabilities());
            wired.controller().require(Requests.capabilities(),
                Requests.loadProgram(1, SamplePrograms.countsListedSources(Target.EXTENDED, entries.size())),
                Requests.updateMap(1, 0, entries), rule(0, 1, Match.ANY).program(1).sendMaps(1).add());
            for (int pushes = 0; wired.device().status().counters().getOrDefault("pushes_missed", 0L) < 3; pushes++) {
                assertThat(pushes).as("pushes of 60 kB that the stalled controller has taken").isLessThan(1000);
                wired.device().inject(1, Wired.FRAME);
                assertThat(wired.controller().awaitEvent(OpenFlow.EXPERIMENTER).entries()).hasSize(entries.size());
            }
        }
    }

    @Test
    void aControllerThatStopsReadingLosesPacketInsAndHoldsNobodyUp() throws IOException {
        byte[] large = PacketBuilder.udp("10.0.0.1", 1, "10.0.0.2", 2).payload(9000).build();
        try (ControllerPort stalled = new ControllerPort();
                Wired wired = Wired.start(EmbeddedSwitch.builder(1).controller(stalled.address()));
                Socket socket = stalled.acceptSocket()) {
            socket.getOutputStream().write(Requests.empty(OpenFlow.HELLO));
            wired.controller().require(rule(0, 1, Match.ANY).toController(0xffff).output(2).add(),
                Requests.role(Requests.SLAVE, 1));
            await().until(() -> wired.device().agent().connections() == 2);
            assertThat(IntStream.range(0, 10_000).allMatch(count -> wired.device().forwards(1, large))).isTrue();
            assertThat(wired.device().status().counters().get("packet_ins_dropped")).isBetween(5000L, 9999L);
            assertThat(wired.controller().ask(Requests.aggregateStats()).u64(16)).isEqualTo(10_000);
        }
    }

    @Test
    void aQueueWaitsForAControllerThatCanTakeIt() throws IOException {
        try (Wired wired = Wired.start()) {
            wired.controller()
                .require(Requests.capabilities(), Requests.loadProgram(1, SamplePrograms.queuesSources(8)),
                rule(0, 1, Wired.UDP).program(1).sendMaps(1).add(), Requests.role(Requests.SLAVE, 1));
            IntStream.range(0, 3).forEach(count -> wired.device().inject(1, Wired.FRAME));
            assertThat(wired.controller().takeEvents()).isEmpty();
            wired.controller().require(Requests.role(Requests.MASTER, 2));
            assertThat(wired.controller().awaitEvent(OpenFlow.EXPERIMENTER).entries()).hasSize(3);
        }
    }

    @Test
    void aFaultInOneFrameIsCountedAndTheNextFrameIsSwitched() throws IOException, DatapathException {
        MemoryPorts ports = new MemoryPorts(2);
        try (Switch running = Switch.start(new AgentSettings(1, List.of(), null, false, true, false, null),
                () -> new JvmDatapath(ports, Normal.TRANSPARENT, WallClock.SYSTEM), WallClock.SYSTEM)) {
            ports.inject(1, new byte[4], 0, 60);
            ports.inject(1, Wired.FRAME, 0, Wired.FRAME.length);
            assertThat(running.agent().status().counters()).containsEntry("packets_faulted", 1L);
            assertThat(running.agent().status().ports().get(1).counters().sentPackets()).isEqualTo(1);
        }
    }

    @Test
    void controlFramesPassATransparentSwitchThatDropsEverything() throws IOException {
        try (Wired wired = Wired.start(EmbeddedSwitch.builder(1).passControlFrames())) {
            wired.controller().require(rule(0, 0xffff, Match.ANY).add());
            for (long group : List.of(0x0180c2000000L, 0x0180c2000002L, 0x0180c200000eL, 0x01000ccccccdL)) {
                assertThat(wired.device()
                    .forwards(2, PacketBuilder.udp("0.0.0.0", 0, "0.0.0.0", 0).macs(2, group).build()))
                    .isTrue();
            }
            for (String group : List.of("224.0.0.18", "ff02::12")) {
                IpAddress address = IpAddress.parse(group);
                assertThat(wired.device().forwards(1, PacketBuilder.ip(address, address, 112).vlan(4).build()))
                    .isTrue();
            }
            assertThat(wired.device().forwards(1, Wired.FRAME)).isFalse();
        }
    }
}
