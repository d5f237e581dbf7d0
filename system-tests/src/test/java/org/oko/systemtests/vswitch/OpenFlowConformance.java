package org.oko.systemtests.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.vswitch.client.RuleRequest.rule;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oko.packet.IpPrefix;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Field;
import org.oko.pipeline.MaskedPort;
import org.oko.pipeline.Match;
import org.oko.vswitch.EmbeddedSwitch.Output;
import org.oko.vswitch.client.Reply;
import org.oko.vswitch.client.Requests;
import org.oko.vswitch.client.WireClient;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowMod.Command;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.wire.OpenFlow;
import org.oko.vswitch.wire.Out;

/** Plain OpenFlow 1.3, as every Oko switch must do it. */
abstract class OpenFlowConformance extends Conformance {
    @Test
    void itNamesItselfAndItsPortsAndEchoes() {
        assertThat(controller.ask(Requests.empty(OpenFlow.FEATURES_REQUEST)).u64(8)).isEqualTo(rig.datapathId());
        Reply ports = controller.ask(Requests.multipart(13).finish());
        assertThat(IntStream.range(0, ports.bytes().length / 64).map(index -> ports.u32(16 + index * 64)))
            .contains(1, 2, 3);
        assertThat(controller.ask(Out.message(OpenFlow.ECHO_REQUEST, 7).u32(42).finish()))
            .hasToString("0403000c000000070000002a");
    }

    @Test
    void theHighestPriorityWinsAndAMissDrops() {
        controller.require(rule(0, 10, UDP).output(2).add(),
            rule(0, 20, UDP.source(IpPrefix.parse("10.1.0.0/16"))).output(3).add());
        expect(udpFrom("10.1.2.3"), 3);
        expect(udpFrom("10.2.2.3"), 2);
        expect(PacketBuilder.tcp("10.1.2.3", 1, "192.0.2.9", 2).payload(20));
    }

    @Test
    void portsAndTcpFlagsMatchUnderMasks() {
        Match block = Match.ANY.ipv4().tcp().destinationPort(new MaskedPort(0x400, 0xfc00));
        controller.require(rule(0, 20, block.syn()).output(3).add(), rule(0, 10, block).output(2).add());
        PacketBuilder packet = PacketBuilder.tcp("10.0.1.1", 5, "192.0.2.9", 2047).payload(20);
        expect(packet.flags(0xc2), 3);
        expect(packet.flags(0x12), 2);
        expect(packet.ports(5, 2048));
    }

    @Test
    void ipv6MatchesBehindAVlanTagAndExtensionHeaders() {
        Match match = Match.ANY.vlan(7).destination(IpPrefix.parse("2001:db8::8000:0/97")).udp().destinationPort(53);
        controller.require(rule(0, 10, match).output(2).add());
        expect(PacketBuilder.udp("2001:db8::1", 9, "2001:db8::8000:5", 53).vlan(7).extension(60, new byte[6]), 2);
        expect(PacketBuilder.udp("2001:db8::1", 9, "2001:db8::8000:5", 53).vlan(8));
        expect(PacketBuilder.udp("2001:db8::1", 9, "2001:db8::7000:5", 53).vlan(7));
    }

    @Test
    void icmpTypesArpAndEthernetAddressesMatch() {
        controller.require(rule(0, 10, Match.ANY.ipv6().icmpType(135)).output(2).add(),
            rule(0, 10, Match.ANY.arp().with(Field.ARP_OP, 1).with(Field.ETH_DST, 1L << 40, 1L << 40)).output(3).add());
        expect(PacketBuilder.icmp("2001:db8::1", "2001:db8::2", 135, 0).payload(16), 2);
        expect(PacketBuilder.icmp("2001:db8::1", "2001:db8::2", 128, 0).payload(16));
        expect(1, new Out().u32(-1).u64(0xffffL << 48 | Rig.STATION).u16(Match.ARP).u64(0x0001080006040001L).pad(38)
            .toBytes(), 3);
    }

    @Test
    void aLaterFragmentHasNoPorts() {
        controller.require(rule(0, 20, UDP.destinationPort(53)).output(2).add(),
            rule(0, 10, Match.ANY.ipv4().laterFragment()).output(3).add());
        expect(udpFrom("10.0.2.1").fragment(64, false), 3);
        expect(udpFrom("10.0.2.1"), 2);
    }

