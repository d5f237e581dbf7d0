package org.oko.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.oko.plugin.testkit.TestCluster;
import org.oko.plugin.testkit.TestNode;
import org.oko.tools.cli.Main;

/** All apps on a node of the testkit, with their RPCs at a URL as RESTCONF has them. */
final class Served implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String LOGIN =
        "Basic " + Base64.getEncoder().encodeToString("admin:sesame".getBytes(StandardCharsets.UTF_8));

    final TestNode node;

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final Path password;

    record Result(int status, String out, String err) {
    }

    Served(TestCluster cluster, String name, Path folder) throws IOException {
        node = cluster.node(name, folder);
        Components.start(node, new LocalCompiler());
        password = Files.writeString(Files.createDirectories(folder).resolve("password"), "sesame\n");
        server.createContext("/rests/operations/", this::answer);
        server.start();
    }

    static Result run(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.run(new PrintWriter(out), new PrintWriter(err), arguments);
        return new Result(status, out.toString(), err.toString());
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    List<String> options() {
        return List.of("--url", url(), "--password-file", password.toString());
    }

    Result oko(Object... arguments) {
        return run(Stream.concat(Stream.of(arguments).map(Object::toString), options().stream())
            .toArray(String[]::new));
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            String rpc = exchange.getRequestURI().getPath().replace("/rests/operations/", "");
            JsonNode input = JSON.readTree(exchange.getRequestBody()).get("input");
            ObjectNode body = JSON.createObjectNode();
            int status = LOGIN.equals(exchange.getRequestHeaders().getFirst("Authorization")) ? 200 : 401;
            try {
                if (status == 200) {
                    body.set(rpc.split(":")[0] + ":output", node.rpc(rpc, input.toString()));
                }
            } catch (IllegalArgumentException e) {
                status = e.getMessage().startsWith("invalid-value") ? 400 : 409;
                body.put("error-message", e.getMessage());
            }
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(JSON.writeValueAsBytes(body));
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
