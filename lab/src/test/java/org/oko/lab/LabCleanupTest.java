package org.oko.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.oko.lab.Eventually.eventually;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.tools.run.Child;
import org.oko.tools.run.Installation;

class LabCleanupTest {
    /** Keeps a lab with a kind of switch and a number of hosts, as {@code oko lab} does. */
    static final class Owner {
        public static void main(String[] args) throws IOException, InterruptedException {
            try (var controller = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                Lab.create(IntStream.range(0, Integer.parseInt(args[1])).mapToObj(n -> "h" + n).toArray(String[]::new))
                    .startSwitch(SwitchKind.valueOf(args[0]), (InetSocketAddress) controller.getLocalSocketAddress());
                System.out.println("running");
                Thread.currentThread().join();
            }
        }
    }

    @TempDir
    private Path scratch;

    @BeforeAll
    static void needRoot() {
        assumeTrue(Lab.permitted(), "network namespaces need root");
    }

    @ParameterizedTest
    @EnumSource(names = {"OVS", "JVM", "KERNEL"})
    void aSignalRemovesARunningLab(SwitchKind kind) {
        Child owner = start(kind, 2);
        eventually(() -> owner.output().contains("running") || !owner.alive());
        assertThat(owner.output()).contains("running");
        assertThat(namespaces(owner)).hasSize(3);
        assertEndsClean(owner);
    }

    @Test
    void aSignalRemovesALabThatIsHalfMade() {
        Child owner = start(SwitchKind.JVM, 64);
        eventually(() -> namespaces(owner).size() > 2);
        assertEndsClean(owner);
    }

    private Child start(SwitchKind kind, int hosts) {
        var command = new ArrayList<>(Installation.java(Owner.class.getName(), kind.name(), Integer.toString(hosts)));
        command.add(1, "-Djava.io.tmpdir=" + scratch);
        return Child.start(command);
    }

    private void assertEndsClean(Child owner) {
        ProcessHandle process = ProcessHandle.of(owner.pid()).orElseThrow();
        process.destroy();
        eventually(() -> !owner.alive());
        assertThat(owner.output()).doesNotContain("could not clean up");
        assertThat(namespaces(owner)).isEmpty();
        assertThat(scratch).isEmptyDirectory();
    }

    private static List<String> namespaces(Child owner) {
        return Child.check("ip", "netns", "list").lines().filter(name -> name.startsWith("oko-" + owner.pid() + "-"))
            .toList();
    }
}
