package org.oko.systemtests.product;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.oko.systemtests.Form.LONG;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.packet.PcapWriter;
import org.oko.systemtests.OkoCommand;
import org.oko.systemtests.SharedController;
import org.oko.systemtests.dashboard.Outages;
import org.oko.tools.run.Child;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Settings;

/**
 * Follows the manual's TLS set-up, on a controller that boots without apps and gets one from the console. Then a page
 * of the dashboard stays open on it while things go wrong.
 */
class TlsTest {
    private static final String ADDRESS = SharedController.spareAddress(102);

    @TempDir
    Path folder;

    @Test
    void theDocumentedSetUpEncryptsHttpAndAdmitsOnlyOurSwitches() throws IOException {
        Path ours = Certificates.make(folder.resolve("ours"), ADDRESS).folder();
        Path theirs = Certificates.make(folder.resolve("theirs"), ADDRESS).folder();
        Settings settings = Settings.on(ADDRESS).withFeatures(Outages.FEATURE).withTls(ours);
        try (Controller controller = Controller.temporary(settings).start()) {
            assertThat(curl("--cacert", ours + "/ca.pem", "https://" + ADDRESS + ":8181/health/").output())
                .contains("ready");
            assertThat(curl("http://" + ADDRESS + ":8181/health/").ok()).isFalse();
            assertThat(List.of("controller", "switch", "")).filteredOn(name -> new Certificates(ours)
                .joins(ADDRESS, name)).containsExactly("controller");
            assertThat(new Certificates(theirs).joins(ADDRESS, "controller")).isFalse();

            assertThat(controller.tryConsole("feature:install odl-oko-anti-ddos").ok()).isTrue();
            await().atMost(Duration.ofMinutes(2)).ignoreExceptions().until(() -> {
                controller.restconf().put("oko-anti-ddos:anti-ddos/service=web",
                    "{\"service\": [{\"name\": \"web\", \"prefix\": [\"192.0.2.0/24\"]}]}");
                return true;
            });

            assertThat(diffTrusting(ours, controller).output()).contains("- oko-anti-ddos:anti-ddos/service=web");
            assertThat(diffTrusting(theirs, controller).output()).contains("SSLHandshakeException");

            // The stranger trusts our controller, so only its own certificate keeps it out.
            Child.check(System.getProperty("java.home") + "/bin/keytool", "-importcert", "-noprompt", "-alias", "ours",
                "-file", ours + "/ca.pem", "-keystore", theirs + "/trust.p12", "-storepass:file", theirs + "/password");
            try (Child stranger = connect(1, tls(theirs)); Child plain = connect(2, List.of());
                    Child trusted = connect(3, tls(ours))) {
                await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> assertThat(controller.restconf()
                    .get("oko-anti-ddos:anti-ddos-state?content=nonconfig").toString()).contains("active"));
                assertThat(controller.console("oko:switches")).contains("openflow:3")
                    .doesNotContain("openflow:1", "openflow:2");
                assertThat(List.of(stranger, plain, trusted)).allMatch(Child::alive);
            }

            SharedController.assumeRoot();
            Outages.duringAFlood(controller, tls(ours), LONG);
        }
    }

    private Child.Result diffTrusting(Path stores, Controller controller) throws IOException {
        Files.writeString(folder.resolve("oko.yaml"), "{}");
        return OkoCommand.run("diff", folder.toString(), "--url", "https://" + ADDRESS + ":8181", "--ca-file",
            stores + "/ca.pem", "--password-file", controller.secrets().folder() + "/admin.password");
    }

    private static List<String> tls(Path stores) {
        return List.of("--tls-keys", stores + "/switch.p12", "--tls-trust", stores + "/trust.p12",
            "--tls-password-file", stores + "/password");
    }

    private Child connect(int id, List<String> options) throws IOException {
        Path empty = folder.resolve(id + ".pcap");
        PcapWriter.create(empty).close();
        var command = new ArrayList<>(Installation.oko("switch", "--controller", ADDRESS + ":6654",
            "--dpid", Integer.toString(id), "--replay", empty.toString(), "--hold"));
        command.addAll(options);
        return Child.start(command).awaitOutput("ready", Duration.ofMinutes(1));
    }

    private static Child.Result curl(String... arguments) {
        var command = new ArrayList<>(List.of("curl", "--silent", "--fail", "--noproxy", "*", "--max-time", "20"));
        command.addAll(List.of(arguments));
        return Child.start(command).finish(Duration.ofMinutes(1));
    }
}
