package org.oko.systemtests.product;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.oko.lab.Eventually.eventually;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.systemtests.OkoCommand;
import org.oko.systemtests.SharedController;
import org.oko.tools.backup.StoredConfig;
import org.oko.tools.run.Child;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Folders;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Secrets;

class AccessControlTest {
    private static final String SERVICE = "/rests/data/oko-anti-ddos:anti-ddos/service=access";
    private static final String BODY = "{\"service\": [{\"name\": \"access\", \"prefix\": [\"192.0.2.0/24\"]}]}";
    private static final String TENANT_RPC = "oko-tenant:change-nothing";
    private static final List<String> METHODS = List.of("GET", "POST", "PUT", "DELETE");

    private final Controller controller = SharedController.get();
    private final Restconf admin = controller.restconf();
    private final Restconf viewer = admin.as(Secrets.VIEWER, controller.secrets().password(Secrets.VIEWER));
    private final Restconf stranger = admin.as("", "");

    @AfterEach
    void removeConfig() {
        admin.send("DELETE", SERVICE, "");
        admin.delete("oko-users:users");
    }

    private Child.Result oko(String line) {
        return OkoCommand.run((line + " --state " + controller.state()).split(" "));
    }

    /** What the command shows once. */
    private String secret(String line) {
        Child.Result result = oko(line);
        assertThat(result.status()).as(result.output()).isZero();
        return result.output().lines().toList().getLast();
    }

    private Restconf tenantUser(String name, String tenant) {
        secret("user add " + name + " --role tenant --tenant " + tenant);
        return admin.as(name, secret("user token " + name));
    }

    private Restconf.Answer whoHas(String token) {
        return stranger.send(stranger.request("/whoami/").header("Authorization", "Bearer " + token).build());
    }

    private String audit() throws IOException {
        return Files.readString(controller.base().resolve("oko-data/audit/audit.log"));
    }

    @Test
    void nothingButHealthIsOpenWithoutCredentials() throws IOException {
        List<String> routes = routes();
        assertThat(routes).contains("/oko/", "/metrics/", "/rests/", "/health/").hasSizeGreaterThan(50);
        for (String route : routes) {
            if (!route.startsWith("/health/")) {
                for (String method : METHODS) {
                    assertThat(stranger.send(method, route, "").status()).as(method + " " + route).isIn(401, 403, 404,
                        405);
                }
            }
        }
        assertThat(stranger.send("GET", "/health/", "").json().path("status").asText()).isEqualTo("ready");
        assertThat(stranger.send("GET", "/metrics/", "").status()).isEqualTo(401);
    }

    @Test
    void openDaylightsBuiltInPasswordDoesNotWork() {
        assertThat(admin.as("admin", "admin").send("GET", "/rests/yang-library-version", "").status()).isEqualTo(401);
    }

    @Test
    void theRoutesThatWouldBypassTheRolesAreClosedToEveryone() {
        var secondPort = new Restconf(admin.client(), admin.baseUrl().replace(":8181", ":8182"), admin.user(),
            admin.password());
        assertThat(secondPort.send("GET", "/restconf/yang-library-version", "").status()).isEqualTo(401);
        assertThat(admin.send("GET", "/jolokia/version", "").status()).isIn(401, 403, 404);
    }

    @Test
    void theViewerReadsAndCanChangeNothing() throws IOException {
        assertThat(admin.send("PUT", SERVICE, BODY).status()).isEqualTo(201);
        assertThat(viewer.send("GET", SERVICE, "").body()).contains("192.0.2.0/24");
        assertThat(viewer.tryRpc("oko-anti-ddos:list-attacks", "{}").ok()).isTrue();
        assertThat(viewer.send("GET", "/metrics/", "").body()).contains("oko_");
        assertThat(viewer.send("GET", "/rests/data", "").status()).isEqualTo(403);

        for (String route : routes()) {
            boolean reads = route.matches(".*/oko(-[a-z-]+)?:(get|list|search)-.*");
            for (String method : reads ? List.of("PUT", "DELETE") : List.of("POST", "PUT", "PATCH", "DELETE")) {
                assertThat(viewer.send(method, route, "{}").status()).as(method + " " + route)
                    .isIn(401, 403, 404, 405, 501);
            }
        }
        assertThat(viewer.send("DELETE", SERVICE, "").status()).isEqualTo(403);
        assertThat(admin.send("GET", SERVICE, "").ok()).isTrue();
    }

