package org.oko.tools.tenant;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oko.cli.FailedException;
import org.oko.tools.config.RpcCall;
import picocli.CommandLine.Option;

/** A subcommand of {@code oko tenant}. */
abstract class TenantCall extends RpcCall {
    @Option(names = "--tenant", paramLabel = "NAME", description = "For an administrator: the tenant to act as.")
    private Optional<String> tenant = Optional.empty();

    TenantCall() {
        super("oko-tenant");
    }

    @Override
    protected final JsonNode rpc(String name, ObjectNode input) throws IOException {
        return super.rpc(name, input.put("tenant", tenant.orElse(null)));
    }

    /** Prints these leaves of each row in columns, or with --json the whole rows. */
    final void table(JsonNode rows, List<String> leaves) {
        List<List<String>> cells = rows.valueStream().map(row -> leaves.stream()
            .map(leaf -> text(row.at("/" + leaf))).toList()).toList();
        List<String> headings = leaves.stream().map(leaf -> leaf.substring(leaf.lastIndexOf('/') + 1)).toList();
        String format = IntStream.range(0, leaves.size()).mapToObj(column -> "%-" + Stream.concat(Stream.of(headings),
            cells.stream()).mapToInt(row -> row.get(column).length()).max().orElseThrow() + "s")
            .collect(Collectors.joining("  "));
        output.text(cells.isEmpty() ? "none" : format.formatted(headings.toArray()).stripTrailing());
        for (int row = 0; row < cells.size(); row++) {
            output.report(rows.get(row), format.formatted(cells.get(row).toArray()).stripTrailing());
        }
    }

    /** Says how the switches stand after a change, and fails unless all have it. */
    final void changed(JsonNode answer, String done) {
        JsonNode switches = answer.path("switch");
        List<String> behind = switches.valueStream().filter(one -> !one.path("status").asText().equals("active"))
            .map(one -> one.path("id").asText() + " is " + one.path("status").asText()
                + (one.has("reason") ? ": " + one.get("reason").asText() : "")).toList();
        output.report(answer, done + (switches.isEmpty() ? "; no switch is connected yet"
            : "; in force on " + (switches.size() - behind.size()) + " of " + switches.size() + " switches"));
        caveats(answer);
        if (!behind.isEmpty()) {
            throw new FailedException(String.join("; ", behind));
        }
    }

    final void caveats(JsonNode answer) {
        answer.path("switch").forEach(one -> one.path("not-enforced").forEach(what ->
            output.progress("not enforced on " + one.path("id").asText() + ": " + what.asText())));
        if (answer.path("incomplete").asBoolean()) {
            output.progress("warning: a controller did not answer, so switches may be missing");
        }
    }

    static String text(JsonNode value) {
        if (value.isArray()) {
            return value.valueStream().map(one -> one.has("name") ? one.get("name").asText() : text(one))
                .collect(Collectors.joining(" "));
        }
        return value.isObject() ? value.toString() : value.asText();
    }
}
