package org.oko.firewall.odl;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.oko.app.Futures;
import org.oko.app.Leaves;
import org.oko.app.Names;
import org.oko.app.Page;
import org.oko.app.Paging;
import org.oko.app.history.Period;
import org.oko.app.stage.StageKeepers;
import org.oko.firewall.core.history.DenialLog;
import org.oko.firewall.core.policy.Assignments;
import org.oko.firewall.core.policy.Evaluator;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.policy.PolicyDiff;
import org.oko.firewall.core.policy.PolicyDocument;
import org.oko.firewall.core.policy.Shadows;
import org.oko.firewall.core.policy.Zone;
import org.oko.firewall.core.stage.Tables;
import org.oko.firewall.core.state.Connection;
import org.oko.firewall.core.state.FlowFilter;
import org.oko.firewall.core.state.ZoneMaps;
import org.oko.firewall.core.state.ZoneMaps.Aftermath;
import org.oko.firewall.odl.PolicyKeeper.InForce;
import org.oko.pipeline.RuleStats;
import org.oko.plugin.host.App;
import org.oko.plugin.host.PagedQuery;

/** Answers about live switches, put together from the nodes that own them. Its methods block. */
final class LiveQueries {
    private final App app;
    private final StageKeepers<PolicyKeeper> keepers;
    private final SharedSets sets;
    private final Sharing sharing;
    private final PagedQuery<Leaves, Leaves> states;

    LiveQueries(App app, StageKeepers<PolicyKeeper> keepers, Policies policies, SharedSets sets, Sharing sharing,
            DenialLog log) {
        this.app = app;
        this.keepers = keepers;
        this.sets = sets;
        this.sharing = sharing;
        states = app.pagedQuery("firewall/states", Leaves.class, Leaves.class,
            Comparator.comparing(row -> row.text("id"), Names.SWITCH_ORDER),
            none -> Page.of(app.thread().call(() -> PolicyKeeper.states(keepers.all()))));
        var connections = bySwitch("firewall/connections", FlowQuery.class, this::connectionsHere);
        app.rpc("list-connections", FlowQuery.class,
            query -> connections.ask(query.switchId(), query, query.paging()).output("total", "connection"));
        var kills = bySwitch("firewall/kill", FlowQuery.class, this::killHere);
        app.rpc("kill-connections", FlowQuery.class,
            query -> kills.ask(query.switchId(), query, Paging.ALL).output("killed", null));
        var hits = bySwitch("firewall/hits", FlowQuery.class, this::hitsHere);
        app.rpc("list-rule-hits", FlowQuery.class,
            query -> hits.ask(query.switchId(), query, Paging.ALL).output(null, "rule"));
        // Every node is asked, because a switch's earlier owners hold its earlier denials.
        var denials = app.pagedQuery("firewall/denials", FlowQuery.class, Leaves.class,
            Comparator.comparing((Leaves row) -> Instant.parse(row.text("time"))).reversed(),
            query -> denialsHere(query, log));
        app.rpc("search-denials", FlowQuery.class,
            query -> denials.ask(null, query, query.paging()).output("total", "denial"));
        var cuts = bySwitch("firewall/cut", Policies.Candidate.class, next -> cutHere(next, policies.current()));
        app.rpc("get-preview", Policies.Candidate.class, candidate -> {
            PolicyDocument next = candidate.document();
            return cuts.ask(null, candidate, candidate.paging()).output("total", "connection")
                .with("change", PolicyDiff.between(policies.current().named(next.policy().name()).orElse(null), next))
                .with("shadowed-rule", Shadows.in(next.policy())).with("warning", sets.warnings(next.policy()));
        });
    }

    Leaves states() {
        return states.ask(null, new Leaves(), Paging.ALL).output(null, "switch");
    }

    private <Q> PagedQuery<Q, Leaves> bySwitch(String id, Class<Q> question, Function<Q, Page<Leaves>> here) {
        return app.pagedQuery(id, question, Leaves.class,
            Comparator.comparing(row -> row.text("switch"), Names.SWITCH_ORDER), here);
    }

    private static Page<Leaves> denialsHere(FlowQuery query, DenialLog log) {
        Period period = Period.between(query.since(), query.until());
        return log.search(new DenialLog.Query(query.switchId(), query.filter(), period), query.paging())
            .map(denial -> Leaves.of(denial.flow().leaves()).with("time", denial.time().toString())
                .with("switch", denial.switchId()).with("zone", denial.zone()).with("reason", denial.reason())
                .with("rule", denial.rule()).with("enforced", denial.enforced()));
    }

