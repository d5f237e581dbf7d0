package org.oko.systemtests.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.oko.vswitch.client.RuleRequest.rule;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.oko.bpf.Target;
import org.oko.lab.SwitchKind;
import org.oko.pipeline.Match;
import org.oko.tools.run.Child;
import org.oko.vswitch.client.Reply;
import org.oko.vswitch.client.Requests;
import org.oko.vswitch.client.RuleRequest;
import org.oko.vswitch.client.SamplePrograms;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.linux.Cable;

class InlineKernelSwitchTest extends InlineSwitch {
    private static final int CHANGES = 100;
    private static final byte[] BLOCK_LIST = SamplePrograms.countsListedSources(Target.EXTENDED, 16);

    @Override
    SwitchKind kind() {
        return SwitchKind.KERNEL;
    }

    @Test
    void aKilledAgentAndAHundredPolicyChangesResetNoConnectionAndLetNothingBlockedThrough() throws IOException {
        long stateId = controller.ask(Requests.capabilities()).u64(48);
        controller.require(Requests.load(1, "", Map.of(0, "blocked"), BLOCK_LIST),
            Requests.updateMap(1, 0, List.of(Conformance.entry("198.51.100.7", 0))), policy(1));
        AtomicInteger leaked = new AtomicInteger();
        AtomicInteger carried = new AtomicInteger();
        try (Cable watcher = tap(server, frame -> count(new Reply(frame), leaked, carried));
                Child receiver = server.start("iperf3", "--server", "--one-off")) {
            await().atMost(PATIENCE).until(() -> server.listens(5201));
            try (Child sender = client.start("iperf3", "--client", server.ipv4(), "--time", "300", "--bitrate", "100M");
                    Child flood =
                    client.start("hping3", "--quiet", "--syn", "--spoof", "198.51.100.7", "--destport", "80",
                        "--interval", "u200", "--count", "1500000", server.ipv4())) {
                await().atMost(PATIENCE).until(() -> carried.get() > 100 && blocked(1) > 100);
                long blockedBefore = blocked(1);

                device.kill();
                awaitTraffic(carried);
                device.start();
                controller = port.accept();
                assertThat(controller.ask(Requests.capabilities()).u64(48)).as("state id").isEqualTo(stateId);
                assertThat(blocked(1)).as("drops counted while no agent ran").isGreaterThan(blockedBefore);

                for (int program = 2; program <= CHANGES + 1; program++) {
                    controller.require(Requests.load(program, "", Map.of(0, "blocked"), BLOCK_LIST), policy(program),
                        Requests.unload(program - 1));
                }
                awaitTraffic(carried);
                assertThat(List.of(sender, receiver, flood)).allMatch(Child::alive);
                assertThat(client.check("nstat", "--ignore", "--noupdate", "--zeros", "TcpEstabResets"))
                    .containsPattern("TcpEstabResets +0 ");
            }
        }
        assertThat(leaked).hasValue(0);
    }

    @Test
    void whatAKilledAgentLeftForwardsUntilItIsDetached() {
        controller.require(rule(0, 1, Match.ANY).output(Ports.NORMAL).add());
        device.kill();
        await().atMost(PATIENCE).until(this::pings);
        assertThat(Oko.run("--state", state, "--detach").status()).isZero();
        await().atMost(PATIENCE).until(() -> !pings());
    }

    private static byte[] policy(int program) {
        return Requests.batch(RuleRequest.deleteAll(), rule(0, 1000 + program, Match.ANY.ipv4()).program(program).add(),
            rule(0, 1, Match.ANY).goTo(program).add(), rule(program, 1, Match.ANY).output(Ports.NORMAL).add());
    }

    private static void count(Reply frame, AtomicInteger leaked, AtomicInteger carried) {
        if (frame.u16(12) == Match.IPV4) {
            (frame.u8(26) == 198 ? leaked : carried).incrementAndGet();
        }
    }

    private long blocked(int program) {
        byte[] value = controller.ask(Requests.dumpMap(program, 0)).entries().getFirst().value();
        return ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN).getLong();
    }

    private static void awaitTraffic(AtomicInteger carried) {
        int before = carried.get();
        await().atMost(PATIENCE).until(() -> carried.get() > before + 100);
    }
}
