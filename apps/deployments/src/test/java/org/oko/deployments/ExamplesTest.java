package org.oko.deployments;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.bpf.Target;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Capabilities;
import org.oko.plugin.testkit.OfflineSwitch;

class ExamplesTest extends DeploymentsTestBase {
    private static final String EVERYTHING = "'rule':[{'name':'r'," + DROP + "}]";

    private OfflineSwitch run(String example, Target target, String instance) {
        OfflineSwitch device = node.attach(1,
            target == Target.UPSTREAM ? Capabilities.UPSTREAM : Capabilities.EXTENDED);
        node.load(example, Fixture.example(example));
        assertThat(node.deploy("{'name':'d','program':'%s','instance':[{'name':'main',%s}],%s}"
            .formatted(example, instance, EVERYTHING)).switches().getFirst().reason()).isNull();
        return device;
    }

    @ParameterizedTest
    @EnumSource
    void theAccessListPrefersAnEntryWithAPort(Target target) {
        OfflineSwitch device = run("acl", target, "'map':[{'name':'acl','entry':["
            + "{'key':'source=172.16.0.14','value':'decision=DENY'},"
            + "{'key':'source=172.16.0.14 port=53','value':'decision=ALLOW'},"
            + "{'key':'source=2001:db8::1 port=22','value':'decision=DENY'}]}]");
        assertThat(device.passes(udp("172.16.0.14", 53))).isTrue();
        assertThat(device.passes(udp("172.16.0.14", 54))).isFalse();
        assertThat(device.passes(udp("14.0.16.172", 54))).isTrue();
        assertThat(device.passes(PacketBuilder.tcp("2001:db8::1", 9, "2001:db8::2", 22))).isFalse();
        assertThat(device.passes(PacketBuilder.tcp("2001:db8::1", 22, "2001:db8::2", 9))).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void theAccessListCanDenyByDefault(Target target) {
        OfflineSwitch device = run("acl", target, "'parameter':[{'name':'deny_by_default','value':'1'}],"
            + "'map':[{'name':'acl','entry':[{'key':'source=10.0.0.1','value':'decision=ALLOW'}]}]");
        assertThat(device.passes(udp("10.0.0.1", 53))).isTrue();
        assertThat(device.passes(udp("10.0.0.3", 53))).isFalse();
    }

    @Test
    void theRejecterAnswersAtItsRateAndDropsAll() {
        OfflineSwitch device = run("reject", Target.EXTENDED,
            "'parameter':[{'name':'answers_per_second','value':'3'}]");
        assertThat(IntStream.range(0, 9).filter(host -> !device.passes(udp("10.0.1." + host, 53))
            && device.answer().isPresent())).containsExactly(0, 1, 2);
    }

    @ParameterizedTest
    @EnumSource
    void theRateLimiterCutsAHeavySourceToItsLimitInEachWindowAndSparesThousandsOfLightOnes(Target target) {
        OfflineSwitch device = run("rate-limit", target, "'parameter':[{'name':'limit','value':'20'}]");
        for (int window = 0; window < 2; window++) {
            int heavyPassed = 0;
            for (int host = 0; host < 5000; host++) {
                assertThat(device.passes(udp("10.1." + host / 256 + "." + host % 256, 53))).isTrue();
                heavyPassed += device.passes(udp("10.9.9.9", 53)) ? 1 : 0;
            }
            assertThat(heavyPassed).isEqualTo(20);
            device.clock.addAndGet(TimeUnit.SECONDS.toNanos(1));
        }
    }
}
