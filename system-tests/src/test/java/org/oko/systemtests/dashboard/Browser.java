package org.oko.systemtests.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.oko.tools.run.Child;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Secrets;

/** One file of {@code dashboard/src/test/ts}, running in Chromium against a controller's dashboard. */
public final class Browser implements AutoCloseable {
    static final Path DASHBOARD = Installation.root().resolve("dashboard");

    private static final Duration LIMIT = Duration.ofMinutes(5);
    private static boolean bundled;

    private final Child node;

    private Browser(Child node) {
        this.node = node;
    }

    /** The file is named without {@code .ts}. The facts are what {@code scene.ts} calls given. */
    public static Browser run(String file, Controller controller, Map<String, String> facts) {
        bundle();
        ProcessBuilder node = new ProcessBuilder("node", "--enable-source-maps", "target/specs/" + file + ".js")
            .directory(DASHBOARD.toFile());
        node.environment().putAll(facts);
        node.environment().putAll(Map.of("OKO_DASHBOARD", controller.dashboardUrl(),
            "OKO_ADMIN_PASSWORD", controller.secrets().password(Secrets.ADMIN),
            "OKO_VIEWER_PASSWORD", controller.secrets().password(Secrets.VIEWER)));
        return new Browser(Child.start(node));
    }

    private static synchronized void bundle() {
        if (!bundled) {
            Child.check("npm", "--prefix", DASHBOARD.toString(), "run", "--silent", "build:specs");
            bundled = true;
        }
    }

    /** Waits until the page is ready for what {@code happens(name)} stands for, does it, and lets the page go on. */
    public void step(String name, Runnable action) {
        node.awaitOutput("step: " + name + "\n", LIMIT);
        action.run();
        node.send("done");
    }

    /** Waits for the end, and fails unless every test has passed. */
    public void assertPasses() {
        Child.Result result = node.finish(LIMIT);
        System.out.println(result.output());
        assertThat(result.status()).as(result.output()).isZero();
        assertThat(result.output()).as("some test ran").containsPattern(" pass [1-9]");
    }

    @Override
    public void close() {
        node.close();
    }
}
