package org.oko.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.oko.vswitch.client.RuleRequest.rule;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.Field;
import org.oko.pipeline.MaskedPort;
import org.oko.pipeline.Match;
import org.oko.vswitch.client.Reply;
import org.oko.vswitch.client.Requests;
import org.oko.vswitch.client.RuleRequest;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.wire.OpenFlow;

/** Has another implementation read what the switch sends in the standard layouts. */
class OpenVSwitchDecodesUsTest {
    private static final Path TOOL = Path.of("/usr/bin/ovs-ofctl");

    @BeforeAll
    static void needTheTool() {
        assumeTrue(Files.isExecutable(TOOL), "Open vSwitch is not installed");
    }

    private static String decode(Reply message) throws IOException {
        Process process = new ProcessBuilder(TOOL.toString(), "ofp-parse", "-").redirectErrorStream(true).start();
        try (var in = process.getOutputStream()) {
            in.write(message.bytes());
        }
        return new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    }

    @Test
    void everyReplyThatAControllerAsksForOnConnecting() throws IOException {
        Map<byte[], String> expected = Map.of(
            Requests.empty(OpenFlow.FEATURES_REQUEST), "n_tables:254, n_buffers:0",
            Requests.empty(OpenFlow.GET_CONFIG_REQUEST), "frags=normal miss_send_len=128",
            Requests.empty(OpenFlow.GET_ASYNC_REQUEST), "PACKET_IN: no_match action",
            Requests.multipart(0).finish(), "Hardware: Oko switch, jvm datapath",
            Requests.multipart(3).finish(), "active=0, lookup=1, matched=0",
            Requests.portStats(1), "rx pkts=1, bytes=60, drop=0",
            Requests.multipart(8).finish(), "Types:  0x0",
            Requests.multipart(11).finish(), "max_meter:0",
            Requests.multipart(12).finish(), "instructions: apply_actions write_metadata goto_table",
            Requests.multipart(13).finish(), "2(p2): addr:02:4f:4b:00:00:02");
        try (Wired wired = Wired.start()) {
            wired.device().inject(1, Wired.FRAME);
            for (Map.Entry<byte[], String> pair : expected.entrySet()) {
                assertThat(decode(wired.controller().require(pair.getKey()).getFirst())).contains(pair.getValue())
                    .doesNotContain("***");
            }
        }
    }

    @Test
    void everyMatchField() throws IOException {
        Match v4 = Match.ANY.ipv4();
        Map<Match, String> expected = Map.of(
            Match.ANY.inPort(2).metadata(0x10, 0xf0).vlan(7).with(Field.VLAN_PCP, 3)
                .with(Field.ETH_SRC, 0x0a0b0c0d0e0fL)
                .with(Field.ETH_DST, 1L << 40, 1L << 40),
            "metadata=0x10/0xf0 in_port=2 dl_vlan=7 dl_vlan_pcp=3 dl_src=0a:0b:0c:0d:0e:0f"
                + " dl_dst=01:00:00:00:00:00/01:",
            v4.source(IpPrefix.parse("10.0.0.0/8")).destination(IpPrefix.parse("1.2.3.4/32")).with(Field.IP_DSCP, 8)
                .with(Field.IP_ECN, 2).laterFragment().with(Field.IP_TTL, 9),
                "nw_src=10.0.0.0/8 nw_dst=1.2.3.4 nw_tos=32 nw_ecn=2 nw_frag=later nw_ttl=9",
            v4.syn().sourcePort(1).destinationPort(new MaskedPort(0x400, 0xfc00)),
            "tcp, tp_src=1 tp_dst=0x400/0xfc00 tcp_flags=+syn-ack",
            v4.udp().sourcePort(3).destinationPort(4), "udp, tp_src=3 tp_dst=4",
            v4.protocol(Match.SCTP).sourcePort(5).destinationPort(6), "sctp, tp_src=5 tp_dst=6",
            v4.icmpType(3).icmpCode(4), "icmp, icmp_type=3 icmp_code=4",
            Match.ANY.arp().with(Field.ARP_OP, 2).with(Field.ARP_SPA, 0x01020304).with(Field.ARP_TPA, 0x05060708),
            "arp_op=2 arp_spa=1.2.3.4 arp_tpa=5.6.7.8",
            Match.ANY.source(IpPrefix.parse("fd00::/65")).destination(IpPrefix.parse("fd00::2/128")).icmpType(1)
                .icmpCode(2),
            "icmp6, ipv6_src=fd00::/65 ipv6_dst=fd00::2 icmp_type=1 icmp_code=2");
        assertThat(expected.keySet().stream().flatMap(match -> match.fields().stream()))
            .as("all but our own").containsAll(EnumSet.complementOf(EnumSet.of(Field.IP_LENGTH)));
        try (Wired wired = Wired.start()) {
            for (Map.Entry<Match, String> pair : expected.entrySet()) {
                wired.controller()
                    .require(rule(0, 1, pair.getKey()).options(0, 0, Flow.Options.SEND_FLOW_REMOVED).add(),
                    RuleRequest.deleteAll());
                assertThat(decode(wired.controller().awaitEvent(OpenFlow.FLOW_REMOVED)))
                    .contains(List.of(pair.getValue().split(" ")));
            }
        }
    }
}
