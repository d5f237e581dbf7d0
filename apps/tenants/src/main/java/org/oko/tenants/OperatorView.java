package org.oko.tenants;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.app.Leaves;
import org.oko.app.Names;
import org.oko.app.stage.Progress;
import org.oko.pipeline.TenantUsage;
import org.oko.plugin.api.Event;
import org.oko.plugin.api.Events;
import org.oko.plugin.host.App;
import org.oko.plugin.host.Invocation;
import org.oko.plugin.host.Meters;
import org.oko.tenants.api.Account;
import org.oko.tenants.api.Holdings;
import org.oko.tenants.model.Tenants;
import org.oko.tenants.stage.Standing;
import org.oko.tenants.stage.Standings;
import org.oko.tenants.stage.TenantFleet;

/**
 * Shows the operator all tenants: by RPC, on the console, in metrics, and with an alarm for each that a switch refuses.
 */
final class OperatorView {
    private static final Event.Kind FAILED = Event.Kind.alarm("tenant-failed", Event.Severity.WARNING);
    private static final Duration PERIOD = Duration.ofSeconds(2);

    private final App app;
    private final Holdings holdings;
    private final Standings standings;

    /** One tenant on this node's switches. */
    private record Row(String tenant, TenantUsage usage, long failed) { }

    OperatorView(App app, Holdings holdings, Standings standings) {
        this.app = app;
        this.holdings = holdings;
        this.standings = standings;
    }

    void serve(TenantFleet fleet) {
        app.rpc("list-tenants", () -> Leaves.of("tenant", accounts(standings.of(null))));
        app.command("tenants:usage", "Show what each tenant uses of each switch.").runs(this::usage);
        app.command("tenants:quotas", "Show each tenant's quotas, and how much of them is in use.").runs(call ->
            call.table("Tenant, Programs, Instructions, Map bytes, Rules, Events/s, Sent bytes/s, CPU % at least, "
                + "At most", accounts(standings.of(null)), account -> Stream.concat(Stream.of(account.name()),
                    account.quotas().stream()
                    .map(line -> (line.used() == null ? "" : line.used() + " of ")
                        + line.limit().stripTrailingZeros().toPlainString())).toList()));
        Meters<Row> meters = app.<Row>meters("oko_tenant_", "tenant", Row::tenant)
            .gauge("switches_failed", "Switches that refuse the tenant's last change.", Row::failed)
            .counter("packets", "Packets that were let in.", row -> row.usage().packets())
            .counter("cpu_nanoseconds", "CPU time, estimated from a sample.", row -> row.usage().cpuNanos())
            .counter("over_share_packets", "Dropped for want of CPU time.", row -> row.usage().overShare())
            .counter("sent_bytes", "What its programs have sent.", row -> row.usage().sentBytes())
            .counter("over_send_rate_packets", "Dropped at the quota of sent bytes.",
                row -> row.usage().overSendRate())
            .counter("out_of_bounds_packets", "Dropped for what a tenant may not send.",
                row -> row.usage().outOfBounds());
        Events events = app.events(FAILED);
        app.thread().every(PERIOD, () -> {
            List<Standing> here = fleet.standings(Optional.empty());
            meters.update(here.stream().collect(Collectors.toMap(Standing::tenant, one -> new Row(one.tenant(),
                    Objects.requireNonNullElse(one.usage(), TenantUsage.NONE), one.status() == Progress.FAILED ? 1 : 0),
                (one, other) -> new Row(one.tenant(), one.usage().plus(other.usage()), one.failed() + other.failed())))
                .values());
            alarm(events, here);
        });
    }

    /** A tenant that is in the middle of a change neither raises nor clears. */
    private void alarm(Events events, List<Standing> here) {
        Set<String> owned = app.oko().switches().stream().map(one -> one.id().toString()).collect(Collectors.toSet());
        Set<Map<String, String>> pending = here.stream().filter(one -> one.status() == Progress.PENDING)
            .map(one -> Map.of("switch", one.id(), "tenant", one.tenant())).collect(Collectors.toSet());
        events.release(alarm -> alarm.kind().equals(FAILED) && !owned.contains(alarm.subject().get("switch")));
        events.report(alarm -> alarm.kind().equals(FAILED) && owned.contains(alarm.subject().get("switch"))
                && !pending.contains(alarm.subject()),
            here.stream().filter(one -> one.status() == Progress.FAILED)
                .map(one -> FAILED.about("switch", one.id()).about("tenant", one.tenant())
                    .saying("Tenant " + one.tenant() + " has failed on " + one.id() + ": " + one.reason())).toList());
    }

    private void usage(Invocation call) {
        Standings.Report report = standings.of(null);
        call.table("Tenant, Switch, Status, CPU %, Packets, Over share, Sent bytes, Over send rate, Out of bounds",
            Names.sorted(report.switches(), Standing::tenant), one -> {
                Optional<TenantUsage> usage = Optional.ofNullable(one.usage());
                return Stream.concat(Invocation.row(one.tenant(), one.id(), Names.of(one.status()), one.cpuPercent())
                    .stream(),
                    Stream.<Function<TenantUsage, Long>>of(TenantUsage::packets, TenantUsage::overShare,
                            TenantUsage::sentBytes, TenantUsage::overSendRate, TenantUsage::outOfBounds)
                        .map(figure -> usage.map(figure).map(String::valueOf).orElse(""))).toList();
            });
        for (Standing one : report.switches()) {
            String place = one.tenant() + " on " + one.id() + ": ";
            Optional.ofNullable(one.reason()).ifPresent(reason -> call.say(place + reason));
            one.notEnforced().forEach(what -> call.say(place + "not enforced: " + what));
        }
        accounts(report).forEach(account -> account.absentPorts().forEach(port ->
            call.say(account.name() + ": no connected switch has the port " + port)));
        if (report.incomplete()) {
            call.say("A node did not answer, so its switches are missing.");
        }
    }

    private List<Account> accounts(Standings.Report report) {
        Tenants config = holdings.config();
        return config.tenants().stream().map(tenant -> Account.of(tenant, config.holding(tenant.name()), report))
            .toList();
    }
}
