package org.oko.compiler.server;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.oko.compiler.core.CompileException;
import org.oko.compiler.core.Compiler;
import org.oko.compiler.core.Headers;
import org.oko.compiler.server.Problem.Kind;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP service. Signatures have a lane of their own, so a mitigation never waits behind clang. */
public final class Sidecar implements AutoCloseable {
    public static final int MAX_BODY_BYTES = 2 << 20;

    /** How much the service takes on. Workers and queue count for each lane. */
    public record Capacity(int workers, int queue, long cacheBytes) {
        public static final Capacity DEFAULT =
            new Capacity(Math.min(4, Runtime.getRuntime().availableProcessors()), 16, 32 << 20);
    }

    private record Answer(int status, String type, byte[] body) {
        static Answer text(String type, String text) {
            return new Answer(200, type, text.getBytes(StandardCharsets.UTF_8));
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(Sidecar.class);
    private static final String JSON = "application/json";
    private static final String HEADERS = "/v1/headers/";

    static {
        // The JDK's server has no other way to set these. Without the first, each answer waits for a delayed ACK.
        Map.of("sun.net.httpserver.nodelay", "true", "sun.net.httpserver.maxReqTime", "30",
            "jdk.httpserver.maxConnections", "128", "sun.net.httpserver.drainAmount", "16777216")
            .forEach(System.getProperties()::putIfAbsent);
    }

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Metrics metrics = new Metrics();
    private final Compiler compiler;
    private final byte[] token;
    private final Cache cache;
    private final Map<String, Lane> lanes;
    private final HttpServer server;

    /** Starts to listen. */
    public Sidecar(InetSocketAddress address, String token, Compiler compiler, Capacity capacity) throws IOException {
        this.compiler = compiler;
        this.token = token.getBytes(StandardCharsets.UTF_8);
        cache = new Cache(capacity.cacheBytes());
        lanes = Map.of("fast", new Lane(capacity.workers(), capacity.queue()),
            "slow", new Lane(capacity.workers(), capacity.queue()));
        server = HttpServer.create(address, 0, "/", this::serve);
        server.setExecutor(threads);
        server.start();
    }

    public URI url() {
        String host = server.getAddress().getAddress().getHostAddress();
        return URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":"
            + server.getAddress().getPort());
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            Answer answer;
            try {
                answer = route(exchange);
            } catch (Problem problem) {
                answer = describe(exchange, problem);
            } catch (RuntimeException e) {
                LOG.error("A request failed", e);
                answer = describe(exchange, new Problem(Kind.INTERNAL, "the sidecar's log has the cause"));
            }
            metrics.responded(answer.status());
            exchange.getResponseHeaders().set("Content-Type", answer.type());
            exchange.getResponseHeaders().set("X-Content-Type-Options", "nosniff");
            if (exchange.getRequestMethod().equals("HEAD")) {
                exchange.sendResponseHeaders(answer.status(), -1);
            } else {
                exchange.sendResponseHeaders(answer.status(), answer.body().length);
                exchange.getResponseBody().write(answer.body());
            }
        }
    }

    private Answer route(HttpExchange exchange) throws IOException, Problem {
        String path = exchange.getRequestURI().getPath();
        if (!path.equals("/health")) {
            authenticate(exchange);
        }
        return switch (path) {
            case "/v1/signatures" -> run(exchange, Job.signatures(body(exchange)));
            case "/v1/programs" -> run(exchange, Job.program(body(exchange)));
            case "/v1/variants" -> run(exchange, Job.variant(body(exchange)));
            case "/v1/verdicts" -> run(exchange, Job.verdict(body(exchange)));
            default -> {
                Answer document = document(path);
                requireMethod(exchange, "GET");
                yield document;
            }
        };
    }

    private Answer document(String path) throws IOException, Problem {
        if (path.startsWith(HEADERS) && Headers.all().containsKey(path.substring(HEADERS.length()))) {
            return Answer.text("text/plain; charset=utf-8", Headers.all().get(path.substring(HEADERS.length())));
        }
        return switch (path) {
            case "/health" -> Answer.text(JSON, "{\"status\":\"up\"}");
            case "/metrics" -> Answer.text("text/plain; version=0.0.4", metrics.text(cache.bytes(), lanes));
            case "/openapi.json" -> {
                try (InputStream in = Sidecar.class.getResourceAsStream("openapi.json")) {
                    yield new Answer(200, JSON, in.readAllBytes());
                }
            }
            default -> throw new Problem(Kind.NOT_FOUND, "/openapi.json lists the resources");
        };
    }

    private void authenticate(HttpExchange exchange) throws Problem {
        String[] given = Optional.ofNullable(exchange.getRequestHeaders().getFirst("Authorization")).orElse("")
            .strip().split(" +", 2);
        if (given.length < 2 || !given[0].equalsIgnoreCase("Bearer")
                || !MessageDigest.isEqual(given[1].getBytes(StandardCharsets.UTF_8), token)) {
            exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
            throw new Problem(Kind.UNAUTHORIZED, "the sidecar needs its token in 'Authorization: Bearer TOKEN'");
        }
    }

    private static void requireMethod(HttpExchange exchange, String method) throws Problem {
        if (!exchange.getRequestMethod().replace("HEAD", "GET").equals(method)) {
            exchange.getResponseHeaders().set("Allow", method);
            throw new Problem(Kind.WRONG_METHOD, "use " + method);
        }
    }

    private static byte[] body(HttpExchange exchange) throws IOException, Problem {
        requireMethod(exchange, "POST");
        byte[] body = exchange.getRequestBody().readNBytes(MAX_BODY_BYTES + 1);
        if (body.length > MAX_BODY_BYTES) {
            throw new Problem(Kind.TOO_LARGE, "a request may have at most " + MAX_BODY_BYTES + " bytes");
        }
        return body;
    }

    private Answer run(HttpExchange exchange, Job job) throws Problem {
        Optional<byte[]> known = cache.get(job.key());
        exchange.getResponseHeaders().set("Cache-Status", known.isPresent() ? "oko; hit" : "oko; fwd=miss");
        if (known.isPresent()) {
            metrics.cacheHit();
            return new Answer(200, JSON, known.get());
        }
        String lane = job.slow() ? "slow" : "fast";
        lanes.get(lane).enter();
        long start = System.nanoTime();
        try {
            byte[] body = Json.bytes(job.work().run(compiler));
            cache.put(job.key(), body);
            return new Answer(200, JSON, body);
        } catch (CompileException e) {
            throw Problem.of(e);
        } finally {
            lanes.get(lane).leave();
            metrics.worked(lane, System.nanoTime() - start);
        }
    }

    private static Answer describe(HttpExchange exchange, Problem problem) {
        Kind kind = problem.kind();
        if (kind == Kind.BUSY) {
            exchange.getResponseHeaders().set("Retry-After", "1");
        }
        return new Answer(kind.status, "application/problem+json", Json.bytes(Json.object()
            .put("type", "urn:oko:problem:" + kind.name().toLowerCase(Locale.ROOT).replace('_', '-'))
            .put("title", kind.title).put("status", kind.status).put("detail", problem.getMessage())
            .set("diagnostics", Json.diagnostics(problem.diagnostics()))));
    }
}
