package org.oko.firewall.odl;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.oko.firewall.core.history.DenialLog;
import org.oko.firewall.core.policy.Assignments;
import org.oko.firewall.core.policy.Evaluator;
import org.oko.firewall.core.policy.JsonFields;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.policy.PolicyDocument;
import org.oko.firewall.core.policy.Zone;
import org.oko.firewall.core.stage.Tables;
import org.oko.firewall.core.state.Connection;
import org.oko.firewall.core.state.FlowFilter;
import org.oko.pipeline.RuleStats;
import org.oko.pipeline.Stage;
import org.oko.plugin.api.SwitchId;

/**
 * This node's part of the answers about live switches. Each part has a {@code total} and its first {@code rows}, and
 * {@link ClusterQueries} puts the parts together. Its methods block.
 */
final class LocalQueries {
    private final Switches switches;
    private final Supplier<Assignments> config;
    private final Supplier<DenialLog> log;

    LocalQueries(Switches switches, Supplier<Assignments> config, Supplier<DenialLog> log) {
        this.switches = switches;
        this.config = config;
        this.log = log;
    }

    JsonNode connections(JsonNode input) {
        JsonFields fields = new JsonFields(input, "");
        FlowFilter filter = FlowFilter.of(fields);
        return connections(withTables(fields), Page.of(fields), (firewall, connection) -> filter.matches(connection));
    }

    JsonNode cutBy(JsonNode input) {
        PolicyDocument candidate = Policies.candidate(input);
        Policy policy = candidate.policy();
        Assignments then = config.get().with(candidate);
        Evaluator evaluator = new Evaluator(policy);
        List<InForce> affected = switches.inForce().join().stream()
            .filter(firewall -> then.of(firewall.id()).filter(next -> next == policy).isPresent()).toList();
        return connections(affected, Page.of(new JsonFields(input, "")), (firewall, connection) ->
            !tableSize(policy, connection.zone()).equals(tableSize(firewall.policy(), connection.zone()))
                || !evaluator.atBest(connection.flow(), connection.zone()).accepts());
    }

    JsonNode kill(JsonNode input) {
        JsonFields fields = new JsonFields(input, "");
        FlowFilter filter = FlowFilter.of(fields);
        if (filter.equals(FlowFilter.ALL) && !fields.flag("all")) {
            throw new IllegalArgumentException("Say which connections to kill, or set 'all'");
        }
        int killed = withTables(fields).stream().flatMap(firewall -> firewall.zones().stream())
            .mapToInt(zone -> zone.kill(filter::matches).join()).sum();
        return Json.object().put("total", killed);
    }

    JsonNode hits(JsonNode input) {
        ObjectNode part = Json.object();
        ArrayNode rows = part.putArray("rows");
        for (InForce firewall : chosen(new JsonFields(input, ""))) {
            Map<String, RuleStats> stats = firewall.device().ruleStats(Stage.FIREWALL).join();
            Tables.countedRules(firewall.policy()).forEach((name, accepts) -> {
                RuleStats hits = stats.getOrDefault(name, RuleStats.ZERO);
                rows.addObject().put("switch", firewall.id()).put("name", name)
                    .put("action", accepts ? "accept" : "drop").put("packets", hits.packets())
                    .put("bytes", hits.bytes());
            });
        }
        return part;
    }

    JsonNode denials(JsonNode input) {
        JsonFields fields = new JsonFields(input, "");
        DenialLog.Found found = log.get().search(new DenialLog.Query(switchId(fields).orElse(null),
            FlowFilter.of(fields), fields.parsed("since", LocalQueries::time).orElse(null),
            fields.parsed("until", LocalQueries::time).orElse(null)), Page.of(fields).end());
        ObjectNode part = Json.object().put("total", found.total());
        ArrayNode rows = part.putArray("rows");
        for (DenialLog.Denial denial : found.newest()) {
            ObjectNode row = Json.of(denial.flow().leaves());
            rows.add(row.put("time", denial.time().toString()).put("switch", denial.switchId())
                .put("zone", denial.zone()).put("reason", denial.reason()).put("enforced", denial.enforced()));
            Optional.ofNullable(denial.rule()).ifPresent(rule -> row.put("rule", rule));
        }
        return part;
    }

    JsonNode states(JsonNode input) {
        return Json.object().set("rows", Json.of(switches.states().join()));
    }

    static Optional<String> switchId(JsonFields fields) {
        return fields.parsed("switch", text -> SwitchId.parse(text).toString());
    }

    private static Instant time(String text) {
        try {
            return Instant.parse(text.toUpperCase(Locale.ROOT));
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException("'" + text + "' is not a time such as 2026-12-25T08:00:00Z", e);
        }
    }

    /** A table that goes away or changes its size loses its connections. */
    private static Optional<Integer> tableSize(Policy policy, String zone) {
        return policy.zones().stream().filter(each -> each.name().equals(zone)).map(Zone::maxConnections).findAny();
    }

    private static JsonNode connections(List<InForce> firewalls, Page page, BiPredicate<InForce, Connection> wanted) {
        ObjectNode part = Json.object();
        ArrayNode rows = part.putArray("rows");
        AtomicLong total = new AtomicLong();
        for (InForce firewall : firewalls) {
            firewall.zones().stream().map(zone -> zone.forEach(connection -> {
                if (wanted.test(firewall, connection) && total.incrementAndGet() <= page.end()) {
                    ObjectNode row = Json.of(connection.leaves());
                    rows.add(row.put("switch", firewall.id())
                        .put("rule", firewall.evaluator().atBest(connection.flow(), connection.zone()).rule()));
                }
            })).forEachOrdered(CompletableFuture::join);
        }
        return part.put("total", total.get());
    }

    private List<InForce> withTables(JsonFields fields) {
        List<InForce> chosen = chosen(fields);
        if (fields.has("switch") && chosen.getFirst().zones().isEmpty()) {
            throw new IllegalArgumentException(chosen.getFirst().id() + " cannot list or remove its connections");
        }
        return chosen;
    }

    private List<InForce> chosen(JsonFields fields) {
        Optional<String> id = switchId(fields);
        List<InForce> chosen = switches.inForce().join().stream()
            .filter(firewall -> id.map(firewall.id()::equals).orElse(true)).toList();
        if (id.isPresent() && chosen.isEmpty()) {
            throw new NoSuchElementException("No firewall policy is in force on " + id.orElseThrow());
        }
        return chosen;
    }
}