    @Test
    void aStoredUserHasItsRoleUntilItsPasswordOrTokenIsTakenAway(@TempDir Path folder) throws IOException {
        String chosen = "ch\u00f6sen: by herself";
        Path file = Files.writeString(folder.resolve("password"), chosen + "\n");
        secret("user add viewer-in-name --role administrator --new-password-file " + file);
        Restconf reader = admin.as("reader", secret("user add reader --role viewer"));
        String token = secret("user token reader --id script --expires-in 1h");

        assertThat(admin.as("viewer-in-name", chosen).send("PUT", SERVICE, BODY).status()).isEqualTo(201);
        assertThat(reader.send("GET", SERVICE, "").ok()).isTrue();
        assertThat(reader.send("DELETE", SERVICE, "").status()).isEqualTo(403);
        assertThat(reader.send("GET", "/rests/data/oko-users:users", "").status()).isEqualTo(403);
        assertThat(whoHas(token).body()).isEqualTo("{\"name\":\"reader\",\"role\":\"viewer\"}\n");
        assertThat(viewer.send("GET", "/whoami/", "").json().path("role").asText()).isEqualTo("viewer");
        assertThat(oko("user list").output()).containsPattern("admin +administrator +file")
            .containsPattern("reader +viewer +datastore +script \\(until 2");

        Path site = folder.resolve("site");
        secret("export " + site);
        for (Path exported : Folders.files(site)) {
            assertThat(Files.readAllBytes(exported)).asString().doesNotContain("reader", "pbkdf2");
        }
        admin.send("DELETE", SERVICE, "");
        assertThat(oko("apply " + site).output()).contains("Made 1 change.");
        assertThat(StoredConfig.read(admin).path("oko-users:users").findValuesAsText("password-hash")).hasSize(2);

        String backup = folder.resolve("backup.zip").toString();
        secret("backup " + backup);

        String renewed = secret("user password reader");
        assertThat(reader.send("GET", SERVICE, "").status()).isEqualTo(401);
        assertThat(whoHas(token).ok()).isTrue();
        secret("user revoke reader script");
        assertThat(whoHas(token).status()).isEqualTo(401);
        secret("user remove viewer-in-name");
        assertThat(admin.as("viewer-in-name", chosen).send("GET", SERVICE, "").status()).isEqualTo(401);

        assertThat(oko("restore --config-only " + backup).output()).contains("Restored", "The users stay");
        assertThat(StoredConfig.read(admin).path("oko-users:users").findValuesAsText("name")).containsExactly("reader");
        assertThat(whoHas(token).status()).isEqualTo(401);
        secret("restore --config-only --users " + backup);
        eventually(() -> whoHas(token).ok());

        eventually(() -> audit().contains("oko-users:remove-user"));
        assertThat(audit()).contains("\tviewer-in-name\tPUT " + SERVICE, "name=reader role=viewer");
        assertThat(audit() + Files.readString(controller.logFile()))
            .doesNotContain("by herself", reader.password(), renewed, token);
    }

    @Test
    void aNameIsNeverBothAFileAndAStoredUser() throws IOException {
        assertThat(oko("user add viewer --role administrator").output()).contains("viewer.password");
        Restconf stored = tenantUser("both", "acme");
        Path file = Files.writeString(controller.secrets().folder().resolve("both.password"), "s3cret");
        try {
            assertThat(admin.as("both", "s3cret").send("GET", "/metrics/", "").ok()).isTrue();
            assertThat(stored.send("GET", "/whoami/", "").status()).isEqualTo(401);
            assertThat(whoHas(stored.password()).status()).isEqualTo(401);
        } finally {
            Files.delete(file);
        }
    }

