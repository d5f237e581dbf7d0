package org.oko.plugin.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntUnaryOperator;
import org.oko.app.Json;

/** An HTTP server on loopback that records what it is sent. */
public final class Receiver implements AutoCloseable {
    public final List<JsonNode> bodies = new CopyOnWriteArrayList<>();
    /** The path of each request, with its Authorization header. */
    public final List<String> heads = new CopyOnWriteArrayList<>();
    public volatile IntUnaryOperator statusOfRequest = request -> 204;

    private final HttpServer server;

    public Receiver() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/", exchange -> {
            heads.add(exchange.getRequestURI() + " " + exchange.getRequestHeaders().getFirst("Authorization"));
            bodies.add(Json.FIELDS.read(new String(exchange.getRequestBody().readAllBytes(), UTF_8), JsonNode.class));
            exchange.sendResponseHeaders(statusOfRequest.applyAsInt(bodies.size()), -1);
            exchange.close();
        });
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/s3cret";
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
