package org.oko.tools.tenant;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.oko.cli.FailedException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The subcommands for a tenant's maps. */
@Command(name = "map", description = "Read and write your programs' maps.", subcommands = {MapCommands.Dump.class,
    MapCommands.Lookup.class, MapCommands.Update.class, MapCommands.Delete.class, MapCommands.Take.class})
final class MapCommands {
    private static final int PAGE = 10_000;

    abstract static class OfAMap extends TenantCall {
        @Parameters(index = "0", paramLabel = "PROGRAM", description = "The program.")
        private String program = "";

        @Parameters(index = "1", paramLabel = "MAP", description = "Its map.")
        private String map = "";

        @Option(names = "--switch", paramLabel = "ID",
            description = "Such as openflow:1. Default: all for a change, and the only one for a read.")
        private Optional<String> device = Optional.empty();

        final ObjectNode address() {
            return input().put("program", program).put("map", map).put("switch", device.orElse(null));
        }

        final void tellIfKept(JsonNode answer, String done) {
            if (answer.path("kept").asBoolean()) {
                changed(answer, done);
            }
        }

        final void print(JsonNode answer) {
            answer.path("entry").forEach(entry -> output.report(entry,
                (entry.path("key").asText().isEmpty() ? "" : entry.get("key").asText() + ": ") + entry.path("value")
                    .asText()));
        }
    }

    abstract static class OfKeys extends OfAMap {
        @Parameters(index = "2..*", arity = "1..*", paramLabel = "KEY", description = "As 'dump' prints them.")
        private List<String> keys = new ArrayList<>();

        final ObjectNode withKeys() {
            ObjectNode request = address();
            keys.stream().distinct().forEach(request.withArray("key")::add);
            return request;
        }
    }

    @Command(name = "dump", description = "Print every entry.")
    static final class Dump extends OfAMap {
        @Override
        protected void run() throws IOException {
            String cursor = null;
            do {
                JsonNode page = rpc("list-map-entries", address().put("limit", PAGE).put("cursor", cursor));
                print(page);
                cursor = page.path("next-cursor").textValue();
            } while (cursor != null);
        }
    }

    @Command(name = "lookup", description = "Print the entries of some keys, and fail if one is missing.")
    static final class Lookup extends OfKeys {
        @Override
        protected void run() throws IOException {
            JsonNode found = rpc("get-map-entries", withKeys());
            print(found);
            if (found.has("missing")) {
                throw new FailedException("there is no entry for " + text(found.get("missing")));
            }
        }
    }

    @Command(name = "update", description = "Write an entry.")
    static final class Update extends OfAMap {
        @Parameters(index = "2", paramLabel = "KEY", description = "A bare value, or 'field=value' pairs in quotes.")
        private String key = "";

        @Parameters(index = "3", paramLabel = "VALUE", description = "In the same form.")
        private String value = "";

        @Option(names = "--keep", description = "Also store it, for switches that restart or connect later.")
        private boolean keep;

        @Override
        protected void run() throws IOException {
            ObjectNode request = address().put("keep", keep);
            request.withArray("entry").addObject().put("key", key).put("value", value);
            tellIfKept(rpc("update-map-entries", request), "Kept the entry");
        }
    }

    @Command(name = "delete", description = "Delete the entries of some keys.")
    static final class Delete extends OfKeys {
        @Override
        protected void run() throws IOException {
            tellIfKept(rpc("delete-map-entries", withKeys()), "Deleted what was kept");
        }
    }

    @Command(name = "take", description = "Print the records of a queue, and empty it.")
    static final class Take extends OfAMap {
        @Override
        protected void run() throws IOException {
            JsonNode taken = rpc("take-events", address());
            print(taken);
            if (taken.path("discarded").asLong() > 0) {
                output.progress("warning: " + taken.get("discarded")
                    .asText() + " more were over the quota 'events-per-second'");
            }
        }
    }
}
