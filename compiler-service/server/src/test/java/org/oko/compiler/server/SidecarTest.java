package org.oko.compiler.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.bpf.Target;
import org.oko.compiler.client.CompilerClient;
import org.oko.compiler.client.CompilerException;
import org.oko.compiler.client.HttpCompilerClient;
import org.oko.compiler.client.SidecarState;
import org.oko.compiler.core.Clang;
import org.oko.compiler.core.Compiler;

class SidecarTest {
    private static final String TOKEN = "a-token-for-this-test";
    private static final String SIGNATURE = "4:64:0:*:*,*:mss::0";
    private static final String REQUEST = "{\"signatures\":[\"" + SIGNATURE + "\"]}";
    private static final ObjectMapper JSON = new ObjectMapper();

    private final HttpClient http = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    @TempDir
    private Path folder;
    private Sidecar sidecar;

    @BeforeEach
    void start() throws IOException {
        sidecar = sidecar(new Compiler());
    }

    @AfterEach
    void stop() {
        sidecar.close();
        http.shutdownNow();
    }

    @Test
    void onlyHealthIsOpenWithoutTheToken() throws Exception {
        for (String path : List.of("/health", "/metrics", "/openapi.json", "/v1/signatures")) {
            var request = HttpRequest.newBuilder(sidecar.url().resolve(path)).header("Authorization", "Bearer wrong");
            assertThat(http.send(request.build(), HttpResponse.BodyHandlers.discarding()).statusCode())
                .isEqualTo(path.equals("/health") ? 200 : 401);
        }
    }

    @Test
    void theSameSignatureInOtherSpellingComesFromTheCache() {
        HttpResponse<String> first = post("/v1/signatures", REQUEST).join();
        HttpResponse<String> second = post("/v1/signatures",
            "\ufeff{\"target\":\"Extended\",\r\n\"signatures\":[\"sig = 4:60+4:0:*:*,*:MSS::0\"]}").join();
        assertThat(second.body()).isEqualTo(first.body());
        assertThat(first.headers().firstValue("Cache-Status")).contains("oko; fwd=miss");
        assertThat(get("/metrics").body()).contains("oko_compiler_cache_hits_total 1.0\n",
            "oko_compiler_responses_total{status=\"200\"} 2.0\n", "oko_compiler_job_seconds_count{lane=");
    }