    @Test
    void aTenantGetsOneAnswerForAllThatIsNotItsOwn() throws IOException {
        Restconf alice = tenantUser("alice", "acme");
        assertThat(alice.send("GET", "/whoami/", "").body())
            .isEqualTo("{\"name\":\"alice\",\"role\":\"tenant\",\"tenant\":\"acme\"}\n");
        assertThat(List.of("/oko/", "/oko/main.js", "/health/")).allMatch(page -> alice.send("GET", page, "").ok());

        Restconf.Answer refused = alice.tryRpc(TENANT_RPC, "{\"oko-tenant:tenant\": \"other\"}");
        assertThat(refused.status()).isEqualTo(403);
        List<String> routes = routes();
        routes.addAll(List.of("/rests/data/oko-users:users", "/rests/data/no:such", "/rests/yang-library-version",
            "/rests/operations/oko-tenant%3Ax", "/rests/operations/oko-tenant:x/../oko:list-programs",
            "/rests//data", "/rests/data/a%5Cb", "/oko/../metrics/", "/oko/%2e%2e/metrics/"));
        for (String route : routes) {
            for (String method : List.of("GET", "POST", "DELETE", "OPTIONS")) {
                if (!(method + " " + route).matches("GET /(oko/(index.html)?|whoami/)|POST .*/oko-tenant:[a-z-]+")) {
                    Restconf.Answer answer = alice.send(method, route, "");
                    if (route.matches("/(health|jolokia|auth|\\.well-known)/.*") && !answer.equals(refused)) {
                        assertThat(answer).as(method + " " + route).isEqualTo(stranger.send(method, route, ""));
                    } else {
                        assertThat(answer).as(method + " " + route).isEqualTo(refused);
                    }
                }
            }
        }

        assertThat(alice.send("POST", "/rests/operations/" + TENANT_RPC, "").status()).isNotIn(401, 403);
        Path log = controller.base().resolve("oko-data/audit/tenants.log");
        eventually(() -> Files.exists(log) && Files.readAllLines(log).stream()
            .anyMatch(line -> line.contains("\talice\tPOST /rests/operations/" + TENANT_RPC)
                && line.endsWith("{\"input\":{\"tenant\":\"acme\"}}")));
        Restconf.Answer xml = alice.send(alice.request("/rests/operations/" + TENANT_RPC)
            .header("Content-Type", "application/yang-data+xml").POST(BodyPublishers.ofString("<input/>")).build());
        assertThat(xml.status()).isEqualTo(415);
        try (Socket socket = announce(alice, "POST /rests/operations/" + TENANT_RPC, (4 << 20) + 1)) {
            assertThat(socket.getInputStream().readNBytes(12)).asString().isEqualTo("HTTP/1.1 413");
        }
    }

    @Test
    void aTenantsRequestsThatNeverFinishKeepOnlyThatTenantOut() throws IOException {
        Restconf noisy = tenantUser("noisy", "acme");
        Restconf colleague = tenantUser("colleague", "acme");
        Restconf neighbour = tenantUser("neighbour", "other");
        List<Socket> stalled = new ArrayList<>();
        try {
            while (stalled.size() < 250) {
                stalled.add(announce(noisy, "POST /rests/operations/" + TENANT_RPC, 4 << 20));
            }
            eventually(() -> colleague.send("GET", "/whoami/", "").body().contains("16 requests in progress"));
            assertThat(List.of(neighbour, viewer, admin)).allMatch(user -> user.send("GET", "/whoami/", "").ok());
        } finally {
            for (Socket socket : stalled) {
                socket.close();
            }
        }
        eventually(() -> colleague.send("GET", "/whoami/", "").ok());
    }

    @Test
    void aPageOfAnotherSiteCannotUseTheBrowsersLogin() {
        Restconf.Answer answer = admin.send(admin.request(SERVICE).header("Origin", "http://other.example")
            .header("Content-Type", "application/json").PUT(BodyPublishers.ofString(BODY)).build());
        assertThat(answer.status()).isEqualTo(403);
        assertThat(admin.send("GET", SERVICE, "").status()).isEqualTo(409);
    }

