package org.oko.tools.users;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.stream.Stream;
import org.oko.tools.config.RpcCall;

/** A subcommand of {@code oko user}. */
abstract class UserCall extends RpcCall {
    UserCall() {
        super("oko-users");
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
