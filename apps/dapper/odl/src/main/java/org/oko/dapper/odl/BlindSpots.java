package org.oko.dapper.odl;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.app.Leaves;
import org.oko.dapper.core.live.Config;
import org.oko.dapper.core.report.Report;
import org.oko.packet.IpPrefix;
import org.oko.plugin.host.App;
import org.oko.plugin.host.OtherApp;

/** What was not recorded for a report, or is not watched or enforced. It names no other customer's addresses. */
final class BlindSpots {
    private static final int EVENTS = 500;

    private final App app;
    private final ReportScope scope;
    private final List<String> found = new ArrayList<>();

    BlindSpots(App app, ReportScope scope) {
        this.app = app;
        this.scope = scope;
    }

    List<String> find(Optional<Config> dapper) {
        dapper.ifPresentOrElse(this::measurement,
            () -> found.add("Connections are not being measured now, because Dapper is off."));
        app.other("anti-ddos").ifPresentOrElse(this::protection,
            () -> found.add("Anti-DDoS is not installed, so nothing is known of attacks."));
        app.other("firewall").ifPresentOrElse(this::policies,
            () -> found.add("The firewall is not installed, so nothing is known of denials."));
        app.other("admin").ifPresent(this::overrides);
        app.other("events").ifPresent(this::outages);
        return found;
    }

    private void measurement(Config config) {
        Duration kept = config.retention().age();
        if (scope.from().isBefore(Instant.now().minus(kept))) {
            found.add("Connections are kept for " + kept.toDays() + " days, and the period begins before that.");
        }
        List<Leaves> switches = app.other("dapper").orElseThrow().state("dapper-state").rows("switch");
        if (switches.isEmpty()) {
            found.add("No switch is connected now, so nothing is being recorded.");
        }
        switches.stream().filter(row -> !row.text("status").equals("active")).forEach(row ->
            found.add("The switch " + row.text("id") + " is not measuring connections now."));
    }

    private void protection(OtherApp antiDdos) {
        List<Leaves> services = antiDdos.config("anti-ddos", "service").rows("service");
        for (IpPrefix prefix : scope.prefixes()) {
            String name = ReportScope.name(prefix);
            List<Leaves> watching = services.stream().filter(service -> prefixes(service).anyMatch(prefix::overlaps))
                .toList();
            if (watching.isEmpty()) {
                found.add(name + " is not being watched for attacks.");
            } else if (watching.stream().flatMap(BlindSpots::prefixes).noneMatch(held -> held.contains(prefix))) {
                found.add("Of " + name + ", these are being watched for attacks: " + watching.stream()
                    .flatMap(BlindSpots::prefixes).filter(prefix::contains).map(ReportScope::name).distinct()
                    .collect(Collectors.joining(", ")) + ".");
            }
            if (watching.stream().anyMatch(service -> !service.text("mode").equals("automatic"))) {
                found.add("Attacks on " + name + " are reported, but not stopped without an operator.");
            }
        }
    }

    private static Stream<IpPrefix> prefixes(Leaves service) {
        return service.texts("prefix").stream().map(IpPrefix::parse);
    }

    private void policies(OtherApp firewall) {
        List<Leaves> switches = firewall.state("firewall-state").rows("switch").stream()
            .filter(row -> row.has("policy")).toList();
        if (switches.isEmpty()) {
            found.add("No connected switch has a firewall policy now.");
        }
        switches.stream().filter(row -> !row.text("status").equals("enforcing")).forEach(row -> found.add(
            "The firewall on " + row.text("id") + " is not enforcing its policy now: " + row.text("status") + "."));
    }

    private void overrides(OtherApp admin) {
        Leaves config = admin.config("config", "bypass", "exemption");
        config.rows("bypass").forEach(bypass -> found.add("Packets skip " + bypass.text("stage") + " now, on "
            + (bypass.texts("switch").isEmpty() ? "every switch" : String.join(", ", bypass.texts("switch"))) + "."));
        for (Leaves exemption : config.rows("exemption")) {
            List<String> stages = exemption.texts("stage");
            if (scope.overlaps(exemption.text("prefix")) && (!stages.isEmpty() || !exemption.has("app-stage"))) {
                found.add(exemption.text("prefix") + " is exempt now from "
                    + (stages.isEmpty() ? "all watching and filtering" : String.join(", ", stages)) + ".");
            }
        }
    }

    /** An alarm's newest event says when it began, and when it ended if it has. */
    private void outages(OtherApp events) {
        List<Leaves> newestFirst = events.ask("list-events", Leaves.of("limit", EVENTS)).rows("event");
        Set<String> seen = new HashSet<>();
        for (Leaves event : newestFirst) {
            Optional<String> what = outage(event);
            if (what.isPresent() && event.has("since") && seen.add(what.get() + event.text("since"))) {
                long start = Instant.parse(event.text("since")).toEpochMilli();
                long end = event.text("state").equals("cleared") ? Instant.parse(event.text("time")).toEpochMilli()
                    : Long.MAX_VALUE;
                if (scope.period().overlaps(start, end)) {
                    found.add(what.get() + " from " + Report.time(start)
                        + (end == Long.MAX_VALUE ? ", with no end on record." : " to " + Report.time(end) + "."));
                }
            }
        }
        if (newestFirst.size() == EVENTS && Instant.parse(newestFirst.getLast().text("time")).isAfter(scope.from())) {
            found.add("Outages before " + Report.time(Instant.parse(newestFirst.getLast().text("time")).toEpochMilli())
                + " are no longer on record.");
        }
    }

    private static Optional<String> outage(Leaves event) {
        Map<String, String> fields = new HashMap<>();
        event.rows("field").forEach(field -> fields.put(field.text("name"), field.text("value")));
        return Optional.ofNullable(switch (event.text("kind")) {
            case "switch-gone" -> "The switch " + fields.get("switch") + " was not connected";
            case "stage-bypassed" -> "Packets skipped " + fields.get("stage") + " on " + fields.get("switch");
            case "stage-failed" -> "The switch " + fields.get("switch") + " did not run " + fields.get("stage");
            default -> null;
        });
    }
}
