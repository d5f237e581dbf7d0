package org.oko.tools.backup;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.regex.Pattern;
import org.oko.app.Parcel;
import org.oko.cli.FailedException;
import org.oko.tools.config.ConfigRpcs;
import org.oko.tools.config.RestconfRpcs;
import org.oko.tools.run.Restconf;

/** The config of all Oko modules on a controller, at any size. It is read at one moment and replaced at one moment. */
public final class StoredConfig {
    private static final Pattern OKO_CONTAINER = Pattern.compile("oko(?!-journal:)(-[a-z-]+)?:[a-z][a-z0-9-]*");

    private StoredConfig() {
    }

    /** Without the bulk content that it names. */
    public static ObjectNode read(Restconf restconf) {
        try {
            return new RestconfRpcs(restconf).fetch("dump-config", dump -> dump.json(Parcel.CONFIG));
        } catch (FailedException e) {
            return readFromEarlierRelease(restconf, e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void dump(Restconf restconf, Parcel.Writer out) throws IOException {
        try {
            new RestconfRpcs(restconf).fetch("dump-config", dump -> {
                dump.copyConfig(out);
                return out;
            });
        } catch (FailedException e) {
            out.add(Parcel.CONFIG, readFromEarlierRelease(restconf, e));
        }
    }

    /** The backup before an upgrade is taken from a controller that has neither the RPC nor bulk content. */
    private static ObjectNode readFromEarlierRelease(Restconf restconf, FailedException failure) {
        if (!(failure.getCause() instanceof RestconfRpcs.Unsupported)) {
            throw failure;
        }
        Restconf.Answer answer = restconf.send("GET", "/rests/data?content=config", "");
        if (!answer.ok()) {
            throw new FailedException("the controller does not give its config: HTTP status " + answer.status());
        }
        JsonNode all = answer.json();
        ObjectNode ours = JsonNodeFactory.instance.objectNode();
        (all.has("ietf-restconf:data") ? all.get("ietf-restconf:data") : all).properties().stream()
            .filter(container -> OKO_CONTAINER.matcher(container.getKey()).matches())
            .forEach(container -> ours.set(container.getKey(), container.getValue()));
        return ours;
    }

    /** Makes this the whole Oko config but for the users, or changes nothing. */
    public static void replace(Restconf restconf, ObjectNode config) {
        try {
            replace(new RestconfRpcs(restconf), out -> out.add(Parcel.CONFIG, config));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** As that, for config with its bulk content. */
    public static void replace(ConfigRpcs controller, ConfigRpcs.Content config) throws IOException {
        controller.call("restore-config", controller.send(config));
    }
}
