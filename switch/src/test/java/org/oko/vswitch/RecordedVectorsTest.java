package org.oko.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.vswitch.client.RuleRequest.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.Helper;
import org.oko.bpf.Insn;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.pipeline.Match;
import org.oko.vswitch.client.ControllerPort;
import org.oko.vswitch.client.Reply;
import org.oko.vswitch.client.Requests;
import org.oko.vswitch.client.WireClient;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.wire.FlowCodec;
import org.oko.vswitch.wire.OpenFlow;
import org.oko.vswitch.wire.Refusal;
import org.oko.vswitch.wire.Request;

/** Plays the controller's half of a conversation recorded with upstream Oko, and expects the switch's half. */
class RecordedVectorsTest {
    private static final Map<String, byte[]> VECTORS = new LinkedHashMap<>();

    private final AtomicLong now = new AtomicLong();
    private WireClient controller;

    @BeforeAll
    static void readVectors() throws IOException {
        try (InputStream in = RecordedVectorsTest.class.getResourceAsStream("/oko-vectors.json")) {
            for (JsonNode vector : new ObjectMapper().readTree(in)) {
                VECTORS.put(vector.get("name").asText(), HexFormat.of().parseHex(vector.get("hex").asText()));
            }
        }
    }

    private Wired start(boolean upstreamLimits) throws IOException {
        Wired wired = Wired.start(EmbeddedSwitch.builder(1).ports(3).upstreamLimits(upstreamLimits).clock(now::get));
        controller = wired.controller();
        return wired;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theWorkingConversationGetsTheRecordedAnswers(boolean upstreamLimits) throws IOException {
        try (Wired wired = start(upstreamLimits)) {
            play("probe", "load", "dump.empty", "update.two_entries", "update.map1", "flow.add.filter",
                "flow.add.plain");
            IntStream.range(0, 3).forEach(count -> wired.device().inject(1, Wired.FRAME));
            now.set(1_810_000_000);
            play("dump.one_map", "dump.map1", "dump.two_maps", "flow_stats", "flow.modify_strict.filter");

            byte[] packetIn = VECTORS.get("packet_in.max_len_64").clone();
            wired.device().inject(1, Arrays.copyOf(Arrays.copyOfRange(packetIn, 42, packetIn.length), 142));
            // Upstream names a buffer here, and we have none.
            Arrays.fill(packetIn, 8, 12, (byte) -1);
            assertThat(controller.awaitEvent(OpenFlow.PACKET_IN).bytes()).isEqualTo(packetIn);

            now.set(2_617_000_000L);
            play("flow.modify_strict.plain", "flow.delete_strict.filter", "flow.delete_strict.plain",
                "flow.delete_all");
            assertThat(controller.awaitEvent(OpenFlow.FLOW_REMOVED).bytes())
                .isEqualTo(VECTORS.get("flow_removed.delete"));

            controller.require(
                rule(0, 100, Match.ANY.inPort(1)).cookie(9, 0).options(0, 1, Flow.Options.SEND_FLOW_REMOVED).add());
            now.addAndGet(1_003_000_000);
            assertThat(controller.awaitEvent(OpenFlow.FLOW_REMOVED).bytes())
                .isEqualTo(VECTORS.get("flow_removed.hard_timeout"));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyRecordedErrorIsOursToo(boolean upstreamLimits) throws IOException {
        try (Wired wired = start(upstreamLimits)) {
            play("load", "update.two_entries");
            controller.require(
                Requests.loadProgram(4, new Assembler().movImm(Insn.R0, 0).store(8, Insn.R10, -8, Insn.R0)
                .mov(Insn.R2, Insn.R10).aluImm(Alu.ADD, Insn.R2, -8)
                .loadMap(Insn.R1, new MapDef("array", MapType.ARRAY, 8, 4, 4, 0)).call(Helper.LOOKUP)
                .movImm(Insn.R0, 0).exit().build().elf()));
            List<String> errors = VECTORS.keySet().stream().filter(name -> name.matches("error\\.\\w+"))
                .filter(name -> !name.equals("error.slave_probe") && !name.contains("256th")).toList();
            assertThat(errors).hasSize(23);
            errors.forEach(this::play);
            if (upstreamLimits) {
                IntStream.range(0, 255)
                    .forEach(index -> controller.require(rule(0, index, Match.ANY).program(4).add()));
                play("error.flow_256th_filter_rule");
            }
            wired.controller().require(Requests.role(Requests.SLAVE, 1));
            play("error.slave_probe");
        }
    }

    @Test
    void theMessagesOfUpstreamsOwnToolWork() throws IOException {
        try (Wired wired = start(false)) {
            play("ofctl.load", "ofctl.update");
            expect("ofctl.dump", "ofctl.dump.experimenter.from_switch");
            play("ofctl.add.filter");
            now.set(58_000_000);
            play("ofctl.add.plain");
            now.set(163_000_000);
            expect("ofctl.dump_flows", "ofctl.dump_flows.multipart_reply.from_switch");
            play("ofctl.modify.filter", "ofctl.modify.plain", "ofctl.delete_strict");
            assertThat(wired.device().status().rules()).singleElement()
                .satisfies(rule -> assertThat(rule.priority() + " " + rule.instructions()).isEqualTo("1 output:2"));
            play("ofctl.delete_all");
            assertThat(wired.device().status().rules()).isEmpty();
        }
    }

    @Test
    void ourHelloIsUpstreams() throws IOException {
        try (ControllerPort port = new ControllerPort();
                EmbeddedSwitch device = EmbeddedSwitch.builder(1).controller(port.address()).start();
                Socket socket = port.acceptSocket()) {
            assertThat(WireClient.read(new DataInputStream(socket.getInputStream())).bytes())
                .isEqualTo(VECTORS.get("hello"));
            assertThat(device.isConnected()).as("before the controller's own HELLO").isFalse();
        }
    }

    @Test
    void recordedFlowModsAreWrittenBackAsTheyWereRead() throws Refusal {
        for (String name : List.of("flow.add.filter", "flow.modify_strict.filter", "ofctl.delete_strict")) {
            Request request = new Request(VECTORS.get(name));
            assertThat(FlowCodec.writeFlowMod(FlowCodec.readFlowMod(request, false), request.xid()))
                .isEqualTo(request.bytes());
        }
    }

    private void play(String... names) {
        for (String name : names) {
            expect(name, name + (VECTORS.containsKey(name + ".reply") ? ".reply" : ".error"));
        }
    }

    private void expect(String request, String answer) {
        assertThat(controller.exchange(VECTORS.get(request)).stream().map(RecordedVectorsTest::canonical).toList())
            .as(request)
            .isEqualTo(VECTORS.containsKey(answer) ? List.of(canonical(new Reply(VECTORS.get(answer)))) : List.of());
    }

    /** Leaves out what means nothing in a dump: upstream's uninitialised padding, and the order of entries. */
    private static String canonical(Reply reply) {
        if (reply.type() != OpenFlow.EXPERIMENTER) {
            return reply.toString();
        }
        List<String> parts = new ArrayList<>(List.of(hex(reply, 0, 20)));
        for (int at = 20; at < reply.bytes().length;) {
            parts.add(hex(reply, at, 2) + hex(reply, at + 4, 12));
            int size = reply.u8(at + 4) + reply.u8(at + 8);
            int count = reply.u8(at + 12);
            int first = at + 16;
            IntStream.range(0, count).mapToObj(index -> hex(reply, first + index * size, size)).sorted()
                .forEach(parts::add);
            at = first + count * size;
        }
        return String.join(" ", parts);
    }

    private static String hex(Reply reply, int offset, int length) {
        return HexFormat.of().formatHex(reply.slice(offset, length));
    }
}
