package org.oko.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.oko.vswitch.client.RuleRequest.rule;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.bpf.Target;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.Match;
import org.oko.pipeline.Stage;
import org.oko.vswitch.client.Requests;
import org.oko.vswitch.client.SamplePrograms;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.state.Overrides;

class SavedStateTest {
    private static final byte[] OTHER = PacketBuilder.udp("10.0.0.9", 1, "10.0.0.2", 2).build();

    @TempDir
    private Path folder;
    private final AtomicLong now = new AtomicLong();

    private EmbeddedSwitch.Builder with(String directory) {
        return EmbeddedSwitch.builder(1).state(folder.resolve(directory)).clock(now::get);
    }

    @Test
    void whatABarrierConfirmedIsEnforcedAfterACrashWithNoController() throws IOException {
        byte[] listed;
        try (Wired wired = Wired.start(with("live"))) {
            wired.controller().require(Requests.capabilities(),
                Requests.load(7, "block", Map.of(0, "list"), SamplePrograms.countsListedSources(Target.EXTENDED, 4)),
                Requests.updateMap(7, 0, List.of(new MapEntry(new byte[] {10, 0, 0, 1}, new byte[8]),
                    new MapEntry(new byte[] {10, 0, 0, 9}, new byte[8]))),
                Requests.mapDelete(7, 0, new byte[] {10, 0, 0, 9}),
                rule(0, 20, Wired.UDP).program(7).sendMaps(1).add(), rule(0, 1, Match.ANY).output(Ports.NORMAL).add());
            listed = wired.controller().ask(Requests.listPrograms()).bytes();
            // A copy taken while the switch runs is what a crash would leave.
            Files.createDirectory(folder.resolve("crashed"));
            for (String file : folder.resolve("live").toFile().list()) {
                Files.copy(folder.resolve("live").resolve(file), folder.resolve("crashed").resolve(file));
            }
        }
        try (Wired wired = Wired.start(with("crashed").failOpen())) {
            wired.controller().require(Requests.capabilities());
            assertThat(wired.controller().ask(Requests.listPrograms()).bytes()).isEqualTo(listed);
        }
        try (EmbeddedSwitch alone = with("crashed").failOpen().start()) {
            assertThat(alone.forwards(1, Wired.FRAME)).isFalse();
            assertThat(alone.forwards(1, OTHER)).isTrue();
        }
    }

    @Test
    void whatFormatOneSavedIsEnforcedAndIsSavedAgainWhole() throws IOException {
        Path state = Files.createDirectory(folder.resolve("old"));
        for (String file : List.of("rules", "entries")) {
            try (InputStream in = getClass().getResourceAsStream("/state-format-1/" + file)) {
                Files.copy(in, state.resolve(file));
            }
        }
        for (int start = 0; start < 2; start++) {
            try (EmbeddedSwitch device = with("old").start()) {
                assertThat(List.of(device.forwards(1, Wired.FRAME), device.forwards(1, OTHER)))
                    .containsExactly(false, true);
                assertThat(device.status().bypassed()).containsExactly(Stage.FIREWALL);
                assertThat(device.status().programs()).singleElement()
                    .matches(program -> program.label().equals("block"));
            }
        }
    }

    @Test
    void onAFullDiskTheControllerIsToldAndARestartKeepsTheNewestRules() throws Exception {
        assumeTrue(new UnixSystem().getUid() == 0, "mounting a small disk needs root");
        Path disk = Files.createDirectory(folder.resolve("disk"));
        assertThat(new ProcessBuilder("mount", "-t", "tmpfs", "-o", "size=256k", "disk", disk.toString()).start()
            .waitFor())
            .isZero();
        try {
            try (Wired wired = Wired.start(with("disk/state"))) {
                wired.controller().require(Requests.capabilities(), rule(0, 1, Match.ANY).output(2).add());
                assertThatIOException().isThrownBy(() -> Files.write(disk.resolve("filler"), new byte[1 << 20]));
                wired.controller().require(Requests.batch(IntStream.rangeClosed(1900, 2000)
                    .mapToObj(port -> rule(0, 2, Wired.UDP.destinationPort(port)).add()).toArray(byte[][]::new)));
                assertThat(wired.controller().ask(Requests.counters()).bytes()).asString(StandardCharsets.ISO_8859_1)
                    .contains("state_unsaved");
            }
            try (EmbeddedSwitch device = with("disk/state").start()) {
                assertThat(List.of(device.forwards(1, Wired.FRAME), device.forwards(1, OTHER)))
                    .containsExactly(false, true);
                assertThat(device.status().problems()).singleElement().asString().contains("cannot be written");
                Files.delete(disk.resolve("filler"));
                await().until(() -> device.status().problems().isEmpty());
            }
            // The copy has only what is on the disk, as after a reboot.
            assertThat(new ProcessBuilder("cp", "-r", "disk/state", "rebooted").directory(folder.toFile()).start()
                .waitFor())
                .isZero();
            try (EmbeddedSwitch device = with("rebooted").start()) {
                assertThat(List.of(device.forwards(1, Wired.FRAME), device.forwards(1, OTHER)))
                    .containsExactly(false, true);
            }
        } finally {
            new ProcessBuilder("umount", disk.toString()).start().waitFor();
        }
    }

