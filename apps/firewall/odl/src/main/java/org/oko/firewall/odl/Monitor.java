package org.oko.firewall.odl;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.oko.app.Futures;
import org.oko.app.Leaves;
import org.oko.firewall.core.history.DenialLog.Denial;
import org.oko.firewall.core.state.Alarms;
import org.oko.firewall.core.state.Judgement;
import org.oko.firewall.core.state.Tally;
import org.oko.firewall.core.state.ZoneMaps;
import org.oko.firewall.odl.PolicyKeeper.InForce;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the counters, denials and occupancy of one switch. All its methods belong to one thread. */
final class Monitor {
    private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);
    private static final Logger RULE_LOG = LoggerFactory.getLogger("org.oko.firewall.rules");
    /** Counting means a dump, so it takes at most this share of the time. */
    private static final int COUNTING_SHARE = 30;
    private static final Duration BELIEVABLE_AGE = Duration.ofDays(30);

    private static final class ZoneFigures {
        private final Alarms alarms = new Alarms();
        private List<Alarms.Alarm> raised = List.of();
        private Map<String, Long> denied = Map.of();
        private long opened;
        private long connections;
    }

    private final Executor thread;
    private final Function<List<Denial>, CompletableFuture<Void>> log;
    private final Map<String, ZoneFigures> zones = new TreeMap<>();
    private Instant nextCount = Instant.MIN;
    private boolean busy;

    Monitor(Executor thread, Function<List<Denial>, CompletableFuture<Void>> log) {
        this.thread = thread;
        this.log = log;
    }

    void retain(List<ZoneMaps> inForce) {
        zones.keySet().retainAll(inForce.stream().map(ZoneMaps::zone).toList());
        inForce.forEach(zone -> zones.computeIfAbsent(zone.zone(), name -> new ZoneFigures()));
    }

    /** Starts a round of reading unless one is under way. */
    void poll(InForce firewall) {
        if (busy) {
            return;
        }
        busy = true;
        Futures.inTurn(firewall.zones(), zone -> zone.tally()
                .thenComposeAsync(tally -> observe(firewall, zone, tally), thread))
            .thenComposeAsync(read -> count(firewall), thread)
            .whenCompleteAsync((done, error) -> {
                if (error != null) {
                    // A change of policy or a lost connection does this, and the next round puts it right.
                    LOG.debug("The firewall of {} was not read", firewall.stage().id(), error);
                }
                busy = false;
            }, thread);
    }

    /** The counters and alarms of the switch's state, if it has been read. */
    Leaves counts() {
        Map<String, Long> denied = new TreeMap<>();
        List<Leaves> alarms = new ArrayList<>();
        zones.forEach((name, zone) -> {
            zone.denied.forEach((reason, packets) -> denied.merge(reason, packets, Long::sum));
            zone.raised.forEach(alarm -> alarms.add(Leaves.of(alarm).with("zone", name)));
        });
        return denied.isEmpty() ? new Leaves() : Leaves.of("alarm", alarms)
            .with("connections", zones.values().stream().mapToLong(zone -> zone.connections).sum())
            .with("opened", zones.values().stream().mapToLong(zone -> zone.opened).sum())
            .with("denied", denied.values().stream().mapToLong(Long::longValue).sum())
            .with("denied-by-reason", denied.entrySet().stream().filter(reason -> reason.getValue() > 0)
                .map(reason -> Leaves.of("reason", reason.getKey()).with("packets", reason.getValue())).toList());
    }

    private CompletableFuture<Void> observe(InForce firewall, ZoneMaps maps, Tally tally) {
        ZoneFigures zone = figures(maps);
        List<Alarms.Alarm> raised = zone.alarms.observe(Instant.now(), tally);
        raised.stream().filter(alarm -> !zone.raised.contains(alarm))
            .forEach(up -> LOG.warn("Firewall of {}, zone {}: {}", firewall.stage().id(), maps.zone(), up.text()));
        zone.raised = raised;
        zone.opened = tally.opened();
        zone.denied = tally.denied();
        return maps.drainRecords().thenCompose(records -> {
            records.stream().filter(Judgement::logged).forEach(record -> RULE_LOG.info("{} zone {} rule '{}' {}: {}",
                firewall.stage().id(), maps.zone(), rule(firewall, maps.zone(), record).orElse("?"),
                !record.denied() ? "accepted" : record.enforced() ? "denied" : "would deny", record.flow()));
            List<Denial> denials = records.stream().filter(Judgement::denied)
                .map(record -> denial(firewall, maps.zone(), record)).toList();
            return denials.isEmpty() ? CompletableFuture.completedFuture(null) : log.apply(denials);
        });
    }

    private static Optional<String> rule(InForce firewall, String zone, Judgement record) {
        if (!record.isByRule()) {
            return Optional.empty();
        }
        // An id that this policy does not know is of an earlier one.
        return record.rule() == 0 ? firewall.rule(0, record.flow(), zone, !record.denied())
            : firewall.deployment().ruleIds().name(record.rule());
    }

    private static Denial denial(InForce firewall, String zone, Judgement record) {
        Instant now = Instant.now();
        // A switch's clock may be wrong, or count from its boot.
        boolean believable = !record.time().isAfter(now) && record.time().isAfter(now.minus(BELIEVABLE_AGE));
        return new Denial(believable ? record.time() : now, firewall.stage().id(), zone, record.flow(),
            record.reason(), rule(firewall, zone, record).orElse(null), record.enforced());
    }

    private CompletableFuture<Void> count(InForce firewall) {
        Instant start = Instant.now();
        if (start.isBefore(nextCount)) {
            return CompletableFuture.completedFuture(null);
        }
        return Futures.inTurn(firewall.zones(), zone -> {
            AtomicLong connections = new AtomicLong();
            return zone.forEach(connection -> connections.incrementAndGet())
                .thenRunAsync(() -> figures(zone).connections = connections.get(), thread);
        }).thenRunAsync(
            () -> nextCount = start.plus(Duration.between(start, Instant.now()).multipliedBy(COUNTING_SHARE)), thread);
    }

    /** A zone may have gone while it was being read. */
    private ZoneFigures figures(ZoneMaps zone) {
        return zones.getOrDefault(zone.zone(), new ZoneFigures());
    }
}