    @Test
    void aChangeIsAuditedUnderItsUsersName() throws IOException {
        Path password = Files.writeString(controller.secrets().folder().resolve("night-shift.password"), "s3cret\r\n");
        try {
            assertThat(admin.as("night-shift", "s3cret").send("PUT", SERVICE, "\uFEFF" + BODY).status()).isEqualTo(201);
        } finally {
            Files.delete(password);
        }
        assertThat(admin.as("night-shift", "s3cret").send("GET", SERVICE, "").status()).isEqualTo(401);
        Path log = controller.base().resolve("oko-data/audit/audit.log");
        await().ignoreExceptions().untilAsserted(() -> assertThat(Files.readAllLines(log))
            .anySatisfy(line -> assertThat(line).contains("night-shift", "PUT " + SERVICE, "201", "192.0.2.0/24")));
    }

    @Test
    void bodiesPastTheLimitsAreRefusedWithTheLimit() throws IOException {
        assertThat(admin.send("PUT", SERVICE, "[".repeat(100_000)).body()).contains("deeper than 64");

        Restconf.Answer unannounced = admin.send(admin.request(SERVICE).header("Content-Type", "application/json")
            .PUT(BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(new byte[(48 << 20) + 1]))).build());
        assertThat(unannounced.status()).isEqualTo(413);

        try (Socket socket = announce(admin, "PUT " + SERVICE, 99_000_000_000L)) {
            assertThat(socket.getInputStream().readNBytes(12)).asString().isEqualTo("HTTP/1.1 413");
        }
    }

    @Test
    void requestsThatNeverFinishKeepNoAdministratorOut() throws IOException {
        List<Socket> stalled = new ArrayList<>();
        try {
            while (stalled.size() < 250) {
                Restconf user = stalled.size() < 3 ? admin : viewer;
                stalled.add(announce(user, "POST /rests/operations/oko:list-programs", 48 << 20));
            }
            eventually(() -> viewer.send("GET", "/metrics/", "").status() == 429);

            assertThat(admin.send("PUT", SERVICE, BODY + " ".repeat(20 << 20)).status()).isEqualTo(201);
        } finally {
            for (Socket socket : stalled) {
                socket.close();
            }
        }
        eventually(() -> viewer.send("GET", "/metrics/", "").ok());
    }

    /** Sends the head of a request, and one byte of its body. */
    private Socket announce(Restconf user, String request, long length) throws IOException {
        var socket = new Socket(controller.settings().address(), 8181);
        String login = user.request("/").build().headers().firstValue("Authorization").orElseThrow();
        socket.getOutputStream().write((request + " HTTP/1.1\r\nHost: oko\r\nAuthorization: " + login
            + "\r\nContent-Length: " + length + "\r\n\r\n{").getBytes(StandardCharsets.US_ASCII));
        return socket;
    }

    @Test
    void everyListeningSocketIsOnLoopback() {
        List<String> owners = List.of("pid=" + controller.karaf().process().orElseThrow().pid() + ",",
            "pid=" + controller.sidecar().process().orElseThrow().pid() + ",");
        List<String> addresses = Child.check("ss", "-Hlntup").lines()
            .filter(line -> owners.stream().anyMatch(line::contains)).map(line -> line.split("\\s+")[4]).toList();
        assertThat(addresses).hasSizeGreaterThan(5).allMatch(address -> address.matches("(\\[::ffff:)?127\\..*"));
    }

    /** Every web context that AAA has logged, every RPC that RESTCONF lists, and the roots of data and streams. */
    private List<String> routes() throws IOException {
        var routes = new ArrayList<>(List.of(SERVICE, "/rests/data", "/rests/modules/oko-firewall", "/rests/streams/x",
            "/auth/v1/users", "/openapi/explorer/index.html", "/openapi/api/v3/single", "/jolokia/version",
            "/.well-known/host-meta", "/oko/index.html"));
        Pattern.compile("registered context path (\\S+)").matcher(Files.readString(controller.logFile())).results()
            .map(found -> found.group(1) + "/").distinct().forEach(routes::add);
        admin.send("GET", "/rests/operations", "").json().elements().next().fieldNames()
            .forEachRemaining(rpc -> routes.add("/rests/operations/" + rpc));
        return routes;
    }
}