    @Test
    void aHardTimeoutRunsOnWhileTheSwitchIsDown() throws IOException {
        try (Wired wired = Wired.start(with("state"))) {
            wired.controller()
                .require(rule(0, 2, Match.ANY).options(0, 60, 0).add(), rule(0, 1, Match.ANY).output(2).add());
        }
        for (int second : List.of(59, 60)) {
            now.set(second * 1_000_000_000L);
            try (EmbeddedSwitch device = with("state").start()) {
                assertThat(device.forwards(1, OTHER)).isEqualTo(second == 60);
            }
        }
    }

    @Test
    void withNoRulesItFailsClosedOrOpenUntilTableZeroHasOne() throws IOException {
        try (EmbeddedSwitch closed = with("closed").start(); Wired open = Wired.start(with("open").failOpen())) {
            assertThat(closed.forwards(1, OTHER)).isFalse();
            open.controller().require(rule(1, 1, Match.ANY).add());
            assertThat(open.device().forwards(1, OTHER)).isTrue();
            open.controller().require(rule(0, 1, Match.ANY).goTo(1).add());
            assertThat(open.device().forwards(1, OTHER)).isFalse();
        }
    }

    @Test
    void aLocalBypassOutlastsTheControllerAndARestart() throws IOException {
        int gate = Overrides.STAGE_TABLES;
        try (Wired wired = Wired.start(with("state"))) {
            wired.controller().require(rule(0, 1, Match.ANY).goTo(gate).add(), rule(gate, 1, Match.ANY).add(),
                rule(2 * gate, 1, Match.ANY).output(2).add());
            wired.device().agent().bypass(Stage.FIREWALL, 0);
            wired.controller().require(rule(gate, 0xffff, Match.ANY).add());
            assertThat(wired.device().forwards(1, OTHER)).isTrue();
        }
        try (EmbeddedSwitch device = with("state").start()) {
            assertThat(device.forwards(1, OTHER)).isTrue();
            device.agent().resume(Stage.FIREWALL);
            assertThat(device.forwards(1, OTHER)).isFalse();
        }
    }

    @Test
    void aDamagedFileIsNamedAndLeftAsItIs() throws IOException {
        with("state").start().close();
        Path rules = folder.resolve("state/rules");
        byte[] damaged = Files.readAllBytes(rules);
        damaged[12] ^= 1;
        Files.write(rules, damaged);
        assertThatIllegalStateException().isThrownBy(with("state")::start).withMessageContaining(rules + " is damaged");
        assertThat(rules).hasBinaryContent(damaged);
    }

    @Test
    void aSecondSwitchCannotUseTheSameDirectory() {
        try (EmbeddedSwitch first = with("state").failOpen().start()) {
            assertThatIllegalStateException().isThrownBy(with("state")::start).withMessageContaining("Another switch");
            assertThat(first.forwards(1, OTHER)).isTrue();
        }
    }

    @Test
    void rulesStillApplyWhenTheyCannotBeSavedAndAreSavedLater() throws IOException {
        try (Wired wired = Wired.start(with("state"))) {
            Path obstacle = Files.createDirectory(folder.resolve("state/rules.new"));
            wired.controller().require(rule(0, 1, Match.ANY).output(2).add());
            assertThat(wired.device().forwards(1, OTHER)).isTrue();
            assertThat(wired.device().status().counters().get("state_saves_failed")).isPositive();
            Files.delete(obstacle);
        }
        try (EmbeddedSwitch device = with("state").start()) {
            assertThat(device.forwards(1, OTHER)).isTrue();
        }
    }
}
