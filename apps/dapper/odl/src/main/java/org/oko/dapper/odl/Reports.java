package org.oko.dapper.odl;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.app.Json;
import org.oko.app.Leaves;
import org.oko.app.history.Period;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Opening;
import org.oko.dapper.core.diagnosis.Sample;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.live.Config;
import org.oko.dapper.core.live.Dapper;
import org.oko.dapper.core.report.Attacks;
import org.oko.dapper.core.report.Connections;
import org.oko.dapper.core.report.Denials;
import org.oko.dapper.core.report.Report;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;
import org.oko.plugin.host.App;
import org.oko.plugin.host.AppThread;
import org.oko.plugin.host.OtherApp;

/** Makes the report for some addresses and a period, from Dapper's history and those of the other apps. */
final class Reports {
    private static final int WAITING = 3;
    private static final int MOST_SAMPLES = 5000;
    private static final int PAGE = 1000;
    private static final int NAMED_GAPS = 10;
    private static final int MAX_DENIALS = 10_000;
    /** An attack's record names this many victims at most, so with that many there may be others. */
    private static final int NAMED_VICTIMS = 16;

    private final App app;
    private final Dapper dapper;
    private final FlowQueries flows;

    Reports(App app, Dapper dapper, FlowQueries flows) {
        this.app = app;
        this.dapper = dapper;
        this.flows = flows;
    }

    void addToApp() {
        AppThread writing = app.newThread("report");
        app.rpc("get-report", ReportScope.Input.class, input -> {
            ReportScope scope = ReportScope.of(input, Instant.now());
            String html = writing.callUnlessBusy(WAITING, "Other reports are being made; try again in a moment",
                () -> report(scope, Optional.ofNullable(input.customer())).html());
            return Leaves.of("media-type", "text/html").with("content", html).with("file-name", "report-"
                + ReportScope.name(scope.prefixes().getFirst()).replaceAll("[:/]+", "_") + "-"
                + LocalDate.ofInstant(scope.from(), ZoneOffset.UTC) + ".html");
        });
    }

    private Report report(ReportScope scope, Optional<String> customer) {
        String addresses = scope.prefixes().stream().map(ReportScope::name).collect(Collectors.joining(", "));
        Set<String> caveats = new LinkedHashSet<>(new BlindSpots(app, scope).find(dapper.config()));
        Connections connections = connections(scope, caveats);
        Optional<Attacks> attacks = app.other("anti-ddos").map(other -> attacks(other, scope));
        Optional<Denials> denials = app.other("firewall").map(other -> denials(other, scope, caveats));
        return new Report("Network report for " + customer.orElse(addresses), "It covers " + addresses + " from "
            + Report.time(scope.from().toEpochMilli()) + " to " + Report.time(scope.to().toEpochMilli())
            + ", and was made at " + Report.time(System.currentTimeMillis()) + ".", connections, attacks, denials,
            List.copyOf(caveats));
    }

    private Connections connections(ReportScope scope, Set<String> caveats) {
        FlowQueries.Found<Summary> all = search(scope, Leaves.of("sort", "bytes"), caveats);
        FlowQueries.Found<Summary> slow =
            search(scope, Leaves.of("sort", "slow-time").with("slow-only", true), caveats);
        FlowQueries.Found<Summary> unopened = search(scope, Leaves.of("unopened-only", true), caveats);
        // A client that waits for an answer to its SYN is slow too, but such connections have a list of their own.
        long slowOpen = slow.total() - (unopened.total() == 0 ? 0
            : search(scope, Leaves.of("unopened-only", true).with("slow-only", true), caveats).total());
        List<Summary> listed = (slowOpen <= 0 ? all : slow).rows().stream()
            .filter(flow -> flow.figures().opening() == Opening.OPEN).sorted(Connections.WORST_FIRST)
            .limit(Connections.LISTED).toList();
        List<Detail> charted = listed.stream().limit(Connections.CHARTED)
            .map(flow -> flows.flow(flow.idText(), MOST_SAMPLES, null))
            .map(flow -> new Detail(flow.summary(), Sample.thin(flow.samplesIn(scope.period()), Connections.SAMPLES)))
            .toList();
        gaps(scope, all.total()).ifPresent(caveats::add);
        return new Connections(all.total(), Math.max(0, slowOpen), unopened.total(),
            dapper.config().orElse(Config.DEFAULT).slowBelowBps(), listed, charted,
            unopened.rows().stream().limit(Connections.FAILED).toList());
    }

