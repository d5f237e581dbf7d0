package org.oko.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.oko.packet.IpPrefix;

class MatchTest {
    private static final Match WEB = Match.ANY.destination(IpPrefix.parse("192.0.2.0/24")).tcp().destinationPort(80);

    @Test
    void theOrderOfBuildingAndBitsOutsideAMaskDoNotMatter() {
        Match other = Match.ANY.ipv4().tcp().destinationPort(80).destination(new byte[] {(byte) 192, 0, 2, 77}, 24)
            .source(IpPrefix.ANY_V4).sourcePort(MaskedPort.ANY);
        assertThat(other).isEqualTo(WEB).hasSameHashCodeAs(WEB);
    }

    @Test
    void itPrintsAsPeopleWriteIt() {
        assertThat(WEB.syn())
            .hasToString("eth_type=0x800,ip_proto=6,ipv4_dst=192.0.2.0/24,tcp_dst=80,tcp_flags=0x2/0x12");
        assertThat(Match.ANY.source(IpPrefix.parse("2001:db8::/65")))
            .hasToString("eth_type=0x86dd,ipv6_src=2001:db8:0:0:0:0:0:0/65");
    }

    @Test
    void aMissingPrerequisiteAContradictionOrAValueTooWideIsNamed() {
        assertThatIllegalArgumentException().isThrownBy(Match.ANY::tcp).withMessageContaining("ip_proto needs");
        assertThatIllegalArgumentException().isThrownBy(WEB::ipv6).withMessageContaining("eth_type is matched twice");
        assertThatIllegalArgumentException().isThrownBy(() -> WEB.sourcePort(65_536)).withMessageContaining("65536");
        assertThatIllegalArgumentException().isThrownBy(() -> Match.ANY.vlan(4096)).withMessageContaining("4096");
    }

    @Test
    void aWiderMatchCoversANarrowerOneButNotTheReverse() {
        assertThat(WEB.covers(WEB.syn())).isTrue();
        assertThat(WEB.syn().covers(WEB)).isFalse();
        assertThat(WEB.syn().overlaps(WEB.sourcePort(1))).isTrue();
        assertThat(WEB.overlaps(Match.ANY.ipv4().udp())).isFalse();
    }

    @Test
    void blocksCoverExactlyTheirRangeOnce() {
        Random random = new Random(1);
        assertThat(MaskedPort.covering(0, 65_535)).containsExactly(MaskedPort.ANY);
        assertThat(MaskedPort.covering(1024, 65_535)).hasSize(6);
        for (int round = 0; round < 2000; round++) {
            int first = random.nextInt(65_536);
            int last = random.nextInt(first, 65_536);
            List<MaskedPort> blocks = MaskedPort.covering(first, last);
            for (int port : new int[] {first - 1 & 0xffff, first, last, last + 1 & 0xffff, random.nextInt(65_536)}) {
                assertThat(blocks.stream().filter(block -> (port & block.mask()) == block.value()).count())
                    .isEqualTo(port >= first && port <= last ? 1 : 0);
            }
        }
    }

    @Test
    void aSpecThatNoSwitchCouldHoldIsRefused() {
        Rule rule = Rule.named("web").match(WEB).drop();
        assertThatIllegalArgumentException().isThrownBy(() -> new StageSpec(List.of(), List.of(rule, rule)))
            .withMessageContaining("'web'");
        assertThatIllegalArgumentException()
            .isThrownBy(() -> new StageSpec(List.of(), List.of(Rule.named("a").program("ghost").drop())))
            .withMessageContaining("ghost");
        assertThatIllegalArgumentException().isThrownBy(() -> Rule.named("loop").table(2).goTo(2));
        assertThatIllegalArgumentException().isThrownBy(() -> Rule.named("push").sendMaps("hits").pass());
    }
}
