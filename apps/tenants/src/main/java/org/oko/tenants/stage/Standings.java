package org.oko.tenants.stage;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Futures;
import org.oko.app.Json;
import org.oko.app.Leaves;
import org.oko.app.Names;
import org.oko.app.stage.Progress;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ClusterQuery;
import org.oko.tenants.model.Holding;

/** Asks every node how tenants stand on its switches. The methods block. */
public final class Standings {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final Duration PAUSE = Duration.ofMillis(100);

    /** The connected switches. It is incomplete if a node did not answer. */
    public record Report(@JsonProperty("switch") List<Standing> switches, boolean incomplete) {
        public Report forTenant() {
            return new Report(switches.stream().map(Standing::forTenant).toList(), incomplete);
        }

        public Leaves leaves() {
            return Leaves.of("switch", switches.stream().map(Standing::leaves).toList()).with("incomplete", incomplete);
        }
    }

    /** For one tenant, or for all. */
    public record Question(@Nullable String tenant) { }

    /** Packets by the name of the rule. */
    public record Matched(Map<String, Long> packets) { }

    private final ClusterQuery<Question, Report> standings;
    private final ClusterQuery<Question, Matched> matched;

    public Standings(App app, TenantFleet fleet) {
        standings = app.query("oko-tenants:standings", Json.YANG, Question.class, Report.class, question ->
            new Report(app.thread().call(() -> fleet.standings(Optional.ofNullable(question.tenant()))), false));
        matched = app.query("oko-tenants:matched", Json.FIELDS, Question.class, Matched.class, question -> {
            Map<String, Long> packets = new HashMap<>();
            app.thread().call(() -> fleet.stages(Objects.requireNonNull(question.tenant()))).stream()
                .map(stage -> stage.ruleStats().exceptionally(gone -> Map.of())).toList().forEach(stats ->
                    Futures.await(stats).forEach((rule, counted) -> packets.merge(rule, counted.packets(), Long::sum)));
            return new Matched(packets);
        });
    }

    public Report of(@Nullable String tenant) {
        ClusterQuery.Answers<Report> said = standings.askAll(new Question(tenant));
        return new Report(said.all().stream().flatMap(report -> report.switches().stream())
            .sorted(Comparator.comparing(Standing::id, Names.SWITCH_ORDER)).toList(), !said.silent().isEmpty());
    }

    /** Waits until each switch has taken or refused the holding. One that has done neither by then is pending. */
    public Report await(Holding holding) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        String revision = holding.revision();
        while (true) {
            Report report = of(holding.tenant());
            List<Standing> now = report.switches().stream()
                .map(one -> one.revision().equals(revision) ? one : one.as(Progress.PENDING, null)).toList();
            if (now.stream().noneMatch(one -> one.status() == Progress.PENDING) || System.nanoTime() - deadline > 0) {
                return new Report(now, report.incomplete());
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    public Map<String, Long> matched(String tenant) {
        return matched.askAll(new Question(tenant)).all().stream().flatMap(one -> one.packets().entrySet().stream())
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum));
    }
}
