package org.oko.systemtests.product;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;
import static org.oko.lab.Eventually.eventually;
import static org.oko.systemtests.Form.LONG;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.oko.cli.Cleanup;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.systemtests.Blocklist;
import org.oko.systemtests.SharedController;
import org.oko.tools.build.Packages;
import org.oko.tools.run.Child;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Folders;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Settings;
import org.oko.tools.run.Wait;
import org.oko.vswitch.EmbeddedSwitch;

/** The KAR in a running OpenDaylight that has none of our bundles, with its stock login. */
class PlainKarafTest {
    private static final byte[] BARE_SYN = PacketBuilder.tcp("198.51.100.1", 1234, "192.0.2.80", 23)
        .flags(Headers.SYN).ttl(64).dontFragment(false).id(7).seq(1).window(512).build();

    private static Controller controller;
    private static Restconf restconf;
    private static EmbeddedSwitch vswitch;

    @BeforeAll
    static void boot() throws IOException {
        Path folder = Folders.temporary("oko-plain");
        Settings settings = Settings.on(SharedController.spareAddress(103))
            .withFeatures("odl-restconf", "odl-openflowplugin-southbound");
        controller = Cleanup.atExit(new Controller(stockDistribution(folder), folder.resolve("state"), settings));
        restconf = controller.launch().restconf().as("admin", "admin");
        awaitRestconf();
        console("config:delete org.oko.security; kar:install " + Packages.kar(folder).toUri());
        vswitch = EmbeddedSwitch.builder(1).controller(controller.okoPort()).start();
        // The plugin stays while the apps come and go.
        install("odl-oko-plugin");
    }

    @AfterAll
    static void stop() {
        controller.close();
        if (vswitch != null) {
            vswitch.close();
        }
    }

    /** Each install takes Karaf several seconds, so the short form takes one app. */
    @TestFactory
    Stream<DynamicTest> anAppInstallsAloneAndIsReinstalledWithoutAGap() {
        return Stream.of(dynamicTest("firewall", PlainKarafTest::firewall),
            dynamicTest("anti-DDoS", PlainKarafTest::antiDdos), dynamicTest("Dapper", PlainKarafTest::dapper))
            .limit(LONG ? 3 : 1);
    }

    /** Leaves AAA as its race at start does: with a running configurator and no service. */
    @Test
    void restconfComesBackWhenAaaLosesItsEncryptionService() {
        awaitRestconf();
        console("((($.context getAllServiceReferences org.opendaylight.aaa.encrypt.AAAEncryptionService null) 0) "
            + "getRegistration) unregister");
        assertThat(restconf.send("GET", "/rests/yang-library-version", "").status()).isEqualTo(404);
        awaitRestconf();
    }

    private static void antiDdos() {
        install("odl-oko-anti-ddos");
        retry(() -> restconf.put("oko-anti-ddos:anti-ddos/service=web",
            "{\"service\": [{\"name\": \"web\", \"prefix\": [\"192.0.2.0/24\"]}]}"));
        retry(() -> restconf.rpc("oko-anti-ddos:add-mitigation",
            "{\"service\": \"web\", \"signature\": \"4:64:0:0:512,0:::0\"}"));
        reinstallWithoutAGap("anti-ddos", "active");
        retry(() -> restconf.delete("oko-anti-ddos:anti-ddos/service=web"));
        removeOnceTrafficPasses("odl-oko-anti-ddos");
    }

    private static void firewall() throws IOException {
        install("odl-oko-firewall");
        String policy = Files.readString(Installation.root().resolve("apps/firewall/examples/web-server.json"));
        retry(() -> restconf.put("oko-firewall:firewall/policy=web-server", policy));
        Blocklist large = storeWhatIsTooLargeForTheJournal();
        reinstallWithoutAGap("firewall", "enforcing");
        retry(() -> assertThat(large.isInForce(restconf)).isTrue());
        retry(() -> restconf.delete("oko-firewall:firewall/policy=web-server"));
        removeOnceTrafficPasses("odl-oko-firewall");
    }