    @Test
    void metadataAndActionsCarryThroughTables() {
        controller.require(rule(0, 10, UDP).output(2).writeMetadata(0xab, 0xff).goTo(5).add(),
            rule(5, 10, Match.ANY).writeMetadata(0x100, 0xf0f).goTo(200).add(),
            rule(200, 10, Match.ANY.metadata(0x1a0, -1)).output(3).add());
        expect(udpFrom("10.0.3.1"), 2, 3);
    }

    @Test
    void aFrameGoesBackOnlyByInPort() {
        controller.require(rule(0, 10, UDP).output(1).output(Ports.FLOOD).add(),
            rule(0, 20, UDP.sourcePort(7)).output(Ports.IN_PORT).add());
        expect(udpFrom("10.0.4.1"), 2, 3);
        expect(udpFrom("10.0.4.1").ports(7, 7), 1);
    }

    @Test
    void normalFloodsUntilItHasLearned() {
        controller.require(rule(0, 10, UDP).output(Ports.NORMAL).add());
        byte[] there = udpFrom("10.0.5.1").macs(Rig.STATION + 50, Rig.STATION + 51).build();
        expect(1, there, 2, 3);
        expect(3, udpFrom("10.0.5.2").macs(Rig.STATION + 51, Rig.STATION + 50).build(), 1);
        expect(1, there, 3);
    }

    @Test
    void aPacketInNamesItsRuleAndReachesEveryController() {
        controller.require(rule(0, 10, UDP).goTo(4).add(), rule(4, 10, UDP).cookie(77, 0).toController(0xffff).add());
        byte[] frame = frame(udpFrom("10.0.6.1"));
        expect(2, frame);
        for (WireClient client : List.of(controller, rig.otherController())) {
            Reply packetIn = client.awaitEvent(OpenFlow.PACKET_IN);
            assertThat(List.of(packetIn.u16(12), packetIn.u8(14), packetIn.u8(15), packetIn.u32(20), packetIn.u32(32)))
                .as("length, reason, table, cookie and port").containsExactly(frame.length, 1, 4, 77, 2);
            assertThat(packetIn.bytes()).endsWith(frame);
        }
    }

    @Test
    void aPacketOutLeavesByItsPortOrGoesThroughTheTables() {
        controller.require(rule(0, 10, UDP).output(3).add());
        byte[] frame = frame(udpFrom("10.0.7.1"));
        controller.require(Requests.packetOut(Ports.CONTROLLER, 2, frame), Requests.packetOut(1, Ports.TABLE, frame));
        assertThat(rig.collect(1)).extracting(Output::port).containsExactlyInAnyOrder(2, 3);
    }

    @Test
    void rulesAndPortsCountAndAModifyKeepsTheCounts() {
        controller.require(rule(0, 10, UDP.sourcePort(808)).output(2).add());
        long sentBefore = controller.ask(Requests.portStats(2)).u64(32);
        byte[] frame = frame(udpFrom("10.0.8.1").ports(808, 1));
        IntStream.range(0, 3).forEach(round -> rig.send(1, frame));
        check(() -> assertThat(rules().getFirst().u64(32)).isEqualTo(3));
        controller.require(rule(0, 10, UDP.sourcePort(808)).output(3).as(Command.MODIFY_STRICT));
        assertThat(rules().getFirst().u64(40)).isEqualTo(3L * frame.length);
        assertThat(controller.ask(Requests.aggregateStats()).u32(32)).isEqualTo(2);
        check(() -> assertThat(controller.ask(Requests.portStats(2)).u64(32) - sentBefore).isGreaterThanOrEqualTo(6));
        expect(1, frame, 3);
    }

    @Test
    void deletesSelectByCookieByWiderMatchOrStrictly() {
        controller.require(rule(0, 10, UDP).cookie(0x11, 0).add(), rule(0, 20, UDP.sourcePort(1)).cookie(0x12, 0).add(),
            rule(1, 30, UDP.sourcePort(2)).cookie(0x21, 0).add(), rule(0, 40, Match.ANY.ipv4()).cookie(0x13, 0).add());
        controller.require(rule(0, 20, UDP).as(Command.DELETE_STRICT));
        assertThat(rules()).hasSize(4);
        controller.require(rule(Flow.ALL_TABLES, 0, UDP).cookie(0x10, 0xf0).as(Command.DELETE));
        assertThat(rules()).extracting(rule -> rule.u16(12)).containsExactlyInAnyOrder(30, 40);
        controller.require(rule(1, 30, UDP.sourcePort(2)).as(Command.DELETE_STRICT));
        assertThat(rules()).extracting(rule -> rule.u16(12)).containsExactly(40);
    }

