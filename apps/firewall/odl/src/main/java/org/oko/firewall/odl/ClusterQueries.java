package org.oko.firewall.odl;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.UnaryOperator;
import org.oko.firewall.core.policy.Assignments;
import org.oko.firewall.core.policy.JsonFields;
import org.oko.firewall.core.policy.PolicyDiff;
import org.oko.firewall.core.policy.PolicyDocument;
import org.oko.firewall.core.policy.Shadows;
import org.oko.plugin.api.Members;
import org.oko.plugin.api.SwitchId;
import org.opendaylight.yangtools.concepts.Registration;

/** Answers about live switches, put together from the nodes that own them. */
final class ClusterQueries {
    private static final String PREFIX = "firewall/";
    private static final Comparator<JsonNode> BY_SWITCH =
        Comparator.comparing(row -> SwitchId.parse(row.path(row.has("id") ? "id" : "switch").asText()));
    private static final Comparator<JsonNode> NEWEST_FIRST =
        Comparator.<JsonNode, Instant>comparing(row -> Instant.parse(row.path("time").asText())).reversed();

    private final Members members;

    ClusterQueries(Members members) {
        this.members = members;
    }

    /** Lets every node, this one too, ask for this node's parts. */
    List<Registration> serve(LocalQueries local, Executor workers) {
        Map<String, UnaryOperator<JsonNode>> parts = Map.of("connections", local::connections, "cut", local::cutBy,
            "kill", local::kill, "hits", local::hits, "denials", local::denials, "states", local::states);
        return parts.entrySet().stream().map(part -> members.register(PREFIX + part.getKey(), question ->
            CompletableFuture.supplyAsync(() -> Json.bytes(part.getValue().apply(Json.parse(question))), workers)))
            .toList();
    }

    CompletableFuture<JsonNode> connections(JsonNode input) {
        Page page = page(input);
        return askOwners("connections", input).thenApply(parts -> merge(parts, "total", "connection", BY_SWITCH, page));
    }

    CompletableFuture<JsonNode> kill(JsonNode input) {
        return askOwners("kill", input).thenApply(parts -> merge(parts, "killed", "", BY_SWITCH, Page.ALL));
    }

    CompletableFuture<JsonNode> hits(JsonNode input) {
        return askOwners("hits", input).thenApply(parts -> merge(parts, "", "rule", BY_SWITCH, Page.ALL));
    }

    /** Asks every node, because a switch's earlier owners hold its earlier denials. */
    CompletableFuture<JsonNode> denials(JsonNode input) {
        Page page = page(input);
        return askAll("denials", input).thenApply(parts -> merge(parts, "total", "denial", NEWEST_FIRST, page));
    }

    CompletableFuture<JsonNode> states(JsonNode input) {
        return askAll("states", input).thenApply(parts -> merge(parts, "", "switch", BY_SWITCH, Page.ALL));
    }

    CompletableFuture<JsonNode> preview(JsonNode input, Assignments config) {
        PolicyDocument candidate = Policies.candidate(input);
        Page page = page(input);
        ObjectNode offline = Json.object();
        offline.set("change", Json.of(PolicyDiff.between(config.named(candidate.policy().name()).orElse(null),
            candidate)));
        offline.set("shadowed-rule", Json.of(Shadows.in(candidate.policy())));
        return askAll("cut", input)
            .thenApply(parts -> offline.setAll(merge(parts, "total", "connection", BY_SWITCH, page)));
    }

    private static Page page(JsonNode input) {
        return Page.of(new JsonFields(input, ""));
    }

    private CompletableFuture<Members.Answers> askAll(String part, JsonNode input) {
        return members.askAll(PREFIX + part, Json.bytes(input));
    }

    private CompletableFuture<Members.Answers> askOwners(String part, JsonNode input) {
        return new JsonFields(input, "").parsed("switch", SwitchId::parse)
            .map(id -> members.askOwner(id, PREFIX + part, Json.bytes(input))
                .thenApply(body -> new Members.Answers(List.of(new Members.Answer("", body)), List.of())))
            .orElseGet(() -> askAll(part, input));
    }

    /** An empty name leaves the total or the list out. */
    private static ObjectNode merge(Members.Answers parts, String totalName, String listName,
            Comparator<JsonNode> order, Page page) {
        long total = 0;
        List<JsonNode> rows = new ArrayList<>();
        for (Members.Answer answer : parts.answers()) {
            JsonNode part = Json.parse(answer.body());
            total += part.path("total").asLong();
            part.path("rows").forEach(rows::add);
        }
        ObjectNode output = Json.object().set("silent-node", Json.of(parts.silent()));
        if (!totalName.isEmpty()) {
            output.put(totalName, total);
        }
        if (!listName.isEmpty()) {
            output.putArray(listName).addAll(rows.stream().sorted(order).skip(page.offset()).limit(page.limit())
                .toList());
        }
        return output;
    }
}
