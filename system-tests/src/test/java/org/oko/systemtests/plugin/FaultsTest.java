package org.oko.systemtests.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;
import static org.oko.systemtests.Form.LONG;
import static org.oko.systemtests.plugin.Operator.UDP;
import static org.oko.systemtests.plugin.Operator.udp;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Wait;
import org.oko.vswitch.EmbeddedSwitch;

/** Kills, broken connections and damaged messages in the middle of changes. */
class FaultsTest {
    private static final int ROLE_REPLY = 25;
    private static final List<String> HOSTS = IntStream.rangeClosed(1, 4).mapToObj(host -> "10.7.0." + host).toList();

    private final Controller controller = SharedController.get();
    private final Operator operator = new Operator(controller.restconf());
    private final FaultyWire wire = new FaultyWire(controller.okoPort());
    private final EmbeddedSwitch.Builder builder = EmbeddedSwitch.builder(5100).controller(wire.address());
    private EmbeddedSwitch device;

    private enum Victim { CONNECTION, SWITCH, SIDECAR, CONTROLLER }

    FaultsTest() throws IOException {
    }

    @BeforeEach
    void loadTwoVersions() {
        operator.load(1);
        operator.load(2);
    }

    @AfterEach
    void clean() throws IOException {
        device.close();
        wire.close();
        controller.start();
        operator.removeAllConfig();
        eventually().until(() -> operator.state(device.id()).isMissingNode());
    }

