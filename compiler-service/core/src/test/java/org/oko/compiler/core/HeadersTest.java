package org.oko.compiler.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.bpf.BpfMap;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;
import org.oko.bpf.Program;
import org.oko.bpf.Target;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.packet.TcpOptions;

class HeadersTest {
    private static final String SOURCE = """
        #include "oko.h"
        struct seen { oko_ip source; u64 payload; struct oko_tcp_options options; };
        OKO_HASH(last, u32, struct seen, 1);
        u64 entry(void *frame, u64 length)
        {
            struct oko_packet packet;
            struct oko_tcp tcp;
            struct seen seen;
            if (!oko_parse(&packet, frame, length) || !oko_parse_tcp(&packet, &tcp)) {
                return OKO_NO_MATCH;
            }
            oko_parse_tcp_options(&packet, &tcp, &seen.options);
            seen.source = packet.source;
            seen.payload = tcp.payload_length;
            u32 key = 0;
            oko_update(last, &key, &seen);
            return OKO_MATCH;
        }
        """;

    @Test
    void aPrefixMapIsSearchedByAddressIsListedByMeaningAndIsRefusedForUpstreamByName() throws Exception {
        CSource source = CSource.of("a.c", """
            #include "oko.h"
            OKO_PREFIX_MAP(networks, OKO_MAX_PREFIXES);
            u64 entry(void *frame, u64 length)
            {
                struct oko_packet packet;
                return oko_parse(&packet, frame, length) ? oko_prefix_value(networks, &packet.source) : 0;
            }
            """);
        BpfObject object = new Compiler().compile(source, Map.of(), Target.EXTENDED).object();
        Program program = Program.compile(object, Program.createMaps(object, () -> 0), () -> 0);
        ((BpfMap.InMemory) program.map("networks")).fill((high, low) -> (int) (high >>> 32) + (int) low);
        assertThat(Stream.of("0.0.1.2", "0:7::5", "0.0.0.0").map(from -> PacketBuilder.udp(from, 1, from, 2).build())
            .map(frame -> program.run(frame, 0, frame.length))).containsExactly(258L, 12L, 0L);
        MapDef map = object.map("networks");
        assertThat(map.maxEntries()).isEqualTo(MapDef.MAX_PREFIXES);
        assertThat(map.key().toText(new byte[16]) + " " + map.value().toText(new byte[] {1, 0, 0, 0, 8, 0, 0, 0}))
            .isEqualTo(":: value=1 length=8");
        assertThatThrownBy(() -> new Compiler().compile(source, Map.of(), Target.UPSTREAM))
            .hasMessageContaining("upstream Oko has no prefix maps");
    }

    @ParameterizedTest
    @EnumSource
    void theParsersFindAddressesAndOptionsBehindTagsAndExtensionHeaders(Target target) throws Exception {
        BpfObject object = new Compiler().compile(CSource.of("a.c", SOURCE), Map.of(), target).object();
        Program program = Program.interpret(object, Program.createMaps(object, () -> 0), () -> 0);
        var options = new TcpOptions().mss(1380).sackPermitted().timestamps(4_000_000_000L, 9).nop().windowScale(7)
            .nop().nop().sack(11, 12, 13, 14);
        for (PacketBuilder packet : List.of(
                PacketBuilder.tcp("172.16.0.14", 1, "192.0.2.2", 2).vlan(1).vlan(2).ipOptions(new byte[8]),
                PacketBuilder.tcp("2001:db8::1", 1, "2001:db8::2", 2).extension(0, new byte[14]))) {
            byte[] frame = packet.flags(Headers.ACK).options(options).payload(5).build();
            assertThat(seen(program, frame)).containsAllEntriesOf(Map.of(
                "source", new Headers().parse(frame).source().toString(), "payload", "5", "options.mss", "1380",
                "options.window_scale", "7", "options.sack_permitted", "1", "options.timestamp", "4000000000",
                "options.timestamp_echo", "9", "options.sack_blocks", "2", "options.sack_right", "12"));
            assertThat(seen(program, packet.options(new TcpOptions().mss(536).raw(8, 10, 1, 1)).build()))
                .as("a cut-off option").containsEntry("options.mss", "536").containsEntry("options.has_timestamp", "0");
            assertThat(seen(program, packet.options(new TcpOptions().endOfList().mss(536)).build()))
                .as("an option after the end").containsEntry("options.mss", "0");
            assertThat(program.run(frame, 0, frame.length - 6)).as("a cut-off header").isZero();
        }
    }

    @Test
    void aLengthOfZeroStandsOnlyForOneThatTheFieldCannotHold() throws Exception {
        BpfObject object = new Compiler().compile(CSource.of("a.c", SOURCE), Map.of(), Target.EXTENDED).object();
        Program program = Program.interpret(object, Program.createMaps(object, () -> 0), () -> 0);
        Map.of(65_496, PacketBuilder.tcp("192.0.2.1", 1, "192.0.2.2", 2).vlan(1),
            65_516, PacketBuilder.tcp("2001:db8::1", 1, "2001:db8::2", 2)).forEach((least, packet) -> {
                byte[] frame = packet.payload(least).build();
                assertThat(seen(program, frame)).containsEntry("payload", least.toString());
                assertThat(program.run(frame, 0, frame.length - 1)).isZero();
            });
    }

    private static Map<String, String> seen(Program program, byte[] frame) {
        assertThat(program.run(frame, 0, frame.length)).isEqualTo(1);
        BpfMap map = program.map("last");
        Map<String, String> fields = new HashMap<>();
        map.drain((key, value) -> fields.putAll(map.def().value().format(value)));
        return fields;
    }
}