    @Test
    void theCacheForgetsTheLeastRecentlyUsed() {
        var cache = new Cache(2500);
        cache.put("old", new byte[1000]);
        cache.put("unused", new byte[1000]);
        cache.get("old");
        cache.put("new", new byte[1000]);
        assertThat(cache.get("unused")).isEmpty();
        assertThat(cache.get("old")).isPresent();
        assertThat(cache.bytes()).isLessThanOrEqualTo(2500);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        /v1/signatures | {                                  | 400 | line 1
        /v1/signatures | ''                                 | 400 | expected a JSON object
        /v1/signatures | [[[[[[[[[[[[[[]]]]]]]]]]]]]]       | 400 | nesting
        /v1/signatures | {"signature":"x"}                  | 400 | unknown key
        /v1/signatures | {"signatures":[],"target":"linux"} | 400 | upstream, extended
        /v1/signatures | {"signatures":[]}                  | 422 | 1 to 256
        /v1/signatures | {"signatures":["4:x"]}             | 422 | field ittl, column 3
        /v1/programs   | {"source":"int x = y;"}            | 422 | program.c:1:9
        /v1/variants   | {"elf":"!"}                        | 400 | base64
        /v1/variants   | {"elf":"AAAA"}                     | 422 | ELF
        /metrics       | {}                                 | 405 | GET
        /v2            | {}                                 | 404 | openapi
        """)
    void aBadRequestGetsAProblemThatNamesTheCause(String path, String body, int status, String cause) throws Exception {
        HttpResponse<String> response = post(path, body).join();
        assertThat(response.statusCode()).isEqualTo(status);
        assertThat(response.headers().firstValue("Content-Type")).contains("application/problem+json");
        assertThat(JSON.readTree(response.body()).get("detail").asText()).contains(cause);
    }

    @Test
    void anOversizedRequestIsRefused() {
        assertThat(post("/v1/programs", " ".repeat(Sidecar.MAX_BODY_BYTES + 1)).join().statusCode()).isEqualTo(413);
    }

    @Test
    void everyOperationOfTheOpenApiDocumentAnswersAsDescribed() throws Exception {
        JsonNode api = JSON.readTree(get("/openapi.json").body());
        String elf = "{\"elf\":" + JSON.readTree(post("/v1/signatures", REQUEST).join().body()).get("elf") + "}";
        for (var path : api.get("paths").properties()) {
            JsonNode operation = path.getValue().path("post");
            if (operation.isMissingNode()) {
                assertThat(get(path.getKey().replace("{name}", "oko.h")).statusCode()).isEqualTo(200);
                continue;
            }
            JsonNode example = operation.at("/requestBody/content/application~1json/example");
            String answer = post(path.getKey(), example.isMissingNode() ? elf : example.toString()).join().body();
            String schema = operation.at("/responses/200/content/application~1json/schema/$ref").asText().substring(1);
            assertThat(JSON.readTree(answer).fieldNames()).toIterable()
                .containsExactlyElementsOf(() -> api.at(schema + "/properties").fieldNames());
        }
    }

    @Test
    void aFullQueueSaysSoWhileSignaturesStillCompile() throws Exception {
        Path gate = folder.resolve("open");
        Path slow = Files.writeString(folder.resolve("slow-clang"),
            "#!/bin/sh\nuntil [ -e " + gate + " ]; do sleep 0.1; done\nexec clang \"$@\"\n");
        assertThat(slow.toFile().setExecutable(true)).isTrue();
        sidecar.close();
        sidecar = sidecar(new Compiler(new Clang(slow.toString(), Clang.Limits.DEFAULT)));
        String program = "{\"source\":\"long entry(void) { return 1; }\"}";
        var waiting = List.of(post("/v1/programs", program), post("/v1/programs", program));
        await().atMost(Duration.ofMinutes(1)).until(() -> get("/metrics").body().contains("jobs{lane=\"slow\"} 2"));
        HttpResponse<String> refused = post("/v1/programs", program).join();
        HttpResponse<String> signatures = post("/v1/signatures", REQUEST).join();
        Files.createFile(gate);
        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(refused.headers().firstValue("Retry-After")).isPresent();
        assertThat(signatures.statusCode()).isEqualTo(200);
        assertThat(waiting).allMatch(response -> response.join().statusCode() == 200);
    }

    @Test
    void theClientFailsOverAndTellsBadInputFromAnOutage() throws Exception {
        Sidecar stopped = sidecar(new Compiler());
        List<URI> urls = List.of(stopped.url(), sidecar.url());
        stopped.close();
        var patience = new HttpCompilerClient.Patience(Duration.ofMinutes(1), Duration.ofMinutes(1), 2, Duration.ZERO);
        Path token = Files.writeString(folder.resolve("token"), TOKEN + "\r\n");
        var entries = List.of(new CompilerClient.Entry(SIGNATURE, 10));
        try (var client = new HttpCompilerClient(urls, token, patience)) {
            assertThat(client.compileSignatures(entries, false, Target.UPSTREAM).join().object().maps())
                .singleElement().matches(map -> map.name().equals(CompilerClient.HITS_MAP));
            assertThat(client.state()).map(SidecarState::up).containsExactly(false, true);
            assertThat(client.compileTemplate("a.c", "const volatile int n = N; long entry(void) { return n; }",
                Map.of("N", "3"), Target.UPSTREAM).join().object().constants()).containsEntry("n", 3L);
            assertThatThrownBy(client.compileC("a.c", "nonsense", Map.of(), Target.EXTENDED)::join).cause()
                .hasMessageContaining("a.c:1:1").matches(cause -> ((CompilerException) cause).badInput());

            Files.writeString(token, "another-token");
            assertThatThrownBy(client.compileSignatures(entries, false, Target.EXTENDED)::join).cause()
                .matches(cause -> !((CompilerException) cause).badInput());
            assertThat(client.state().getLast().detail()).contains("token");
            Files.writeString(token, TOKEN);
            client.probe();
            assertThat(client.state().getLast().up()).isTrue();
        }
    }

    private static Sidecar sidecar(Compiler compiler) throws IOException {
        return new Sidecar(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), TOKEN, compiler,
            new Sidecar.Capacity(1, 1, 1 << 20));
    }

    private HttpResponse<String> get(String path) {
        return http.sendAsync(request(path).build(), HttpResponse.BodyHandlers.ofString()).join();
    }

    private CompletableFuture<HttpResponse<String>> post(String path, String body) {
        return http.sendAsync(request(path).POST(HttpRequest.BodyPublishers.ofString(body)).build(),
            HttpResponse.BodyHandlers.ofString());
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(sidecar.url().resolve(path)).header("Authorization", "Bearer " + TOKEN);
    }
}
