package org.oko.tools.run;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import org.oko.cli.FailedException;

/**
 * A RESTCONF client with JSON bodies. Data paths are relative to {@code /rests/data/}, such as
 * {@code oko-firewall:firewall}. Every method but {@link #send} fails unless the answer is 2xx.
 */
public record Restconf(HttpClient client, String baseUrl, String user, String password) {
    public static final Duration PATIENCE = Duration.ofMinutes(2);

    private static final ObjectMapper JSON = new ObjectMapper();

    /** An HTTP answer of any status. */
    public record Answer(int status, String body) {
        public boolean ok() {
            return status / 100 == 2;
        }

        public JsonNode json() {
            try {
                return JSON.readTree(body);
            } catch (JsonProcessingException e) {
                throw new FailedException("the answer is not JSON: " + body, e);
            }
        }
    }

    public Restconf as(String otherUser, String otherPassword) {
        return new Restconf(client, baseUrl, otherUser, otherPassword);
    }

    /** The data at a path, or a missing node if there is none. */
    public JsonNode get(String path) {
        Answer answer = send("GET", "/rests/data/" + path, "");
        return answer.status() == 409 ? JSON.missingNode() : require(answer, path).json();
    }

    public void put(String path, String json) {
        require(send("PUT", "/rests/data/" + path, json), path);
    }

    /** Deletes the data at a path, if there is any. */
    public void delete(String path) {
        Answer answer = send("DELETE", "/rests/data/" + path, "");
        if (answer.status() != 409) {
            require(answer, path);
        }
    }

    /** Calls {@code module:rpc} with the JSON object that goes inside "input", and returns what is inside "output". */
    public JsonNode rpc(String name, String input) {
        JsonNode answer = require(tryRpc(name, input), name).json();
        return answer.isEmpty() ? JSON.missingNode() : answer.elements().next();
    }

    public Answer tryRpc(String name, String input) {
        return tryRpc(name, input, PATIENCE);
    }

    /** For an RPC that may take longer than others. */
    public Answer tryRpc(String name, String input, Duration patience) {
        return send("POST", "/rests/operations/" + name, "{\"input\":" + input + "}", patience);
    }

    /** Sends a request to any path of the server. An empty body means none. */
    public Answer send(String method, String path, String body) {
        return send(method, path, body, PATIENCE);
    }

    private Answer send(String method, String path, String body, Duration patience) {
        HttpRequest.Builder request = request(path).timeout(patience);
        if (body.isEmpty()) {
            return send(request.method(method, HttpRequest.BodyPublishers.noBody()).build());
        }
        return send(request.header("Content-Type", "application/yang-data+json")
            .method(method, HttpRequest.BodyPublishers.ofString(body)).build());
    }

    public Answer send(HttpRequest request) {
        try {
            HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
            return new Answer(response.statusCode(), response.body());
        } catch (IOException e) {
            throw new UncheckedIOException(new IOException("no answer from " + request.uri() + ": "
                + (e instanceof ConnectException ? "cannot connect; is the controller running there?" : e), e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new FailedException("interrupted", e);
        }
    }

    /** A request with this client's credentials. With an empty user the password, if there is one, is a token. */
    public HttpRequest.Builder request(String path) {
        var request = HttpRequest.newBuilder(URI.create(baseUrl + path))
            .header("Accept", "application/yang-data+json, */*;q=0.5");
        byte[] login = (user + ":" + password).getBytes(StandardCharsets.UTF_8);
        if (user.isEmpty()) {
            return password.isEmpty() ? request : request.header("Authorization", "Bearer " + password);
        }
        return request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login));
    }

    @Override
    public String toString() {
        return (user.isEmpty() ? "the token" : user) + " at " + baseUrl;
    }

    private static Answer require(Answer answer, String what) {
        if (!answer.ok()) {
            throw new FailedException("RESTCONF answered " + answer.status() + " for " + what + ": " + answer.body());
        }
        return answer;
    }
}
