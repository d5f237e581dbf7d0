package org.oko.systemtests.product;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;
import static org.oko.systemtests.Form.LONG;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PcapWriter;
import org.oko.tools.build.DebianPackages;
import org.oko.tools.run.Child;

/** The default form looks into the packages and runs their commands. The long one installs them. */
class DebianPackagesTest {
    @TempDir
    private static Path folder;
    private static Path controller;
    private static Path vswitch;

    @BeforeAll
    static void build() throws IOException {
        assumeTrue(DebianPackages.possible(), "dpkg-dev is not installed");
        controller = DebianPackages.controller("1.0.0-1", folder);
        vswitch = DebianPackages.vswitch("1.0.0-1", folder);
        for (Path deb : List.of(controller, vswitch)) {
            Child.check("dpkg-deb", "--extract", deb.toString(), root().toString());
        }
    }

    @Test
    void eachHoldsOnlyItsOwnPartAndTheyShareNoFile() {
        List<String> ofSwitch = files(vswitch);
        List<String> ofController = files(controller);
        assertThat(ofSwitch.stream().filter(file -> file.matches(".*/oko-[^/]*\\.jar")))
            .map(file -> file.replaceAll(".*/oko-|\\.jar", ""))
            .containsExactlyInAnyOrder("switch", "cli", "bpf", "packet", "pipeline");
        assertThat(ofSwitch).contains("./usr/lib/oko-switch/programs/bpf/dapper.extended.o")
            .noneMatch(file -> file.contains("karaf") || file.contains("opendaylight"));
        assertThat(ofController).doesNotContainAnyElementsOf(ofSwitch)
            .noneMatch(file -> file.endsWith("/oko-switch.jar") || file.endsWith("/oko-lab.jar"));
    }

    @Test
    void theyNeedNoJavaAndNoDesktop() {
        for (Path deb : List.of(controller, vswitch)) {
            assertThat(Child.check("dpkg-deb", "--field", deb.toString(), "Depends")).contains("libc6")
                .doesNotContain("jre", "libx11", "libfreetype", "libasound");
        }
    }

    @Test
    void theirCommandsRunOnTheirOwnRuntimes() throws IOException {
        Path capture = folder.resolve("in.pcap");
        try (PcapWriter out = PcapWriter.create(capture)) {
            out.write(0, PacketBuilder.tcp("192.0.2.1", 1, "192.0.2.2", 2).build());
        }
        String policy = root() + "/usr/share/doc/oko-controller/apps/firewall/examples/web-server.json";
        assertThat(run("oko", "firewall-replay", policy, capture.toString())).contains("0 allowed, 1 denied");
        assertThat(run("oko", "check", root() + "/usr/share/doc/oko-controller/examples/config")).contains("is valid");
        assertThat(new ObjectMapper().readTree(run("oko-switch", "--replay", capture.toString(), "--fail", "open",
            "--json").lines().toList().getLast()).toString()).contains("\"forwarded\":1");
    }

    @TestFactory
    Stream<DynamicTest> installed() {
        var installs = new DebianInstalls(controller, vswitch, folder.resolve("newer"));
        return Stream.of(
                dynamicTest("the switch survives reboots and an upgrade, and is removed", installs::underSystemd),
                dynamicTest("on a bare Debian the controller guards a server and upgrades", installs::mainJob))
            .filter(test -> LONG);
    }

    private static Path root() {
        return folder.resolve("root");
    }

    private static String run(String command, String... arguments) {
        return Child.check(Stream.concat(Stream.of("env", "-i", "PATH=/usr/bin:/bin", root() + "/usr/bin/" + command),
            Stream.of(arguments)).toList());
    }

    private static List<String> files(Path deb) {
        return Child.check("dpkg-deb", "--contents", deb.toString()).lines().filter(line -> !line.startsWith("d"))
            .map(line -> line.substring(line.indexOf("./"))).toList();
    }
}
