package org.oko.tools.backup;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.oko.cli.BadInputException;
import org.oko.cli.FailedException;
import org.oko.tools.run.Restconf;

/** The config of all Oko modules on a controller. It is read in one request and replaced in one transaction. */
public final class StoredConfig {
    private static final Pattern OKO_CONTAINER = Pattern.compile("oko(?!-journal:|-bulk:)(-[a-z-]+)?:[a-z][a-z0-9-]*");

    private StoredConfig() {
    }

    public static ObjectNode read(Restconf restconf) {
        Restconf.Answer answer = restconf.send("GET", "/rests/data?content=config", "");
        if (!answer.ok()) {
            throw new FailedException("the controller does not give its config: " + reason(answer));
        }
        JsonNode all = answer.json();
        ObjectNode ours = JsonNodeFactory.instance.objectNode();
        (all.has("ietf-restconf:data") ? all.get("ietf-restconf:data") : all).properties().stream()
            .filter(container -> OKO_CONTAINER.matcher(container.getKey()).matches())
            .forEach(container -> ours.set(container.getKey(), container.getValue()));
        return ours;
    }

    /** Makes this the whole Oko config, or changes nothing. */
    public static void replace(Restconf restconf, ObjectNode config) {
        ObjectNode body = JsonNodeFactory.instance.objectNode();
        ArrayNode edits = body.putObject("ietf-yang-patch:yang-patch").put("patch-id", "restore").putArray("edit");
        read(restconf).properties().stream().map(Map.Entry::getKey).filter(name -> !config.has(name))
            .forEach(name -> edit(edits, "remove", name));
        for (var container : config.properties()) {
            if (!OKO_CONTAINER.matcher(container.getKey()).matches()) {
                throw new BadInputException("the backup holds '" + container.getKey() + "', which is not Oko's");
            }
            edit(edits, "replace", container.getKey()).putObject("value").set(container.getKey(), container.getValue());
        }
        if (edits.isEmpty()) {
            return;
        }
        Restconf.Answer answer = restconf.send(restconf.request("/rests/data")
            .setHeader("Content-Type", "application/yang-patch+json")
            .method("PATCH", HttpRequest.BodyPublishers.ofString(body.toString())).build());
        if (!answer.ok()) {
            throw new FailedException("the controller refused the config, and nothing has changed: " + reason(answer));
        }
    }

    private static ObjectNode edit(ArrayNode edits, String operation, String name) {
        return edits.addObject().put("edit-id", name).put("operation", operation).put("target", "/" + name);
    }

    private static String reason(Restconf.Answer answer) {
        List<String> messages = answer.body().startsWith("{") ? answer.json().findValuesAsText("error-message")
            : List.of();
        return messages.isEmpty() ? "HTTP status " + answer.status() : String.join("; ", messages);
    }
}
