package org.oko.systemtests.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.oko.bpf.Target;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.Match;
import org.oko.vswitch.EmbeddedSwitch.Output;
import org.oko.vswitch.client.Reply;
import org.oko.vswitch.client.Requests;
import org.oko.vswitch.client.RuleRequest;
import org.oko.vswitch.client.WireClient;

/** What every part of the conformance suite stands on: one switch for all tests, with its tables emptied for each. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class Conformance {
    static final Match UDP = Match.ANY.ipv4().udp();

    Rig rig;
    WireClient controller;
    private int lastProgram;

    abstract Rig open() throws IOException;

    abstract Target target();

    /** Whether rules, verdicts and counters may trail a barrier, as they do on upstream Oko. */
    boolean lags() {
        return false;
    }

    @BeforeAll
    void start() throws IOException {
        rig = open();
        controller = rig.controller();
    }

    @AfterAll
    void stop() throws Exception {
        if (rig != null) {
            rig.close();
        }
    }

    @BeforeEach
    void emptyTheTables() {
        rig.otherController().require(Requests.role(Requests.EQUAL, 0));
        controller.require(Requests.role(Requests.EQUAL, 0), RuleRequest.deleteAll(), Rig.markerRule());
        controller.takeEvents();
        rig.otherController().takeEvents();
    }

    int newProgramId() {
        return ++lastProgram;
    }

    int load(byte[] elf) {
        int id = newProgramId();
        controller.require(Requests.loadProgram(id, elf));
        return id;
    }

    /** A switch that lags gets time to come round; any other must be right the first time. */
    void check(Runnable assertion) {
        if (lags()) {
            await().pollInSameThread().atMost(Duration.ofSeconds(20)).untilAsserted(assertion::run);
        } else {
            assertion.run();
        }
    }

    /** Sends a frame into port 1, and checks that it leaves unchanged by these ports and no others. */
    void expect(PacketBuilder packet, Integer... ports) {
        expect(1, frame(packet), ports);
    }

    void expect(int inPort, byte[] frame, Integer... ports) {
        check(() -> {
            List<Output> outputs = rig.send(inPort, frame);
            assertThat(outputs).extracting(Output::port).containsExactlyInAnyOrder(ports);
            assertThat(outputs).allSatisfy(output -> assertThat(output.frame()).isEqualTo(frame));
        });
    }

    /** The statistics of each rule but the marker's. */
    List<Reply> rules() {
        return controller.require(Requests.flowStats()).stream().flatMap(part -> part.items().stream())
            .filter(rule -> rule.u16(12) != 0xffff).toList();
    }

    static byte[] frame(PacketBuilder packet) {
        return packet.macs(Rig.STATION + 1, Rig.STATION + 2).build();
    }

    static PacketBuilder udpFrom(String source) {
        return PacketBuilder.udp(source, 1000, "192.0.2.9", 53).payload(32);
    }

    static MapEntry entry(String address, long value) {
        return new MapEntry(IpAddress.parse(address).bytes(),
            ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(value).array());
    }
}
