package org.oko.systemtests.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;
import static org.oko.systemtests.Form.LONG;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.guest.Guest;
import org.oko.lab.guest.GuestKernel;
import org.oko.lab.guest.Nic;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Child;

class GuestTest {
    static GuestKernel[] kernels() {
        return LONG ? GuestKernel.values() : new GuestKernel[] {GuestKernel.LINUX_6_12};
    }

    @ParameterizedTest
    @MethodSource("kernels")
    void aGuestRunsCommandsAndIsCabledToTheLabOnly(GuestKernel kernel) throws IOException {
        SharedController.assumeRoot();
        try (Lab lab = Lab.create("left", "right")) {
            Host left = lab.host("left");
            Host right = lab.host("right");
            try (Guest guest = Guest.boot(lab, kernel, Nic.Model.E1000E.to(left), Nic.Model.VIRTIO_XDP.to(right))) {
                assertThat(guest.check("uname", "-r")).startsWith(kernel.series() + ".");
                assertThat(guest.run("sh", "-c", "echo \"it's\" >&2; exit 7")).isEqualTo(new Child.Result(7, "it's\n"));
                assertThat(guest.start("sh", "-c", "echo up; sleep 600").awaitOutput("up").kill().status())
                    .isEqualTo(137);

                guest.shell("""
                    ip link add br0 up type bridge
                    for nic in eth0 eth1; do ip link set $nic master br0 up; done
                    ip address add 10.0.0.100/24 dev br0""");
                eventually(() -> left.run("ping", "-c1", "-W1", right.ipv4()).ok());
                assertThat(guest.check("ip", "route").lines()).singleElement().asString().startsWith("10.0.0.0/24");
                reachesALoopbackServer(lab, guest, right);

                guest.setLink(0, false);
                eventually(() -> guest.check("cat", "/sys/class/net/eth0/carrier").equals("0\n"));
                assertThat(left.run("ping", "-c1", "-W1", right.ipv4()).ok()).isFalse();
                guest.setLink(0, true);
                eventually(() -> left.run("ping", "-c1", "-W1", right.ipv4()).ok());

                guest.check("ip", "link", "set", "eth1", "xdpdrv", "object", guest.share(dropAll(lab)), "sec", "xdp");
                assertThat(left.run("ping", "-c1", "-W1", right.ipv4()).ok()).isFalse();
            }
        }
    }

    private static void reachesALoopbackServer(Lab lab, Guest guest, Host gateway) throws IOException {
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            server.setSoTimeout(180_000);
            String address = lab.relay(gateway, (InetSocketAddress) server.getLocalSocketAddress()).address();
            guest.shell("echo hello | socat -u - TCP4:" + address);
            try (Socket accepted = server.accept()) {
                assertThat(accepted.getInputStream().readAllBytes()).asString(StandardCharsets.UTF_8)
                    .isEqualTo("hello\n");
            }
        }
    }

    private static Path dropAll(Lab lab) throws IOException {
        Path source = Files.writeString(lab.folder().resolve("drop.c"),
            "__attribute__((section(\"xdp\"))) int drop(void *context) { return 1; }");
        Path object = lab.folder().resolve("drop.o");
        Child.check("clang", "-O2", "-target", "bpf", "-c", source.toString(), "-o", object.toString());
        return object;
    }
}