    private Optional<String> gaps(ReportScope scope, long matches) {
        FlowQueries.Gaps gaps = flows.gaps(input(scope, scope.prefixes().getFirst(), new Leaves()).filter(), matches);
        List<Period> periods = gaps.periods();
        if (gaps.whole()) {
            return Optional.of("Nothing was recorded of connections in this period, so some may have been slow.");
        }
        return periods.isEmpty() ? Optional.empty()
            : Optional.of("Connections were not recorded " + periods.stream().limit(NAMED_GAPS)
            .map(gap -> "from " + Report.time(gap.fromMillis()) + " to " + Report.time(gap.toMillis()))
            .collect(Collectors.joining(", "))
            + (periods.size() > NAMED_GAPS ? ", and at " + (periods.size() - NAMED_GAPS) + " later times." : "."));
    }

    private static Inputs.Search input(ReportScope scope, IpPrefix prefix, Leaves which) {
        return Json.YANG.read(Json.YANG.tree(scope.search(prefix, "from", "to").and(which).with("count", PAGE)),
            Inputs.Search.class);
    }

    private FlowQueries.Found<Summary> search(ReportScope scope, Leaves which, Set<String> caveats) {
        List<Summary> rows = new ArrayList<>();
        long total = 0;
        for (IpPrefix prefix : scope.prefixes()) {
            FlowQueries.Found<Summary> found = flows.list(input(scope, prefix, which), false);
            List<Summary> own = found.rows().stream().filter(flow -> !scope.holdsBefore(prefix, flow.ends().src())
                && !scope.holdsBefore(prefix, flow.ends().dst())).toList();
            rows.addAll(own);
            total += found.total() - (found.rows().size() - own.size());
            if (!found.incomplete().isEmpty()) {
                caveats.add("Connections may be missing. " + found.incomplete());
            }
            if (found.total() > PAGE && !prefix.equals(scope.prefixes().getFirst())) {
                caveats.add("A connection between two of these prefixes may be counted twice.");
            }
        }
        return new FlowQueries.Found<>(total, rows, "");
    }

    private static Attacks attacks(OtherApp antiDdos, ReportScope scope) {
        Map<String, Attacks.Attack> attacks = new HashMap<>();
        boolean more = false;
        for (IpPrefix prefix : scope.prefixes()) {
            Leaves found = antiDdos.ask("list-attacks", scope.search(prefix, "from", "to").with("limit", PAGE));
            more |= found.number("total") > PAGE;
            for (Leaves attack : found.rows("attack")) {
                List<String> victims = attack.texts("victim");
                List<String> ours = victims.stream().filter(scope::overlaps).toList();
                boolean outbound = attack.text("direction").equals("outbound");
                // A service may hold the addresses of several customers.
                if (!ours.isEmpty() || victims.isEmpty() || victims.size() >= NAMED_VICTIMS || outbound) {
                    attacks.put(attack.text("id"), new Attacks.Attack(Instant.parse(attack.text("start")),
                        time(attack, "end"), time(attack, "mitigated"),
                        attack.rows("vector").stream().map(vector -> vector.text("name")).toList(), ours, outbound,
                        attack.number("peak-rate"), attack.number("peak-bit-rate"), attack.number("dropped")));
                }
            }
        }
        return new Attacks(attacks.values().stream().sorted(Comparator.comparing(Attacks.Attack::start)).toList(),
            more);
    }

    private static Optional<Instant> time(Leaves row, String leaf) {
        return row.has(leaf) ? Optional.of(Instant.parse(row.text(leaf))) : Optional.empty();
    }

    private static Denials denials(OtherApp firewall, ReportScope scope, Set<String> caveats) {
        List<Denials.Denial> denials = new ArrayList<>();
        boolean more = false;
        int limit = MAX_DENIALS / scope.prefixes().size();
        for (IpPrefix prefix : scope.prefixes()) {
            Leaves found = firewall.ask("search-denials", scope.search(prefix, "since", "until").with("limit", limit));
            more |= found.number("total") > limit;
            found.texts("silent-node").forEach(node ->
                caveats.add("The node " + node + " did not answer, so its denials are missing."));
            found.rows("denial").stream().filter(denial -> Stream.of("source", "destination")
                    .noneMatch(end -> scope.holdsBefore(prefix, IpAddress.parse(denial.text(end)))))
                .map(Reports::denial).forEach(denials::add);
        }
        return new Denials(denials, more);
    }

    private static Denials.Denial denial(Leaves row) {
        String why = row.text("reason").replace('-', ' ');
        return new Denials.Denial(Instant.parse(row.text("time")), row.text("source"), row.text("destination"),
            row.text("protocol") + (row.has("destination-port") ? " port " + row.text("destination-port") : ""),
            row.has("rule") ? why + ", rule " + row.text("rule") : why, Boolean.parseBoolean(row.text("enforced")));
    }
}
