package org.oko.systemtests;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import org.oko.lab.Lab;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Settings;

/** The one booted distribution that the system tests share. Each test removes the config that it adds. */
public final class SharedController {
    private static Controller controller;

    private SharedController() {
    }

    /** The controller with all apps, booted on first use and again if a test left it down. */
    public static synchronized Controller get() {
        if (controller == null) {
            // Tests replace config, so they use a running controller only when told to.
            controller = Installation.environment("OKO_TEST_STATE").map(state -> Controller.in(Path.of(state)))
                .orElseGet(() -> Controller.temporary(Settings.on(spareAddress(100))));
        }
        return controller.start();
    }

    /** A loopback address for a controller of a test's own. */
    public static String spareAddress(int host) {
        return Settings.on(Installation.defaultAddress()).localAddress().replaceFirst("\\d+$", Integer.toString(host));
    }

    public static void assumeRoot() {
        assumeTrue(Lab.permitted(), "network namespaces need root");
    }

    public static void assumeUpstream() {
        assumeRoot();
        assumeTrue(Installation.environment("OKO_HOME").isPresent(), "OKO_HOME does not name a build of upstream Oko");
    }

    /** A public capture from the folder beside the checkout. Skips the test if it is not there. */
    public static Path capture(String name) {
        Path file = Installation.root().resolve("../shared/captures").resolve(name).normalize();
        assumeTrue(Files.exists(file), "../shared/captures/" + name + " is missing");
        return file;
    }
}
