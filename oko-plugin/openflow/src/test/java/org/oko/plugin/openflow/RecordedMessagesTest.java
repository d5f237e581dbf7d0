package org.oko.plugin.openflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.Match;
import org.oko.plugin.openflow.wire.Dialect;
import org.oko.plugin.openflow.wire.FlowEntry;
import org.oko.plugin.openflow.wire.FlowMod;
import org.oko.plugin.openflow.wire.Instructions;
import org.oko.plugin.openflow.wire.MalformedMessageException;
import org.oko.plugin.openflow.wire.Oxm;
import org.oko.plugin.openflow.wire.Replies;
import org.oko.plugin.openflow.wire.Reply;
import org.oko.plugin.openflow.wire.Request;

/** The codecs against messages recorded from upstream Oko. */
class RecordedMessagesTest {
    private static final HexFormat HEX = HexFormat.of();
    /** Wrong on purpose, in ways that the encoders cannot be. */
    private static final Set<String> MALFORMED = Set.of("error.load_len_too_big", "error.load_truncated",
        "error.update_short_body", "error.dump_short_body", "error.unknown_subtype_35", "error.standard_flow_mod",
        "error.standard_table_miss");

    static Stream<Vector> requests() {
        return Vector.ALL.stream().filter(vector -> vector.toSwitch() && !MALFORMED.contains(vector.name())
            && (Set.of("EXPERIMENTER", "FLOW_MOD", "BARRIER_REQUEST").contains(vector.type()) || isFlowStats(vector)));
    }

    static Stream<Vector> replies() {
        return Vector.ALL.stream().filter(vector -> !vector.toSwitch()
            && (Set.of("EXPERIMENTER", "ERROR", "PACKET_IN", "BARRIER_REPLY").contains(vector.type())
                || isFlowStats(vector)));
    }

    @ParameterizedTest
    @MethodSource("requests")
    void aRequestIsEncodedByteForByte(Vector vector) {
        assertThat(HEX.formatHex(Request.encode(List.of(request(vector)), vector.number("xid"))))
            .isEqualTo(HEX.formatHex(vector.bytes()));
    }

    @ParameterizedTest
    @MethodSource("replies")
    void aReplyIsDecodedFieldForField(Vector vector) {
        Reply reply = Replies.decode(vector.bytes()[1], vector.body());
        switch (vector.type()) {
            case "ERROR" -> assertThat(reply)
                .isEqualTo(new Reply.Refusal(vector.number("err_type"), vector.number("err_code"), ""));
            case "EXPERIMENTER" -> assertDumps(((Reply.MapDumps) reply).maps(), vector);
            case "PACKET_IN" -> assertThat(reply).usingRecursiveComparison().isEqualTo(new Reply.Packet(
                vector.number("cookie"), 1, vector.number("total_len"), tail(vector, vector.number("data_len"))));
            case "BARRIER_REPLY" -> assertThat(reply).isEqualTo(new Reply.BarrierDone());
            default -> assertThat(((Reply.Flows) reply).entries()).usingRecursiveComparison()
                .isEqualTo(vector.fields().get("flows").valueStream().map(RecordedMessagesTest::flow).toList());
        }
    }

    @Test
    void matchesAndInstructionsAreBuiltAsRecorded() {
        Vector add = Vector.named("flow.add.filter");

        assertThat(Oxm.encode(Match.ANY.inPort(1))).isEqualTo(add.hex("match_oxm_hex"));
        assertThat(new Instructions().output(2).toBytes()).isEqualTo(add.hex("instructions_hex"));
    }

    @Test
    void onlyAnOkoSwitchsAnswerToTheProbeShowsOko() {
        assertThat(Stream.of("probe.error", "error.slave_probe.error", "plain_ovs.probe.error")
            .map(name -> ((Reply.Refusal) Replies.decode(1, Vector.named(name).body())).showsOko()))
            .containsExactly(true, true, false);
    }

    @Test
    void aMessageThatWouldWrapItsLengthIsRefused() {
        assertThat(Request.encode(List.of(new Dialect.LoadProgram(1, new byte[65_511])), 0)).hasSize(65_535);
        assertThatIllegalArgumentException()
            .isThrownBy(() -> Request.encode(List.of(new Dialect.LoadProgram(1, new byte[65_512])), 0));
    }

    @Test
    void aDumpCutAnywhereIsMalformed() {
        byte[] body = Vector.named("dump.two_maps.reply").body();

        IntStream.range(0, body.length).forEach(length -> assertThatThrownBy(
            () -> Replies.decode(4, Arrays.copyOf(body, length))).isInstanceOf(MalformedMessageException.class));
    }

