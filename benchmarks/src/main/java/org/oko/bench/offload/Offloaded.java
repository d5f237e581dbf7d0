package org.oko.bench.offload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import org.oko.cli.FailedException;
import org.oko.tools.run.Restconf;

/** An example as a tenant's program in the switch. */
final class Offloaded implements AutoCloseable {
    static final String TENANT = "bench";

    private final Restconf restconf;
    private final Example example;

    Offloaded(Restconf restconf, Example example) throws IOException {
        this.restconf = restconf;
        this.example = example;
        ObjectNode load = input("name").put("source", Files.readString(example.source()))
            .put("on-match", example.answers() ? "pass" : "drop");
        example.defines()
            .forEach((name, value) -> load.withArray("define").addObject().put("name", name).put("value", value));
        change("load-program", load);
        if (example.answers()) {
            ObjectNode update = input("program").put("map", "secret");
            update.withArray("entry").addObject().put("key", "0")
                .put("value", "first=" + Example.SECRET[0] + " second=" + Example.SECRET[1]);
            call("update-map-entries", update);
        }
    }

    /** While it is not attached, the flood goes on to the tenant. */
    void attach(boolean attached) {
        change("attach-program",
            input("name").put("direction", !attached ? "none" : example.answers() ? "both" : "inbound"));
    }

    long handled() {
        ObjectNode read = input("program").put("map", example.map());
        read.withArray("key").add("0");
        return Long.parseLong(call("get-map-entries", read).at("/entry/0/value").asText()
            .replaceAll(".*\\b" + example.field() + "=(\\d+).*", "$1"));
    }

    @Override
    public void close() {
        call("unload-program", input("name"));
    }

    private ObjectNode input(String leaf) {
        return JsonNodeFactory.instance.objectNode().put("tenant", TENANT).put(leaf, example.name());
    }

    private JsonNode call(String rpc, ObjectNode input) {
        return restconf.rpc("oko-tenant:" + rpc, input.toString());
    }

    private void change(String rpc, ObjectNode input) {
        JsonNode answer = call(rpc, input);
        if (!answer.at("/switch/0/status").asText().equals("active")) {
            throw new FailedException("the switch did not take " + example.name() + ": " + answer);
        }
    }
}
