package org.oko.compiler.client;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.oko.bpf.Target;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;

/**
 * Publishes the client, configured by the keys {@code urls} and {@code token-file}. A change of configuration keeps the
 * service registered, so the apps that use it do not restart.
 */
@Component(immediate = true, service = CompilerClient.class, configurationPid = "org.oko.compiler")
public final class CompilerClientComponent implements CompilerClient {
    private static final Duration PROBE_INTERVAL = Duration.ofSeconds(5);

    private record Running(HttpCompilerClient client, Thread prober) {
    }

    private volatile Running running;

    @Activate
    public CompilerClientComponent(Map<String, Object> properties) {
        running = start(properties);
    }

    @Modified
    void reconfigure(Map<String, Object> properties) {
        Running next = start(properties);
        stop();
        running = next;
    }

    @Deactivate
    void stop() {
        running.prober().interrupt();
        running.client().close();
    }

    private static Running start(Map<String, Object> properties) {
        List<URI> urls = Arrays.stream(properties.getOrDefault("urls", "http://127.0.0.1:8190").toString().split(","))
            .map(String::strip).filter(url -> !url.isEmpty()).map(URI::create).distinct().toList();
        Path token = Path.of(System.getProperty("karaf.base", "."))
            .resolve(properties.getOrDefault("token-file", "etc/oko-compiler.token").toString().strip());
        var client = new HttpCompilerClient(urls, token, HttpCompilerClient.Patience.DEFAULT);
        return new Running(client, Thread.ofVirtual().name("oko-compiler-probe").start(() -> watch(client)));
    }

    private static void watch(HttpCompilerClient client) {
        try {
            while (!Thread.currentThread().isInterrupted()) {
                client.probe();
                Thread.sleep(PROBE_INTERVAL);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public CompletableFuture<CompiledProgram> compileSignatures(List<Entry> entries, boolean synAck, Target target) {
        return running.client().compileSignatures(entries, synAck, target);
    }

    @Override
    public CompletableFuture<CompiledProgram> compileC(String name, String source, Map<String, String> defines,
            Target target) {
        return running.client().compileC(name, source, defines, target);
    }

    @Override
    public CompletableFuture<CompiledProgram> compileTemplate(String name, String source, Map<String, String> defines,
            Target target) {
        return running.client().compileTemplate(name, source, defines, target);
    }

    @Override
    public List<SidecarState> state() {
        return running.client().state();
    }
}
