package org.oko.plugin.admin.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.oko.app.Parcel;
import org.oko.plugin.api.BulkId;
import org.oko.plugin.host.App;

/** All config as it is stored, with the bulk content that it names. A trial is no part of a backup. */
record Backups(App app) {
    void dump(Parcel.Writer parcel) throws IOException {
        ObjectNode config = app.wholeConfig().read().without(Trials.CONTAINER);
        parcel.add(Parcel.CONFIG, config);
        for (BulkId id : named(config)) {
            parcel.add(entry(id), app.bulk().get(id));
        }
    }

    /** The users of a backup's day may have been removed since, or their tokens revoked. */
    int restore(Parcel parcel) throws IOException {
        ObjectNode config = parcel.json(Parcel.CONFIG).without(Trials.CONTAINER);
        for (BulkId id : named(config)) {
            if (!app.bulk().put(parcel.bytes(entry(id))).equals(id)) {
                throw new IllegalArgumentException(entry(id) + " is not the content that its name stands for");
            }
        }
        boolean withUsers = parcel.names(Parcel.WITH_USERS).contains(Parcel.WITH_USERS);
        if (!withUsers) {
            config.remove(Parcel.USERS);
        }
        app.wholeConfig().replace(current -> withUsers || !current.has(Parcel.USERS) ? config.deepCopy()
            : config.deepCopy().set(Parcel.USERS, current.get(Parcel.USERS)));
        app.audit().record("restored the config of " + config.size() + " containers from a backup");
        return config.size();
    }

    /** The bulk content that any value of this config names. */
    static List<BulkId> named(JsonNode config) {
        return values(config).flatMap(value -> BulkId.parse(value).stream()).distinct().toList();
    }

    private static Stream<String> values(JsonNode node) {
        return node.isTextual() ? Stream.of(node.textValue()) : node.valueStream().flatMap(Backups::values);
    }

    private static String entry(BulkId id) {
        return Parcel.BULK + id.text().substring(id.text().indexOf(':') + 1);
    }
}
