package org.oko.systemtests.product;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.PacketCounter;
import org.oko.lab.SynFlood;
import org.oko.lab.guest.Guest;
import org.oko.lab.guest.GuestKernel;
import org.oko.lab.guest.MinimalDebian;
import org.oko.lab.guest.Nic;
import org.oko.systemtests.DirectStages;
import org.oko.systemtests.Policies;
import org.oko.systemtests.SharedController;
import org.oko.tools.build.DebianPackages;
import org.oko.tools.run.Child;
import org.oko.tools.run.Controller;
import org.oko.vswitch.client.ControllerPort;
import org.oko.vswitch.client.WireClient;

/** What an operator does with the packages, on a Debian that has neither Java nor the checkout. */
record DebianInstalls(Path controller, Path vswitch, Path newer) {
    private static final Duration LIMIT = Duration.ofMinutes(10);
    private static final String QUICK_JAVA = "OKO_JAVA_OPTS=-XX:TieredStopAtLevel=1";
    private static final String GUEST = "10.0.0.100";
    private static final String LEFTOVERS = "find /etc /usr /var/lib /sys/fs/bpf -name 'oko*'";

    /** One guest for both modes, because a boot is the slowest step. */
    void underSystemd() throws IOException {
        SharedController.assumeRoot();
        try (Lab lab = Lab.create("client", "server", "gateway");
                Guest guest = Guest.bootDebian(lab, GuestKernel.LINUX_6_1,
                    lab.hosts().stream().map(Nic.Model.VIRTIO::to).toArray(Nic[]::new))) {
            // Emulation makes every start slow.
            guest.shell("""
                mkdir /etc/systemd/system.conf.d
                printf '[Manager]\\nDefaultTimeoutStartSec=15min\\nDefaultTimeoutStopSec=5min\\n' \\
                    > /etc/systemd/system.conf.d/slow.conf""");
            guest.check("dpkg", "--install", guest.share(vswitch));
            assertThat(List.of("UnitFileState", "ActiveState", "NRestarts")).map(name -> property(guest, name))
                .containsExactly("enabled", "inactive", "0");
            guest.shell("echo " + QUICK_JAVA + " >> /etc/default/oko-switch");
            inLine(lab, guest);
            inHostMode(lab, guest);
            guest.check("dpkg", "--purge", "oko-switch");
            assertThat(answers(lab.host("gateway"), 22)).isTrue();
            assertThat(guest.shell(LEFTOVERS)).isEmpty();
        }
    }

    private void inLine(Lab lab, Guest guest) throws IOException {
        Host client = lab.host("client");
        Host server = lab.host("server");
        try (var port = new ControllerPort()) {
            guest.shell("""
                printf '[Match]\\nName=eth2\\n[Network]\\nAddress=%s/24\\n' > /etc/systemd/network/eth2.network
                systemctl enable --now systemd-networkd
                echo 'OKO_SWITCH_OPTIONS=--controller %s --interface eth0 eth1' >> /etc/default/oko-switch
                systemctl start oko-switch || { journalctl -u oko-switch; exit 1; }
                """.formatted(GUEST, lab.relay(lab.host("gateway"), port.address()).address()));
            enforce(port);
        }
        PacketCounter leaked = PacketCounter.at(server, "tcp dport 23");
        eventually(() -> client.run("ping", "-c1", "-W1", server.ipv4()).ok());
        client.start("hping3", "-q", "-n", "-S", "-p", "23", "-i", "u100000", "-c", "50000", server.ipv4());

        guest.reboot();
        assertThat(property(guest, "ActiveState")).as(() -> journal(guest)).isEqualTo("active");
        eventually(() -> client.run("ping", "-c1", "-W1", server.ipv4()).ok());
        try (var traffic = new GuardedTraffic(client, server)) {
            String agent = property(guest, "MainPID");
            guest.check("dpkg", "--install", guest.share(DebianPackages.vswitch("1.0.0-2", newer)));
            assertThat(property(guest, "MainPID")).as(() -> journal(guest)).isNotIn(agent, "0");
            traffic.assertUnbroken();
        }
        assertThat(leaked.packets()).as("denied packets since before the reboot").isZero();

        guest.check("dpkg", "--remove", "oko-switch");
        assertThat(client.run("ping", "-c3", "-W1", server.ipv4()).ok()).as("forwarded after removal").isFalse();
        assertThat(guest.shell("tc filter show dev eth0 ingress; find /sys/fs/bpf -type f")).isEmpty();
        assertThat(guest.shell("cat /etc/default/oko-switch; ls /var/lib/oko-switch")).contains("--interface eth0");
    }