    /** So many addresses fit a compressed journal, and a stock one is not compressed. */
    private static Blocklist storeWhatIsTooLargeForTheJournal() {
        Blocklist large = new Blocklist("large", 20_000, 1);
        assertThat(restconf.send("PUT", "/rests/data/oko-firewall:firewall/policy=large", large.json()).body())
            .contains("240 KiB that", "commit-policy");
        restconf.rpc("oko-firewall:commit-policy", new Blocklist("large", 20_000, 2).json());
        restconf.rpc("oko-firewall:commit-policy", large.json());
        assertThat(controller.console("bundle:services -u -p org.opendaylight.netconf.restconf-server-mdsal"))
            .as("the broker that waits for slow checks").contains("org.oko.restconf-only");
        return large;
    }

    private static void dapper() {
        install("odl-oko-dapper");
        retry(() -> restconf.put("oko-dapper:dapper", "{\"oko-dapper:dapper\": {}}"));
        reinstall("dapper", "active", frame -> vswitch.forwards(1, frame));
        retry(() -> restconf.delete("oko-dapper:dapper"));
        removeOnceTrafficPasses("odl-oko-dapper");
    }

    private static void reinstallWithoutAGap(String app, String status) {
        reinstall(app, status, frame -> !vswitch.forwards(1, frame));
    }

    private static void reinstall(String app, String status, Predicate<byte[]> rightVerdict) {
        ThrowingRunnable inForce = () -> assertThat(restconf.get("oko-%1$s:%1$s-state?content=nonconfig".formatted(app))
            .findValuesAsText("status")).contains(status);
        retry(inForce);
        retry(() -> assertThat(rightVerdict.test(BARE_SYN)).isTrue());
        var done = new AtomicBoolean();
        CompletableFuture<Integer> wrong = CompletableFuture.supplyAsync(() -> {
            int count = 0;
            while (!done.get()) {
                count += rightVerdict.test(BARE_SYN) ? 0 : 1;
                Wait.pause(Duration.ofMillis(2));
            }
            return count;
        }, task -> Thread.ofPlatform().daemon().start(task));
        try {
            console("feature:uninstall -r odl-oko-" + app);
            retry(() -> assertThat(restconf.send("GET", "/rests/operations", "").body())
                .contains("sal-flow:").doesNotContain("oko-" + app + ":"));
            install("odl-oko-" + app);
            retry(inForce);
        } finally {
            done.set(true);
        }
        assertThat(wrong.join()).isZero();
    }

    private static void removeOnceTrafficPasses(String feature) {
        retry(() -> assertThat(vswitch.forwards(1, BARE_SYN)).isTrue());
        console("feature:uninstall -r " + feature);
    }

    private static void install(String feature) {
        console("feature:install -r " + feature);
        awaitRestconf();
    }

    private static void awaitRestconf() {
        retry(() -> assertThat(restconf.send("GET", "/rests/yang-library-version", "").status()).isEqualTo(200));
    }

    private static void console(String command) {
        Child.Result result = controller.tryConsole(command);
        assertThat(result.ok()).as(command + ": " + result.output()).isTrue();
    }

    /** RESTCONF may be away while Karaf installs a feature. */
    private static void retry(ThrowingRunnable step) {
        eventually().ignoreExceptions().untilAsserted(step);
    }

    /** Our distribution without our bundles, features and access control. It still listens on loopback only. */
    private static Path stockDistribution(Path folder) throws IOException {
        Path home = folder.resolve("karaf");
        Child.check("cp", "-r", Installation.karafHome().toString(), home.toString());
        Folders.delete(home.resolve("system/org/oko"));
        Files.createDirectory(home.resolve("system/org/oko"));
        Files.delete(home.resolve("etc/opendaylight/datastore/initial/config/aaa-app-config.xml"));
        Files.delete(home.resolve("etc/org.opendaylight.controller.cluster.datastore.cfg"));
        List<String> repositories = Files.readAllLines(Installation.root()
            .resolve("features/repository/src/main/features/odl-oko-plugin.xml")).stream()
            .filter(line -> line.contains("<repository>")).toList();
        for (Path file : Folders.files(home.resolve("etc"))) {
            if (file.toString().endsWith(".xml")) {
                Files.writeString(file, Files.readString(file)
                    .replaceAll("<repository>mvn:org.oko/.*</repository>", String.join("\n", repositories)));
            }
        }
        return home;
    }
}
