package org.oko.tools.users;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.oko.cli.BadInputException;
import org.oko.cli.FailedException;
import org.oko.cli.Output;
import org.oko.tools.config.ControllerOptions;
import org.oko.tools.run.Restconf;
import picocli.CommandLine.Mixin;

/** A subcommand that calls one RPC. */
abstract class UserCall implements Callable<Integer> {
    @Mixin
    final Output output = new Output();
    @Mixin
    private final ControllerOptions controller = new ControllerOptions();

    abstract void run() throws IOException;

    @Override
    public final Integer call() throws IOException {
        run();
        return 0;
    }

    static ObjectNode input() {
        return JsonNodeFactory.instance.objectNode();
    }

    /** Returns what is inside "output". Leaves that are null are not sent. */
    final JsonNode rpc(String name, ObjectNode input) throws IOException {
        Restconf restconf = controller.restconf();
        Restconf.Answer answer = restconf.tryRpc("oko-users:" + name, input.deepCopy().removeNulls().toString());
        if (answer.status() == 401) {
            throw new FailedException("the controller does not take the password of " + restconf);
        }
        JsonNode body = answer.body().startsWith("{") ? answer.json() : input();
        if (!answer.ok()) {
            String why = body.findPath("error-message").asText("HTTP status " + answer.status());
            throw answer.status() == 400 ? new BadInputException(why) : new FailedException(why);
        }
        return body.has("oko-users:output") ? body.get("oko-users:output") : input();
    }

    /** A new secret is alone on standard output, so that a script can keep it. */
    final void report(String name, JsonNode result, String done) {
        String secret = Stream.of("password", "token").filter(result::has).findAny().orElse(null);
        if (result.has("warning")) {
            output.progress("warning: " + result.get("warning").asText());
        }
        if (secret != null && !output.json()) {
            output.progress(done + " The " + secret + " is shown only now:");
        }
        output.report(input().put("name", name).setAll((ObjectNode) result),
            secret == null ? done : result.get(secret).asText());
    }
}
