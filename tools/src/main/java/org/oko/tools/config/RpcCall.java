package org.oko.tools.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.cli.BadInputException;
import org.oko.cli.FailedException;
import org.oko.cli.Output;
import org.oko.tools.run.Restconf;
import picocli.CommandLine.Mixin;

/** A subcommand that calls RPCs of one module. */
public abstract class RpcCall implements Callable<Integer> {
    @Mixin
    protected final Output output = new Output();

    @Mixin
    private final ControllerOptions controller = new ControllerOptions();

    private final String module;
    private final Duration patience;
    private @Nullable Restconf restconf;

    protected RpcCall(String module) {
        this(module, Restconf.PATIENCE);
    }

    protected RpcCall(String module, Duration patience) {
        this.module = module;
        this.patience = patience;
    }

    protected abstract void run() throws IOException;

    @Override
    public final Integer call() throws IOException {
        run();
        return 0;
    }

    protected static ObjectNode input() {
        return JsonNodeFactory.instance.objectNode();
    }

    protected final Restconf restconf() throws IOException {
        restconf = restconf == null ? controller.restconf() : restconf;
        return restconf;
    }

    /** Returns what is inside "output". Leaves that are null are not sent. */
    protected JsonNode rpc(String name, ObjectNode input) throws IOException {
        Restconf client = restconf();
        Restconf.Answer answer =
            client.tryRpc(module + ":" + name, input.deepCopy().removeNulls().toString(), patience);
        if (answer.status() == 401) {
            throw new FailedException("the controller does not take "
                + (client.user().isEmpty() ? "" : "the password of ") + client);
        }
        JsonNode body = answer.body().startsWith("{") ? answer.json() : input();
        if (!answer.ok()) {
            String why = body.findPath("error-message").asText("HTTP status " + answer.status());
            if (why.contains("module with name '" + module + "'")) {
                throw new FailedException("this controller lacks the feature that serves " + module);
            }
            throw answer.status() == 400 ? new BadInputException(why) : new FailedException(why);
        }
        return body.has(module + ":output") ? body.get(module + ":output") : input();
    }
}