    private void inHostMode(Lab lab, Guest guest) throws IOException {
        Host client = lab.host("gateway");
        guest.shell("sed -i /^OKO_SWITCH_OPTIONS/d /etc/default/oko-switch; rm -r /var/lib/oko-switch");
        guest.check("dpkg", "--install", guest.share(vswitch));
        assertThat(answers(client, 22)).isTrue();
        try (var port = new ControllerPort()) {
            guest.start("env", QUICK_JAVA, "oko-switch", "--host", "eth2", "--confirm-within", "1800",
                "--controller", lab.relay(client, port.address()).address()).awaitOutput("ready");
            enforce(port);
        }
        guest.check("env", QUICK_JAVA, "oko-switch", "--confirm");
        assertThat(property(guest, "ActiveState")).as(() -> journal(guest)).isEqualTo("active");

        guest.reboot();
        assertThat(property(guest, "ActiveState")).as(() -> journal(guest)).isEqualTo("active");
        eventually(() -> answers(client, GuardedTraffic.ECHO_PORT));
        assertThat(answers(client, 22)).isFalse();
    }

    /** OpenDaylight is too slow under emulation, so this runs in a root folder without systemd. */
    void mainJob() throws IOException {
        SharedController.assumeRoot();
        try (Lab lab = Lab.create("client", "server")) {
            Path root = lab.folder().resolve("debian");
            MinimalDebian.copyRoot(root);
            Function<String, Child> start =
                script -> lab.switchHost().start(MinimalDebian.chroot(root, "bash", "-ec", script));
            Function<String, String> shell = script -> start.apply(script).succeed(LIMIT);
            Files.copy(controller, root.resolve("controller.deb"));
            Files.copy(vswitch, root.resolve("switch.deb"));
            Files.copy(DebianPackages.controller("1.0.0-2", newer), root.resolve("newer.deb"));
            shell.apply("dpkg --install /controller.deb /switch.deb; " + QUICK_JAVA + " oko up");
            start.apply("oko-switch --dpid 7200 --controller 127.0.0.1 --interface p1 p2").awaitOutput("ready", LIMIT);
            String login = "admin:" + Controller.in(root.resolve("var/lib/oko")).secrets().password("admin");
            Function<String, String> get = path -> lab.switchHost().run("curl", "-sS", "--noproxy", "*", "-u", login,
                "http://127.0.0.1:8181" + path).output();
            BiConsumer<String, String> put = (path, body) -> lab.switchHost().check("curl", "-sS", "--fail-with-body",
                "--noproxy", "*", "-u", login, "-H", "Content-Type: application/yang-data+json", "-X", "PUT",
                "-d", body, "http://127.0.0.1:8181/rests/data/" + path);
            put.accept("oko-firewall:firewall/policy=guard", Policies.guard("*", GuardedTraffic.ECHO_PORT, 80));
            put.accept("oko-anti-ddos:anti-ddos/service=web", """
                {"service": [{"name": "web", "prefix": ["10.0.0.2/32"], "port": [80], "cold-start-threshold": 50,
                  "minimum-threshold": 50}]}""");
            eventually(() -> get.apply("/rests/data/oko-firewall:firewall-state").contains("\"enforcing\""));
            Host server = lab.host("server");
            var traffic = new GuardedTraffic(lab.host("client"), server);
            new SynFlood(lab.host("client"), server, 80)
                .awaitStopped(() -> shell.apply("oko console ddos:attacks").contains("web-syn-"));
            assertThat(get.apply("/oko/")).contains("<html");

            shell.apply("oko down; dpkg --install /newer.deb; " + QUICK_JAVA + " oko up");
            eventually(() -> get.apply("/rests/data/oko-firewall:firewall-state").contains("\"enforcing\""));
            assertThat(shell.apply("oko console ddos:attacks")).contains("web-syn-");
            traffic.assertUnbroken();
            assertThat(shell.apply("find /var/lib/oko ! -user oko")).isEmpty();
            assertThat(shell.apply("systemd-analyze verify --man=no oko-controller.service")).isEmpty();
            shell.apply("oko down; dpkg --purge oko-controller oko-switch");
            assertThat(shell.apply(LEFTOVERS)).isEmpty();
        }
    }

    private static void enforce(ControllerPort port) throws IOException {
        try (WireClient wire = port.accept()) {
            new DirectStages(wire).then(DirectStages.firewall(Policies.guard("*", GuardedTraffic.ECHO_PORT)))
                .thenForward();
        }
    }

    /** Whether the guest's own stack sees a SYN, which it answers with a reset since nothing listens. */
    private static boolean answers(Host client, int port) {
        return client.run("socat", "-", "TCP4:" + GUEST + ":" + port + ",connect-timeout=10").output()
            .contains("Connection refused");
    }

    private static String property(Guest guest, String name) {
        return guest.check("systemctl", "show", "oko-switch", "--value", "-p", name).strip();
    }

    private static String journal(Guest guest) {
        return guest.check("journalctl", "--no-pager", "-u", "oko-switch");
    }
}
