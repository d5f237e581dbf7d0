package org.oko.deployments;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.oko.app.Json;
import org.oko.bpf.Target;
import org.oko.compiler.core.CSource;
import org.oko.compiler.core.CompileException;
import org.oko.deployments.deploy.Deployments;
import org.oko.deployments.library.Compiler;
import org.oko.deployments.library.Library;
import org.oko.deployments.library.ProgramSummary;
import org.oko.deployments.model.Deployment;
import org.oko.deployments.model.Parameter;
import org.oko.pipeline.Capabilities;
import org.oko.plugin.admin.Administration;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.SwitchStatus;
import org.oko.plugin.testkit.OfflineSwitch;
import org.oko.plugin.testkit.TestCluster;
import org.oko.plugin.testkit.TestNode;

/** The deployments app and administration on one node, with the real compiler and offline switches. */
final class Fixture implements Compiler, AutoCloseable {
    private static final Map<List<?>, byte[]> COMPILED = new ConcurrentHashMap<>();

    final TestCluster cluster = new TestCluster();
    final TestNode node = cluster.node("member-1", Path.of("unused"));
    final Administration admin = node.run(new Administration(node.host));
    final DeploymentsApp app = node.run(new DeploymentsApp(node.host, admin, this));

    /** Reads JSON that is written with single quotes. */
    static <T> T json(String text, Class<T> type) {
        return Json.YANG.read(text.replace('\'', '"').getBytes(StandardCharsets.UTF_8), type);
    }

    static String example(String name) {
        try {
            return Files.readString(Path.of(System.getProperty("oko.root"), "examples", name + ".c"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    ProgramSummary load(String name, String source, Parameter... defines) {
        return app.library().load(new Library.Load(name, null, null, null, source, List.of(), null,
            List.of(defines)));
    }

    Deployments.Result deploy(String input) {
        return app.deployments().deploy(json(input, Deployment.class), json(input, Deployments.Options.class));
    }

    OfflineSwitch attach(long id) {
        return attach(id, Capabilities.EXTENDED);
    }

    OfflineSwitch attach(long id, Capabilities capabilities) {
        OfflineSwitch device = node.switches.attach(new OfflineSwitch(id, capabilities));
        awaitRow(device.id(), true);
        return device;
    }

    void detach(OfflineSwitch device) {
        node.switches.detach(device);
        awaitRow(device.id(), false);
    }

    void report(SwitchId id, SwitchStatus.State state, Capabilities capabilities) {
        node.switches.report(id, state, capabilities);
        awaitRow(id, true);
    }

    private void awaitRow(SwitchId id, boolean present) {
        await().pollInterval(Duration.ofMillis(5))
            .until(() -> app.state().switches().containsKey(id.toString()) == present);
    }

    @Override
    public byte[] compileC(String name, String source, Map<String, String> defines, Target target) {
        return COMPILED.computeIfAbsent(List.of(source, defines, target), key -> {
            try {
                return new org.oko.compiler.core.Compiler()
                    .template(new CSource(name + ".c", source, Map.of(), defines), target).object().elf();
            } catch (CompileException e) {
                throw new IllegalArgumentException(e.getMessage(), e);
            }
        });
    }

    @Override
    public byte[] compileSignatures(List<String> signatures, Target target) {
        throw new IllegalStateException("the compiler sidecar is not available");
    }

    @Override
    public void close() {
        cluster.close();
    }
}
