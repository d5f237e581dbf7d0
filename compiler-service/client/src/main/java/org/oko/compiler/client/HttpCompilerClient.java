package org.oko.compiler.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Target;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Talks to one or more sidecars. Compiling has no side effect, so any request may be repeated on any of them. */
public final class HttpCompilerClient implements CompilerClient, AutoCloseable {
    /**
     * How patient to be.
     *
     * @param rounds how often each sidecar is tried
     * @param backoff the pause after the first round, which doubles
     */
    public record Patience(Duration signatureTimeout, Duration clangTimeout, int rounds, Duration backoff) {
        public static final Patience DEFAULT =
            new Patience(Duration.ofSeconds(5), Duration.ofSeconds(150), 3, Duration.ofMillis(200));
    }

    private static final Logger LOG = LoggerFactory.getLogger(HttpCompilerClient.class);
    private static final ObjectMapper JSON = new ObjectMapper();

    private final ExecutorService calls = Executors.newVirtualThreadPerTaskExecutor();
    private final HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1)
        .proxy(HttpClient.Builder.NO_PROXY).connectTimeout(Duration.ofSeconds(2)).build();
    private final Map<URI, SidecarState> states = new ConcurrentHashMap<>();
    private final List<URI> urls;
    private final Path tokenFile;
    private final Patience patience;

    /** The token is read for each request, so it can be replaced while the controller runs. */
    public HttpCompilerClient(List<URI> urls, Path tokenFile, Patience patience) {
        this.urls = List.copyOf(urls);
        this.tokenFile = tokenFile;
        this.patience = patience;
        urls.forEach(url -> states.put(url, new SidecarState(url, false, "not asked yet", Instant.now())));
    }

    @Override
    public CompletableFuture<CompiledProgram> compileSignatures(List<Entry> entries, boolean synAck, Target target) {
        return compile("/v1/signatures", signatures(entries, synAck, target), patience.signatureTimeout());
    }

    @Override
    public CompletableFuture<CompiledProgram> compileC(String name, String source, Map<String, String> defines,
            Target target) {
        return compile("/v1/programs", source(name, source, defines, target), patience.clangTimeout());
    }

    @Override
    public CompletableFuture<CompiledProgram> compileTemplate(String name, String source, Map<String, String> defines,
            Target target) {
        return compile("/v1/programs", source(name, source, defines, target).put("template", true),
            patience.clangTimeout());
    }

    @Override
    public List<SidecarState> state() {
        return urls.stream().map(states::get).toList();
    }

    /** Has each sidecar compile a trivial program. That tests the token too, and keeps the whole path warm. */
    public void probe() throws InterruptedException {
        ObjectNode body = signatures(List.of(new Entry("4:64:0:0:0,0:::0", 0)), false, Target.EXTENDED);
        for (URI url : urls) {
            try {
                attempt(url, "/v1/signatures", body, patience.signatureTimeout());
            } catch (CompilerException e) {
                LOG.debug("Probe of {} failed", url, e);
            }
        }
    }

    @Override
    public void close() {
        calls.shutdownNow();
        http.shutdownNow();
    }

    private static ObjectNode source(String name, String source, Map<String, String> defines, Target target) {
        ObjectNode body = JSON.createObjectNode().put("name", name).put("source", source).put("target", target.label());
        defines.forEach(body.putObject("defines")::put);
        return body;
    }

    private static ObjectNode signatures(List<Entry> entries, boolean synAck, Target target) {
        ObjectNode body = JSON.createObjectNode().put("syn_ack", synAck).put("target", target.label());
        var list = body.putArray("signatures");
        entries.forEach(entry -> list.addObject().put("signature", entry.signature())
            .put("limit_per_second", entry.limitPerSecond()));
        return body;
    }

    private CompletableFuture<CompiledProgram> compile(String path, JsonNode body, Duration timeout) {
        var result = new CompletableFuture<CompiledProgram>();
        Consumer<Exception> stopped =
            cause -> result.completeExceptionally(new CompilerException("the compiler client is stopping", false));
        try {
            calls.execute(() -> {
                try {
                    result.complete(withRetries(path, body, timeout));
                } catch (InterruptedException e) {
                    stopped.accept(e);
                } catch (RuntimeException e) {
                    result.completeExceptionally(e);
                }
            });
        } catch (RejectedExecutionException e) {
            stopped.accept(e);
        }
        return result;
    }

    private CompiledProgram withRetries(String path, JsonNode body, Duration timeout) throws InterruptedException {
        String problem = "none is configured";
        for (int round = 0; round < patience.rounds(); round++) {
            if (round > 0) {
                Thread.sleep(patience.backoff().multipliedBy(1L << round - 1));
            }
            for (SidecarState sidecar : state().stream().sorted(Comparator.comparing(state -> !state.up())).toList()) {
                try {
                    return attempt(sidecar.url(), path, body, timeout);
                } catch (CompilerException e) {
                    if (e.badInput()) {
                        throw e;
                    }
                    problem = sidecar.url() + ": " + e.getMessage();
                }
            }
        }
        throw new CompilerException("the compiler sidecar is not available (" + problem + ")", false);
    }

    private CompiledProgram attempt(URI url, String path, JsonNode body, Duration timeout) throws InterruptedException {
        try {
            HttpResponse<byte[]> response = http.send(HttpRequest.newBuilder(url.resolve(path)).timeout(timeout)
                .header("Authorization", "Bearer " + token()).header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofByteArray(JSON.writeValueAsBytes(body))).build(),
                HttpResponse.BodyHandlers.ofByteArray());
            JsonNode answer = JSON.readTree(response.body());
            int status = response.statusCode();
            boolean badInput = status == 400 || status == 413 || status == 422;
            String detail = answer.path("detail").asText("HTTP status " + status);
            if (status != 200 && !badInput && status != 429) {
                throw new IOException(detail);
            }
            CompiledProgram program = status == 200 ? program(answer) : null;
            note(url, true, "");
            if (program == null) {
                throw new CompilerException(detail, badInput);
            }
            return program;
        } catch (IOException | BpfException e) {
            String detail = e.getMessage() == null ? "cannot connect" : e.getMessage();
            note(url, false, detail);
            throw new CompilerException(detail, false);
        }
    }

    private String token() throws IOException {
        if (!Files.isReadable(tokenFile)) {
            throw new IOException("cannot read the token file " + tokenFile);
        }
        String token = Files.readString(tokenFile).replace("\ufeff", "").strip();
        if (!token.matches("[!-~]+")) {
            throw new IOException(tokenFile + " does not hold a token");
        }
        return token;
    }

    private static CompiledProgram program(JsonNode answer) throws IOException {
        if (!answer.path("elf").isTextual()) {
            throw new IOException("the answer holds no program");
        }
        List<String> warnings = new ArrayList<>();
        answer.path("warnings").forEach(warning -> warnings.add(warning.path("text").asText()));
        return new CompiledProgram(BpfObject.parse(answer.get("elf").binaryValue()), warnings);
    }

    private void note(URI url, boolean up, String detail) {
        SidecarState before = states.get(url);
        var now = new SidecarState(url, up, detail, before.up() == up ? before.since() : Instant.now());
        states.put(url, now);
        if (before.up() != up) {
            LOG.info("The compiler sidecar {}", now);
        }
    }
}
