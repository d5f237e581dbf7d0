package org.oko.tools.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.UncheckedIOException;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.List;
import org.oko.cli.FailedException;
import org.oko.tools.run.Restconf;

/** The RPCs of a controller that runs. */
public record RestconfRpcs(Restconf restconf) implements ConfigRpcs {
    /** An apply may compile a thousand programs. */
    private static final Duration PATIENCE = Duration.ofMinutes(30);
    private static final List<String> CHANGING = List.of("apply-config", "restore-config", "confirm-config");

    /** The controller is of a release without these RPCs. */
    public static final class Unsupported extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    @Override
    public JsonNode call(String rpc, ObjectNode input) {
        Restconf.Answer answer;
        try {
            answer = restconf.send(restconf.request("/rests/operations/oko-config:" + rpc).timeout(PATIENCE)
                .header("Content-Type", "application/yang-data+json")
                .POST(HttpRequest.BodyPublishers.ofString("{\"input\":" + input + "}")).build());
        } catch (UncheckedIOException e) {
            throw new FailedException(e.getCause().getMessage() + (CHANGING.contains(rpc)
                ? "\nWhether the config has changed is not known; 'oko diff' shows it" : ""), e);
        }
        if (answer.ok()) {
            return answer.body().isBlank() ? MissingNode.getInstance() : answer.json().path("oko-config:output");
        }
        List<String> messages = answer.body().startsWith("{") ? answer.json().findValuesAsText("error-message")
            : List.of();
        String reason = messages.isEmpty() ? "HTTP status " + answer.status() : String.join("; ", messages);
        if (answer.status() == 401) {
            throw new FailedException("the controller does not take the password of " + restconf);
        }
        if (reason.contains("module with name 'oko-config'")) {
            throw new FailedException("this needs a newer controller: upgrade it first", new Unsupported());
        }
        throw new FailedException(answer.status() == 400 && CHANGING.contains(rpc)
            ? "the controller refused the config, and nothing has changed: " + reason
            : "the controller answered: " + reason);
    }
}