    private Page<Leaves> connectionsHere(FlowQuery query) {
        FlowFilter filter = query.filter();
        return list(withTables(query), query.paging(), (firewall, connection) -> filter.matches(connection));
    }

    private Page<Leaves> cutHere(Policies.Candidate candidate, Assignments config) {
        PolicyDocument document = candidate.document();
        Policy policy = document.policy();
        Assignments then = config.with(document);
        if (!sets.missing(policy).isEmpty()) {
            // The switches would keep what they have.
            return Page.of(List.of());
        }
        Evaluator evaluator = new Evaluator(sets.fill(policy));
        return list(inForce(id -> then.of(id).filter(next -> next == policy).isPresent()), candidate.paging(),
            (firewall, connection) -> evaluator.cuts(connection.flow(), connection.zone())
                || !tableSize(policy, connection.zone()).equals(tableSize(firewall.policy(), connection.zone())));
    }

    private Page<Leaves> killHere(FlowQuery query) {
        FlowFilter filter = query.filter();
        if (filter.equals(FlowFilter.ALL) && !query.all()) {
            throw new IllegalArgumentException("Say which connections to kill, or set 'all'");
        }
        List<InForce> firewalls = withTables(query);
        firewalls.stream().filter(firewall -> query.reset() && !(firewall.deployment().marksKilled()
            && firewall.deployment().enforces())).findFirst().ifPresent(firewall -> {
                throw new IllegalArgumentException(firewall.stage().id() + " cannot send resets: that takes a policy "
                    + "that enforces, on our own switch, later than release 1.0");
            });
        long killed = 0;
        for (InForce firewall : firewalls) {
            Aftermath aftermath = query.reset() ? Aftermath.RESET
                : firewall.deployment().marksKilled() ? Aftermath.DENIED : Aftermath.NONE;
            for (ZoneMaps zone : firewall.zones()) {
                killed += Futures.await(zone.kill(filter::matches, aftermath));
            }
            sharing.connectionsRemoved(firewall.stage().id());
        }
        return new Page<>(killed, List.of());
    }

    private Page<Leaves> hitsHere(FlowQuery query) {
        List<Leaves> rows = new ArrayList<>();
        for (InForce firewall : chosen(query)) {
            Map<String, RuleStats> stats = Futures.await(firewall.stage().plugin().ruleStats());
            Tables.countedRules(firewall.policy()).forEach((name, action) -> {
                RuleStats counted = stats.getOrDefault(name, RuleStats.ZERO);
                rows.add(Leaves.of("switch", firewall.stage().id()).with("name", name)
                    .with("action", action.label()).with("packets", counted.packets())
                    .with("bytes", counted.bytes()));
            });
        }
        return Page.of(rows);
    }

    /** A table that goes away or changes its size loses its connections. */
    private static Optional<Integer> tableSize(Policy policy, String zone) {
        return policy.zones().stream().filter(each -> each.name().equals(zone)).map(Zone::maxConnections).findAny();
    }

    private static Page<Leaves> list(List<InForce> firewalls, Paging paging, BiPredicate<InForce, Connection> wanted) {
        Page.Builder<Supplier<Leaves>> found = new Page.Builder<>((asDumped, next) -> 0, paging);
        firewalls.forEach(firewall -> firewall.zones().forEach(zone -> Futures.await(zone.forEach(connection -> {
            if (wanted.test(firewall, connection)) {
                found.add(() -> Leaves.of(connection.leaves()).with("switch", firewall.stage().id())
                    .with("rule", firewall.rule(connection.rule(), connection.flow(), connection.zone(), true)
                        .orElse(null)));
            }
        }))));
        return found.build().map(Supplier::get);
    }

    private List<InForce> withTables(FlowQuery query) {
        List<InForce> chosen = chosen(query);
        if (query.switchId() != null && chosen.getFirst().zones().isEmpty()) {
            throw new IllegalArgumentException(query.switchId() + " cannot list or remove its connections");
        }
        return chosen;
    }

    private List<InForce> chosen(FlowQuery query) {
        List<InForce> chosen = inForce(id -> query.switchId() == null || id.equals(query.switchId()));
        if (query.switchId() != null && chosen.isEmpty()) {
            throw new NoSuchElementException("No firewall policy is in force on " + query.switchId());
        }
        return chosen;
    }

    private List<InForce> inForce(Predicate<String> wanted) {
        return app.thread().call(() -> keepers.all().stream().filter(keeper -> wanted.test(keeper.id()))
            .flatMap(keeper -> keeper.firewall().stream()).toList());
    }
}