    @Test
    void killsAtRandomPointsOfDeployUpgradeAndDeleteConvergeToTheConfig() {
        device = builder.start();
        operator.awaitStatus(device.id(), "ready");
        Random random = new Random(2);
        // Each death of the controller costs a boot. The short form leaves those to the plugin's ConvergenceTest.
        List<Victim> victims = new ArrayList<>(Collections.nCopies(LONG ? 3 : 0, Victim.CONTROLLER));
        for (int round = 0; round < (LONG ? 15 : 2); round++) {
            victims.addAll(List.of(Victim.CONNECTION, Victim.SWITCH, Victim.SIDECAR));
        }
        Collections.shuffle(victims, random);

        for (int step = 0; step < victims.size(); step++) {
            int version = (step + 1) % 3;
            List<String> denied =
                version == 0 ? List.of() : HOSTS.stream().filter(host -> random.nextBoolean()).toList();
            // A deployment and an upgrade take at least 7 messages, and a deletion 5.
            CompletableFuture<Void> struck = strike(victims.get(step), 1 + random.nextInt(version == 0 ? 5 : 7));
            change(version, denied);
            eventually().until(struck::isDone);
            recover(victims.get(step));

            eventually().alias("step " + step + ", " + victims.get(step)).untilAsserted(() -> {
                assertThat(blocked()).isEqualTo(denied);
                assertThat(device.status().programs()).hasSize(version == 0 ? 0 : 1);
            });
            if (version != 0) {
                operator.awaitActive(device.id(), version);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUpgradeUnderTrafficLetsNoBlockedPacketThroughAndDropsNoAllowedOne(boolean upstreamLimits) {
        device = builder.upstreamLimits(upstreamLimits).start();
        operator.deploy(device.id(), 1, UDP, HOSTS.subList(0, 1));
        operator.deny(device.id(), HOSTS.get(1));
        AtomicBoolean done = new AtomicBoolean();
        AtomicInteger rounds = new AtomicInteger();
        CompletableFuture<Void> traffic = CompletableFuture.runAsync(() -> {
            while (!done.get()) {
                assertThat(blocked()).isEqualTo(HOSTS.subList(0, 2));
                rounds.incrementAndGet();
                LockSupport.parkNanos(20_000);
            }
        }, task -> Thread.ofPlatform().start(task));

        try {
            for (int upgrade = 1; upgrade <= (LONG ? 40 : 3); upgrade++) {
                operator.deploy(device.id(), 1 + upgrade % 2, UDP, HOSTS.subList(0, 1));
            }
        } finally {
            done.set(true);
        }

        traffic.join();
        assertThat(rounds).hasPositiveValue();
        System.out.println(rounds.get() * HOSTS.size() + " packets got the right verdict");
    }

    @Test
    void aDamagedMessageCostsAtMostItsOwnConnection() throws IOException {
        device = builder.start();
        try (FaultyWire quiet = new FaultyWire(controller.okoPort());
                EmbeddedSwitch bystander = EmbeddedSwitch.builder(5101).controller(quiet.address()).start()) {
            operator.deploy(device.id(), 1, UDP, HOSTS.subList(0, 1));
            operator.awaitActive(bystander.id(), 1);
            List<UnaryOperator<byte[]>> damages = List.of(
                message -> withLength(Arrays.copyOf(message, message.length - 3), message.length - 3),
                message -> withLength(message, 0),
                message -> withLength(message, 5));

            int version = 1;
            for (boolean towardsSwitch : List.of(false, true)) {
                for (UnaryOperator<byte[]> damage : towardsSwitch ? damages.subList(1, 3) : damages) {
                    int before = wire.connections.get();
                    damageNext(towardsSwitch, damage);
                    version = 3 - version;
                    operator.deploy(device.id(), version, UDP, HOSTS.subList(0, 1));

                    assertThat(wire.connections).hasValueGreaterThan(before);
                    assertThat(blocked()).isEqualTo(HOSTS.subList(0, 1));
                    operator.awaitActive(bystander.id(), version);
                }
            }
            assertThat(quiet.connections).hasValue(1);
        }
    }

    @Test
    void aSwitchThatThePluginDropsLeavesNothingBehind() throws IOException {
        device = builder.start();
        operator.deploy(device.id(), 1, UDP, List.of());
        eventually().until(() -> operator.isInInventory(device.id()));

        wire.close();
        damageNext(false, message -> withLength(Arrays.copyOf(message, 17), 17));
        operator.configure(2, UDP, List.of());

        eventually().until(() -> !operator.isInInventory(device.id()) && operator.state(device.id()).isMissingNode());
    }

    @Test
    void aSwitchThatAnswersItsRoleRequestsTooLateIsAttachedAllTheSame() {
        AtomicInteger late = new AtomicInteger(2);
        wire.toController = message -> {
            if (message[1] == ROLE_REPLY && late.getAndDecrement() > 0) {
                Wait.pause(Duration.ofSeconds(6));
            }
            return message;
        };

        device = builder.start();

        operator.awaitStatus(device.id(), "ready");
        eventually().untilAsserted(() -> assertThat(blocked()).isEmpty());
    }

    @Test
    void aSecondSwitchWithTheSameIdIsRefusedAndNamedUntilTheFirstFallsSilent() throws IOException {
        device = builder.start();
        operator.deploy(device.id(), 1, UDP, HOSTS.subList(0, 1));
        CompletableFuture<Void> silence = new CompletableFuture<>();
        try (FaultyWire other = new FaultyWire(controller.okoPort());
                EmbeddedSwitch twin = EmbeddedSwitch.builder(5100).controller(other.address()).start()) {
            eventually().untilAsserted(() -> assertThat(operator.state(device.id()).toString())
                .contains("has the same datapath id"));
            eventually().until(() -> other.connections.get() > 1);
            assertThat(wire.connections).hasValue(1);
            assertThat(twin.status().programs()).isEmpty();

            wire.toController = message -> silence.thenApply(over -> FaultyWire.CUT).join();

            eventually().until(() -> twin.forwards(1, udp(HOSTS.get(1))));
        } finally {
            silence.complete(null);
        }
    }

    /** Damages the next of the plugin's messages that has a body. */
    private void damageNext(boolean towardsSwitch, UnaryOperator<byte[]> damage) {
        AtomicBoolean spent = new AtomicBoolean();
        UnaryOperator<byte[]> once = message -> FaultyWire.isPlugins(message) && message.length > 20
            && !spent.getAndSet(true) ? damage.apply(message) : message;
        if (towardsSwitch) {
            wire.toSwitch = once;
        } else {
            wire.toController = once;
        }
    }

    private static byte[] withLength(byte[] message, int length) {
        return ByteBuffer.wrap(message).putShort(2, (short) length).array();
    }

    /** Strikes in place of one of the plugin's next messages. */
    private CompletableFuture<Void> strike(Victim victim, int position) {
        CompletableFuture<Void> struck = new CompletableFuture<>();
        AtomicInteger left = new AtomicInteger(position);
        wire.toSwitch = message -> {
            if (!FaultyWire.isPlugins(message) || left.decrementAndGet() != 0) {
                return message;
            }
            switch (victim) {
                case SWITCH -> device.close();
                case SIDECAR -> controller.sidecar().kill();
                case CONTROLLER -> controller.karaf().kill();
                case CONNECTION -> device.disconnect();
            }
            struck.complete(null);
            return victim == Victim.SIDECAR ? message : FaultyWire.CUT;
        };
        return struck;
    }

    private void recover(Victim victim) {
        if (victim == Victim.SWITCH) {
            device = builder.start();
        }
        controller.start();
    }

    private void change(int version, List<String> denied) {
        try {
            if (version == 0) {
                operator.undeploy();
            } else {
                operator.configure(version, UDP, denied);
            }
        } catch (UncheckedIOException killedBeforeItAnswered) {
            // Switches hear of a change only once it is committed.
        }
    }

    private List<String> blocked() {
        return HOSTS.stream().filter(host -> !device.forwards(1, udp(host))).toList();
    }
}
