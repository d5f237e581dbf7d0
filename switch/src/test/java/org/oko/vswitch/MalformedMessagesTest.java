package org.oko.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.vswitch.client.RuleRequest.rule;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.bpf.Target;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.Match;
import org.oko.vswitch.client.ControllerPort;
import org.oko.vswitch.client.Reply;
import org.oko.vswitch.client.Requests;
import org.oko.vswitch.client.SamplePrograms;
import org.oko.vswitch.client.WireClient;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.wire.OpenFlow;
import org.oko.vswitch.wire.Out;

class MalformedMessagesTest {
    private static final int ROUNDS = Boolean.getBoolean("oko.long") ? 500_000 : 15_000;
    private static final byte[] PROGRAM = SamplePrograms.countsListedSources(Target.EXTENDED, 64);

    @Test
    void mutatedMessagesGetErrorsAndNeverCostTheConnection() throws IOException {
        byte[] flowMod = rule(0, 5, Match.ANY.vlan(3).source(IpPrefix.parse("fd00::/9")).syn().fragment(false))
            .program(1).sendMaps(1).toController(9).writeMetadata(1, 1).goTo(2).add();
        List<byte[]> seeds = List.of(flowMod, Requests.batch(flowMod, flowMod),
            rule(0, 6, Wired.UDP).program(1).output(Ports.NORMAL).add(), Requests.loadProgram(1, PROGRAM),
            Requests.load(2, "label", Map.of(0, "shared"), PROGRAM), Requests.unload(2), Requests.listPrograms(),
            Requests.updateMap(1, 0, List.of(new MapEntry(new byte[4], new byte[8]))), Requests.dumpMap(1, 0),
            Requests.mapDump(1, 0, true), Requests.mapLookup(1, 0, new byte[4]), Requests.mapDelete(1, 0, new byte[4]),
            Requests.flowStats(), Requests.portStats(1), Requests.packetOut(1, Ports.TABLE, Wired.FRAME),
            Requests.role(Requests.MASTER, 1), Requests.capabilities(), Requests.counters());
        Random random = new Random(1);
        long errors = 0;
        try (Wired wired = Wired.start()) {
            WireClient controller = wired.controller();
            controller.require(Requests.capabilities(), Requests.loadProgram(1, PROGRAM));
            for (int round = 0; round < ROUNDS; round += 100) {
                errors += controller.exchange(IntStream.range(0, 100)
                        .mapToObj(index -> mutate(seeds.get(random.nextInt(seeds.size())), random))
                        .toArray(byte[][]::new))
                    .stream().filter(reply -> reply.type() == OpenFlow.ERROR).count();
                controller.require(Requests.role(Requests.EQUAL, 0));
                wired.device().inject(1, Wired.FRAME);
                controller.takeEvents();
            }
        }
        assertThat(errors).as("both refused and accepted messages").isBetween(ROUNDS / 3L, ROUNDS * 19L / 20);
    }

    /** Keeps the framing and the xid, so that the stream stays in step. */
    private static byte[] mutate(byte[] seed, Random random) {
        byte[] message =
            Arrays.copyOf(seed, random.nextInt(4) == 0 ? random.nextInt(8, seed.length + 16) : seed.length);
        for (int count = random.nextInt(3); count >= 0; count--) {
            message[random.nextInt(message.length)] = (byte) (random.nextBoolean() ? random.nextInt(-1, 32)
                : random.nextInt());
        }
        return Out.message(message[1], Requests.XID).bytes(message, 8, message.length - 8).finish();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', value = {
        "a port without its protocol   | 0001000a80001c020050000000000000                 | (4,9)",
        "a field twice                 | 0001001080000a02080080000a020800                 | (4,10)",
        "an unknown field              | 0001000c800044040000000100000000                 | (4,6)",
        "a mask on the Ethernet type   | 0001000c80000b040800ff0000000000                 | (4,8)",
        "bits outside the mask         | 0001000c80000d041001100000000000                 | (4,5)",
        "a value too wide              | 0001000a80000c02ffff000000000000                 | (4,7)",
        "an instruction of length 0    | 00010004000000000004000000000000                 | (3,7)",
        "an action of length 0         | 000100040000000000040010000000000000000000000000 | (2,1)",
        "an action that edits packets  | 000100040000000000040010000000000018000800000000 | (2,0)",
        "a group                       | 000100040000000000040010000000000016000800000001 | (2,9)",
        "write-actions                 | 00010004000000000003000800000000                 | (3,1)",
        "an unknown instruction        | 00010004000000000063000800000000                 | (3,0)"})
    void aBadRuleGetsTheErrorThatOpenFlowNames(String what, String matchAndInstructions, String error)
            throws IOException {
        byte[] flowMod = Out.message(OpenFlow.FLOW_MOD, 2).bytes(rule(0, 1, Match.ANY).add(), 8, 48)
            .bytes(HexFormat.of().parseHex(matchAndInstructions)).finish();
        try (Wired wired = Wired.start()) {
            assertThat(wired.controller().refused(flowMod).error()).as(what).isEqualTo(error);
            assertThat(wired.device().status().rules()).isEmpty();
        }
    }

    @Test
    void partsOutOfSequenceOrPastTheLimitAreRefusedAndTheNextPayloadWorks() throws IOException {
        try (Wired wired = Wired.start()) {
            WireClient controller = wired.controller();
            controller.require(Requests.capabilities(), Requests.extension(12).u32(100).u32(0).pad(10).finish());
            assertThat(controller.refused(Requests.extension(12).u32(100).u32(20).pad(10).finish()).error())
                .isEqualTo("(oko,1)");
            assertThat(controller.refused(Requests.extension(3).u32(-1).u32(0).pad(10).finish()).error())
                .isEqualTo("(oko,10)");
            controller.require(Requests.inParts(12, rule(0, 1, Match.ANY).output(2).add(), 7));
            assertThat(wired.device().forwards(1, Wired.FRAME)).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', value = {
        "a length below a header's | 0400000800000001 0414000400000002 | (1,6)",
        "OpenFlow 1.0              | 0100000800000001                  | (0,0)",
        "a bitmap without 1.3      | 0500001000000001 0001000800000022 | (0,0)",
        "no HELLO                  | 0405000800000001                  | (0,0)",
        "an end inside a message   | 0400000800000001 040e006000000002 |"})
    void aBrokenStreamCostsOnlyItsOwnConnection(String what, String stream, String error) throws IOException {
        try (ControllerPort broken = new ControllerPort();
                Wired wired = Wired.start(EmbeddedSwitch.builder(1).controller(broken.address()))) {
            wired.controller().require(rule(0, 1, Match.ANY).output(2).add());
            try (Socket socket = broken.acceptSocket()) {
                DataInputStream in = new DataInputStream(socket.getInputStream());
                WireClient.read(in);
                socket.getOutputStream().write(HexFormat.of().parseHex(stream.replace(" ", "")));
                socket.shutdownOutput();
                byte[] rest = in.readAllBytes();
                assertThat(rest.length == 0 ? null : new Reply(rest).error()).as(what).isEqualTo(error);
            }
            try (WireClient again = broken.accept()) {
                assertThat(again.ask(Requests.aggregateStats()).u32(32)).isEqualTo(1);
            }
            assertThat(wired.controller().exchange()).isEmpty();
            assertThat(wired.device().forwards(1, Wired.FRAME)).isTrue();
        }
    }
}