    @Test
    void timeoutsRemoveRulesAndSayWhy() {
        controller.require(rule(0, 11, UDP).options(1, 0, Flow.Options.SEND_FLOW_REMOVED).add(),
            rule(0, 12, UDP).options(0, 1, Flow.Options.SEND_FLOW_REMOVED).add(), rule(0, 13, UDP).add());
        assertThat(List.of(controller.awaitEvent(OpenFlow.FLOW_REMOVED), controller.awaitEvent(OpenFlow.FLOW_REMOVED)))
            .extracting(removed -> removed.u16(16) + " for reason " + removed.u8(18))
            .containsExactlyInAnyOrder("11 for reason 0", "12 for reason 1");
        assertThat(rules()).extracting(rule -> rule.u16(12)).containsExactly(13);
    }

    @Test
    void manyRulesComeBackInSeveralParts() {
        controller.require(IntStream.rangeClosed(1, 2000)
            .mapToObj(port -> rule(0, 10, UDP.destinationPort(port)).output(2 + port % 2).add())
            .toArray(byte[][]::new));
        assertThat(controller.require(Requests.flowStats())).hasSizeGreaterThan(2);
        assertThat(rules()).hasSize(2000);
        expect(udpFrom("10.0.9.1").ports(1, 1999), 3);
    }

    @Test
    void anOverlapIsRefusedWhenAskedFor() {
        controller.require(rule(0, 10, UDP.sourcePort(1)).add());
        assertThat(controller.refused(rule(0, 10, UDP.destinationPort(2)).options(0, 0, Flow.Options.CHECK_OVERLAP)
            .add()).error()).isEqualTo("(5,3)");
        assertThat(rules()).hasSize(1);
    }

    @Test
    void aNewMasterMakesTheOldOneASlaveThatCannotWrite() {
        WireClient other = rig.otherController();
        assertThat(other.ask(Requests.role(Requests.MASTER, 5)).u32(8)).isEqualTo(Requests.MASTER);
        assertThat(controller.refused(Requests.role(Requests.MASTER, 4)).error()).isEqualTo("(11,0)");
        controller.require(Requests.role(Requests.MASTER, 6), rule(0, 10, UDP).toController(64).add());
        assertThat(other.ask(Requests.role(0, 0)).u32(8)).isEqualTo(Requests.SLAVE);
        assertThat(other.refused(rule(0, 1, UDP).add()).error()).isEqualTo("(1,10)");
        assertThat(other.refused(Requests.probe()).error()).isEqualTo("(1,10)");
        expect(udpFrom("10.0.10.1"));
        controller.awaitEvent(OpenFlow.PACKET_IN);
        assertThat(other.takeEvents()).noneMatch(event -> event.type() == OpenFlow.PACKET_IN);
    }

    @Test
    void itReconnectsAndKeepsItsRules() throws IOException {
        controller.require(rule(0, 10, UDP).output(2).add());
        rig.reconnectOther();
        assertThat(rig.otherController().ask(Requests.aggregateStats()).u32(32)).isEqualTo(2);
        expect(udpFrom("10.0.11.1"), 2);
    }

    @Test
    void unknownRequestsGetTheirErrors() {
        assertThat(controller.refused(Requests.empty(99)).error()).isEqualTo("(1,1)");
        assertThat(controller.refused(Requests.multipart(77).finish()).error()).isEqualTo("(1,2)");
        assertThat(controller.refused(Out.experimenter(0x123456, 1, 2).finish()).error()).isEqualTo("(1,3)");
        assertThat(controller.refused(rule(3, 1, UDP).goTo(3).add()).error()).isEqualTo("(3,2)");
        assertThat(controller.refused(rule(0, 1, UDP).output(0xfffffff0).add()).error()).isEqualTo("(2,4)");
    }
}
