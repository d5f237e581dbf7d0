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
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Child;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Secrets;

class AccessControlTest {
    private static final String SERVICE = "/rests/data/oko-anti-ddos:anti-ddos/service=access";
    private static final String BODY = "{\"service\": [{\"name\": \"access\", \"prefix\": [\"192.0.2.0/24\"]}]}";
    private static final List<String> METHODS = List.of("GET", "POST", "PUT", "DELETE");

    private final Controller controller = SharedController.get();
    private final Restconf admin = controller.restconf();
    private final Restconf viewer = admin.as(Secrets.VIEWER, controller.secrets().password(Secrets.VIEWER));
    private final Restconf stranger = admin.as("", "");

    @AfterEach
    void removeConfig() {
        admin.send("DELETE", SERVICE, "");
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
