package org.oko.firewall.odl;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Futures;
import org.oko.app.Json;
import org.oko.app.Leaves;
import org.oko.firewall.core.policy.Tracking;
import org.oko.firewall.core.policy.Zone;
import org.oko.firewall.core.state.CopyBatch;
import org.oko.firewall.core.state.CopyKeeper;
import org.oko.firewall.core.state.CopySender;
import org.oko.firewall.core.state.ZoneMaps;
import org.oko.firewall.odl.PolicyKeeper.InForce;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ClusterQuery;

/** Carries connections between the switches of each share group, whichever nodes own them. Thread-safe. */
final class Sharing {
    private static final Duration TICK = Duration.ofMillis(100);
    /** A switch or node that is slower than this does not hold up the others. A later round makes up for it. */
    private static final Duration PATIENCE = Duration.ofSeconds(1);
    private static final int LARGEST_BATCH = 20_000;

    private final App app;
    private final ClusterQuery<CopyBatch, Integer> deliveries;
    private final Map<String, List<Member>> members = new ConcurrentHashMap<>();

    /** One zone of one switch. */
    private final class Member {
        private final String id;
        private final Zone zone;
        private final int rate;
        private final CopySender sender;
        private final CopyKeeper keeper;
        private final AtomicBoolean busy = new AtomicBoolean();
        private final AtomicLong sent = new AtomicLong();
        private volatile @Nullable String sendFault;
        private volatile @Nullable String takeFault;
        private volatile long lastSent = System.nanoTime();
        private volatile long lastExpiry;

        Member(InForce firewall, Zone zone) {
            id = firewall.stage().id();
            this.zone = zone;
            Tracking tracking = firewall.policy().tracking();
            rate = tracking.sharedPerSecond();
            ZoneMaps maps = new ZoneMaps(zone.name(), firewall.stage()::map);
            sender = new CopySender(maps, zone.shareGroup().orElseThrow(), id);
            keeper = new CopyKeeper(maps, tracking, sender);
        }

        void send() {
            try {
                long now = System.currentTimeMillis();
                long waited = Math.min(System.nanoTime() - lastSent, PATIENCE.toNanos());
                lastSent = System.nanoTime();
                sender.next(Math.clamp(rate * waited / 1_000_000_000, 10, LARGEST_BATCH), now).ifPresent(batch -> {
                    sent.addAndGet(batch.copies().size());
                    Futures.await(CompletableFuture.runAsync(() -> deliveries.askAll(batch), app.workers())
                        .completeOnTimeout(null, PATIENCE.toMillis(), TimeUnit.MILLISECONDS));
                });
                if (Math.abs(now - lastExpiry) > CopySender.ROUND_PAUSE.toMillis()) {
                    lastExpiry = now;
                    keeper.expire(now);
                }
                sendFault = null;
            } catch (RuntimeException e) {
                sendFault = "its connections are not being shared: " + e.getMessage();
            } finally {
                busy.set(false);
            }
        }

        boolean wants(CopyBatch batch) {
            return !id.equals(batch.sender()) && zone.name().equals(batch.zone())
                && zone.shareGroup().orElseThrow().equals(batch.group());
        }

        void take(CopyBatch batch) {
            try {
                keeper.take(batch, System.currentTimeMillis());
                // Only a round tries again all that may have failed.
                takeFault = batch.place() == 0 ? null : takeFault;
            } catch (RuntimeException e) {
                takeFault = "it lacks connections of " + batch.sender() + ": " + e.getMessage();
            }
        }

        Leaves state() {
            return Leaves.of("zone", zone.name()).with("share-group", zone.shareGroup().orElseThrow())
                .with("copies", keeper.held()).with("sent", sent.get())
                .with("fault", sendFault == null ? takeFault : sendFault);
        }
    }

    Sharing(App app) {
        this.app = app;
        deliveries = app.query("firewall/copies", Json.FIELDS, CopyBatch.class, Integer.class, this::deliverHere);
        app.thread().every(TICK, () -> members.values().stream().flatMap(List::stream)
            .filter(member -> member.busy.compareAndSet(false, true))
            .forEach(member -> app.workers().execute(member::send)));
    }

    /** The switch has this policy from now on, or none. */
    void follow(String id, @Nullable InForce firewall) {
        members.compute(id, (key, old) -> firewall == null ? null
            : firewall.deployment().sharedZones().stream().map(zone -> new Member(firewall, zone)).toList());
    }

    /** The controller has removed connections from the switch, and the others should hear of that soon. */
    void connectionsRemoved(String id) {
        of(id).forEach(member -> member.sender.startRound());
    }

    List<Leaves> state(String id) {
        return of(id).stream().map(Member::state).toList();
    }

    private List<Member> of(String id) {
        return Objects.requireNonNullElse(members.get(id), List.of());
    }

    /** Returns how many switches the batch was for. */
    private int deliverHere(CopyBatch batch) {
        CompletableFuture<?>[] takers = members.values().stream().flatMap(List::stream)
            .filter(member -> member.wants(batch))
            .map(member -> CompletableFuture.runAsync(() -> member.take(batch), app.workers()))
            .toArray(CompletableFuture[]::new);
        Futures.await(CompletableFuture.allOf(takers)
            .completeOnTimeout(null, PATIENCE.toMillis(), TimeUnit.MILLISECONDS));
        return takers.length;
    }
}
