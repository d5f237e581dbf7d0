package org.oko.systemtests.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;
import static org.oko.lab.Eventually.eventually;
import static org.oko.systemtests.Form.LONG;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.oko.systemtests.ExampleApp;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Child;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Settings;
import org.oko.tools.run.Wait;
import org.oko.vswitch.EmbeddedSwitch;

/** Apps come and go in the console of a controller that was started with the plugin alone. */
class LiveInstallTest {
    private static final List<App> APPS = List.of(App.bundled("anti-ddos"), App.bundled("firewall"),
        App.bundled("dapper"), new App(ExampleApp.FEATURE, "/metrics/", "oko_blocklist_switches"));

    private static Controller controller;

    /** The page holds the text only while the app runs. */
    private record App(String feature, String page, String text) {
        static App bundled(String name) {
            return new App("odl-oko-" + name, "/rests/data/oko-%1$s:%1$s-state?content=nonconfig".formatted(name), "");
        }
    }

    @BeforeAll
    static void boot() {
        controller = Controller.temporary(
            Settings.on(SharedController.spareAddress(107)).withFeatures("odl-oko-plugin")).start();
        if (LONG) {
            console("feature:repo-add " + ExampleApp.repository());
        }
    }

    @AfterAll
    static void stop() {
        controller.close();
    }

    @Test
    void installsAndRemovalsLeaveRestconfAnsweringAndTheSwitchConnected() throws IOException {
        Restconf restconf = controller.restconf();
        try (FaultyWire wire = new FaultyWire(controller.okoPort());
                EmbeddedSwitch device = EmbeddedSwitch.builder(5200).controller(wire.address()).start()) {
            Operator operator = new Operator(restconf);
            operator.awaitStatus(device.id(), "ready");
            AtomicBoolean done = new AtomicBoolean();
            CompletableFuture<List<String>> failures = CompletableFuture.supplyAsync(() -> probe(restconf, done),
                task -> Thread.ofPlatform().daemon().start(task));
            try {
                for (int round = 0; round < Integer.getInteger("oko.installs", LONG ? 30 : 1); round++) {
                    for (App app : LONG ? APPS : APPS.subList(0, 2)) {
                        install(app);
                        console("feature:uninstall " + app.feature());
                        eventually(() -> !runs(app));
                    }
                }
            } finally {
                done.set(true);
            }

            assertThat(failures.join()).isEmpty();
            assertThat(wire.connections).hasValue(1);
            operator.awaitStatus(device.id(), "ready");
            assertThat(device.forwards(1, Operator.udp("10.7.0.1"))).isTrue();
        }
    }

    @TestFactory
    Stream<DynamicTest> inALongRun() {
        return Stream.of(dynamicTest("an app from the console survives an upgrade", this::upgradeWithAnApp))
            .filter(test -> LONG);
    }

    private void upgradeWithAnApp() throws IOException {
        App app = APPS.getFirst();
        install(app);
        controller.stop();
        // The stamp of another release's bundles.
        Files.writeString(controller.base().resolve("data/installed.txt"), "");

        controller.start();

        eventually(() -> runs(app));
        console("feature:uninstall " + app.feature());
    }

    private static List<String> probe(Restconf restconf, AtomicBoolean done) {
        List<String> failures = new ArrayList<>();
        while (!done.get()) {
            for (String path : List.of("/health/", "/metrics/", "/rests/data/oko:state?content=nonconfig")) {
                try {
                    Restconf.Answer answer = restconf.send("GET", path, "");
                    if (!answer.ok()) {
                        failures.add(path + ": " + answer);
                    }
                } catch (UncheckedIOException e) {
                    failures.add(path + ": " + e);
                }
            }
            Wait.pause(Duration.ofMillis(100));
        }
        return failures;
    }

    private static void install(App app) {
        console("feature:install " + app.feature());
        eventually(() -> runs(app));
    }

    private static boolean runs(App app) {
        Restconf.Answer answer = controller.restconf().send("GET", app.page(), "");
        return answer.ok() && answer.body().contains(app.text());
    }

    private static void console(String command) {
        Child.Result result = controller.tryConsole(command);
        assertThat(result.ok()).as(command + ": " + result.output()).isTrue();
    }
}