    @Test
    void aDamagedReplyIsReadOrMalformedAndNothingElse() {
        Random random = new Random(1);
        List<Vector> replies = replies().filter(vector -> vector.body().length > 0).toList();
        for (int round = 0; round < (Boolean.getBoolean("oko.long") ? 2_000_000 : 20_000); round++) {
            Vector vector = replies.get(random.nextInt(replies.size()));
            byte[] body = vector.body();
            for (int flips = random.nextInt(4); flips >= 0; flips--) {
                body[random.nextInt(body.length)] =
                    (byte) (random.nextBoolean() ? random.nextInt() : -random.nextInt(2));
            }
            Throwable failure = catchThrowable(() -> {
                if (Replies.decode(vector.bytes()[1], body) instanceof Reply.MapDumps dumps) {
                    dumps.maps().forEach(Reply.MapData::entries);
                }
            });
            if (failure != null) {
                assertThat(failure).as(() -> HEX.formatHex(body)).isInstanceOf(MalformedMessageException.class);
            }
        }
    }

    private static boolean isFlowStats(Vector vector) {
        return vector.fields().path("multipart_type").asInt() == 1;
    }

    private static Request request(Vector vector) {
        return switch (vector.type()) {
            case "BARRIER_REQUEST" -> new Request.Barrier();
            case "MULTIPART_REQUEST" -> Request.FlowStats.ALL;
            // In some recordings the field "command" holds the command line instead.
            case "FLOW_MOD" -> new FlowMod(FlowMod.Command.values()[vector.bytes()[25]],
                vector.fields().get("cookie").asLong(), vector.fields().get("cookie_mask").asLong(),
                vector.number("table_id"), vector.number("priority"), vector.number("idle_timeout"),
                vector.number("hard_timeout"), vector.number("flags"), vector.number("filter_prog"),
                vector.hex("match_oxm_hex"), vector.hex("instructions_hex"), 0);
            default -> experimenter(vector, vector.number("filter_prog"));
        };
    }

    private static Request experimenter(Vector vector, int program) {
        if (vector.number("subtype") == 31) {
            return new Dialect.LoadProgram(program, tail(vector, vector.number("file_len")));
        }
        if (vector.number("subtype") == 33) {
            return new Dialect.DumpMaps(program,
                vector.fields().get("map_ids_little_endian").valueStream().map(JsonNode::asInt).toList());
        }
        int keySize = vector.number("key_size");
        int valueSize = vector.number("value_size");
        return new Dialect.UpdateMap(program, vector.number("map"), keySize, valueSize, new Reply.MapData(program, 0,
            keySize, valueSize, vector.number("nb_elems"), vector.hex("entries_hex"), false).entries());
    }

    private static void assertDumps(List<Reply.MapData> maps, Vector vector) {
        assertThat(maps).hasSize(vector.number("nb_maps"));
        for (int index = 0; index < maps.size(); index++) {
            Reply.MapData map = maps.get(index);
            JsonNode expected = vector.fields().get("maps").get(index);
            assertThat(List.of(map.program(), map.map(), map.keySize(), map.valueSize())).containsExactly(
                vector.number("filter_prog"), expected.get("map").asInt(), expected.get("key_size").asInt(),
                expected.get("value_size").asInt());
            assertThat(map.entries()).isEqualTo(expected.get("entries").valueStream()
                .map(entry -> new MapEntry(hex(entry, "key"), hex(entry, "value"))).toList());
        }
    }

    private static FlowEntry flow(JsonNode flow) {
        return new FlowEntry(flow.get("table_id").asInt(), flow.get("duration_sec").asLong(),
            flow.get("priority").asInt(),
            flow.get("filter_prog").asInt(), flow.get("idle_timeout").asInt(), flow.get("hard_timeout").asInt(),
            flow.get("flags").asInt(), flow.get("cookie").asLong(), flow.get("packet_count").asLong(),
            flow.get("byte_count").asLong(), hex(flow, "match_oxm_hex"), hex(flow, "instructions_hex"));
    }

    private static byte[] hex(JsonNode node, String field) {
        return HEX.parseHex(node.get(field).asText());
    }

    private static byte[] tail(Vector vector, int length) {
        return Arrays.copyOfRange(vector.bytes(), vector.bytes().length - length, vector.bytes().length);
    }
}
