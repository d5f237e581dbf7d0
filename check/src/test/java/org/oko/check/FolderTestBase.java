package org.oko.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.oko.check.Served.Result;
import org.oko.plugin.testkit.TestCluster;
import org.oko.tools.run.Folders;
import org.oko.tools.run.Installation;

/** An empty controller, and a copy of the example folder whose secret is in a file beside it. */
abstract class FolderTestBase {
    static final Path EXAMPLES = Installation.root().resolve("examples");
    static final String FIREWALL = "oko-firewall:firewall";

    static {
        // Else each answer waits for a delayed acknowledgement.
        System.setProperty("sun.net.httpserver.nodelay", "true");
    }

    @TempDir
    Path temporary;
    TestCluster cluster;
    Served controller;
    Path folder;
    /** Whatever the apps send there gets a 404 from the test's own server. */
    String secret;

    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    @BeforeEach
    final void start() throws IOException {
        cluster = own(new TestCluster());
        controller = serve(cluster, "m");
        secret = controller.url() + "/hook/T0PSECRET";
        folder = temporary.resolve("config");
        for (Path file : Folders.files(EXAMPLES.resolve("config"))) {
            write(EXAMPLES.resolve("config").relativize(file).toString(), Files.readString(file));
        }
        write("../hook", secret + "\n");
        edit("oko-anti-ddos.yaml", "$env: OKO_ANTI_DDOS_WEBHOOK_OPS_URL", "$secret-file: ../hook");
    }

    @AfterEach
    final void stop() throws Exception {
        for (AutoCloseable each : open) {
            each.close();
        }
    }

    final <T extends AutoCloseable> T own(T closeable) {
        open.push(closeable);
        return closeable;
    }

    final Served serve(TestCluster nodes, String name) throws IOException {
        return own(new Served(nodes, name, Files.createTempDirectory(temporary, name)));
    }

    final void write(String file, String text) throws IOException {
        Folders.createParents(folder.resolve(file));
        Files.writeString(folder.resolve(file), text);
    }

    final void edit(String file, String old, String text) throws IOException {
        String before = Files.readString(folder.resolve(file));
        assertThat(before).contains(old);
        write(file, before.replace(old, text));
    }

    static Result succeed(Result result) {
        assertThat(result.status()).as(result.toString()).isZero();
        return result;
    }

    final Result apply() {
        return succeed(controller.oko("apply", folder));
    }

    static Map<String, String> contents(Path of) throws IOException {
        Map<String, String> files = new TreeMap<>();
        for (Path file : Folders.files(of)) {
            files.put(of.relativize(file).toString(), Files.readString(file, StandardCharsets.ISO_8859_1));
        }
        return files;
    }
}
