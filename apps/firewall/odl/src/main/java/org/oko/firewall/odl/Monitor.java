package org.oko.firewall.odl;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.oko.firewall.core.history.DenialLog.Denial;
import org.oko.firewall.core.policy.Zone;
import org.oko.firewall.core.state.Alarms;
import org.oko.firewall.core.state.Judgement;
import org.oko.firewall.core.state.Tally;
import org.oko.firewall.core.state.ZoneMaps;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the counters, denials and occupancy of one switch. All its methods belong to one thread. */
final class Monitor {
    private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);
    /** Counting means a dump, so it takes at most this share of the time. */
    private static final int COUNTING_SHARE = 30;
    private static final Duration BELIEVABLE_AGE = Duration.ofDays(30);

    /** What is known of one zone. */
    private static final class Watch {
        private final Alarms alarms = new Alarms();
        private List<Alarms.Alarm> raised = List.of();
        private Map<String, Long> denied = Map.of();
        private long opened;
        private long connections;
    }

    private final Executor thread;
    private final Clock clock;
    private final Function<List<Denial>, CompletableFuture<Void>> log;
    private final Map<String, Watch> watches = new HashMap<>();
    private Instant nextCount = Instant.MIN;
    private boolean busy;

    Monitor(Executor thread, Clock clock, Function<List<Denial>, CompletableFuture<Void>> log) {
        this.thread = thread;
        this.clock = clock;
        this.log = log;
    }

    /** Starts a round of reading unless one is under way, and says when it is over. */
    void poll(InForce firewall, Runnable onDone) {
        if (busy) {
            return;
        }
        busy = true;
        watches.keySet().retainAll(firewall.policy().zones().stream().map(Zone::name).toList());
        InForce.inTurn(firewall.zones(), zone -> zone.tally()
                .thenComposeAsync(tally -> observe(firewall, zone, tally), thread))
            .thenComposeAsync(read -> count(firewall), thread)
            .whenCompleteAsync((done, error) -> {
                if (error != null) {
                    // A change of policy or a lost connection does this, and the next round puts it right.
                    LOG.debug("The firewall of {} was not read", firewall.id(), error);
                }
                busy = false;
                onDone.run();
            }, thread);
    }

    /** Adds the counters and alarms to a switch's operational state, if the switch has any. */
    void describe(ObjectNode state) {
        if (watches.isEmpty()) {
            return;
        }
        Map<String, Long> denied = new TreeMap<>();
        ArrayNode alarms = state.putArray("alarm");
        watches.forEach((zone, watch) -> {
            watch.denied.forEach((reason, packets) -> denied.merge(reason, packets, Long::sum));
            watch.raised.forEach(alarm -> alarms.addObject().put("type", alarm.type()).put("zone", zone)
                .put("since", alarm.since().toString()).put("text", alarm.text()));
        });
        state.put("connections", watches.values().stream().mapToLong(watch -> watch.connections).sum())
            .put("opened", watches.values().stream().mapToLong(watch -> watch.opened).sum())
            .put("denied", denied.values().stream().mapToLong(Long::longValue).sum());
        denied.values().removeIf(packets -> packets == 0);
        ArrayNode reasons = state.putArray("denied-by-reason");
        denied.forEach((reason, packets) -> reasons.addObject().put("reason", reason).put("packets", packets));
    }

    private CompletableFuture<Void> observe(InForce firewall, ZoneMaps zone, Tally tally) {
        Watch watch = watch(zone);
        List<Alarms.Alarm> raised = watch.alarms.observe(now(), tally);
        raised.stream().filter(alarm -> !watch.raised.contains(alarm))
            .forEach(alarm -> LOG.warn("Firewall of {}, zone {}: {}", firewall.id(), zone.zone(), alarm.text()));
        watch.raised = raised;
        watch.opened = tally.opened();
        watch.denied = tally.denied();
        return zone.drainRecords().thenCompose(records -> records.isEmpty() ? CompletableFuture.completedFuture(null)
            : log.apply(records.stream().map(record -> denial(firewall, zone.zone(), record)).toList()));
    }

    private Denial denial(InForce firewall, String zone, Judgement record) {
        Instant now = now();
        // A switch's clock may be wrong, or count from its boot.
        boolean believable = !record.time().isAfter(now) && record.time().isAfter(now.minus(BELIEVABLE_AGE));
        String rule = null;
        if (record.reason().equals(Judgement.POLICY)) {
            var decision = firewall.evaluator().atWorst(record.flow(), zone);
            // If it accepts, an earlier policy denied the packet.
            rule = decision.accepts() ? null : decision.rule();
        }
        return new Denial(believable ? record.time() : now, firewall.id(), zone, record.flow(), record.reason(), rule,
            record.enforced());
    }

    private CompletableFuture<Void> count(InForce firewall) {
        Instant start = now();
        if (start.isBefore(nextCount)) {
            return CompletableFuture.completedFuture(null);
        }
        return InForce.inTurn(firewall.zones(), zone -> {
            AtomicLong connections = new AtomicLong();
            return zone.forEach(connection -> connections.incrementAndGet())
                .thenRunAsync(() -> watch(zone).connections = connections.get(), thread);
        }).thenRunAsync(() -> nextCount = start.plus(Duration.between(start, now()).multipliedBy(COUNTING_SHARE)),
            thread);
    }

    private Watch watch(ZoneMaps zone) {
        return watches.computeIfAbsent(zone.zone(), name -> new Watch());
    }

    private Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.MILLIS);
    }
}
