package org.oko.plugin.odl.openflow;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drops a connection that nobody has taken up in time, so that the switch connects afresh. openflowplugin 0.20.1
 * cancels a role request after 10 s and then ignores the cancellation, which leaves the switch connected and without a
 * master for ever. An election that is lost in a busy ownership service ends the same way.
 */
public final class AttachWatchdog {
    private static final Logger LOG = LoggerFactory.getLogger(AttachWatchdog.class);
    /** A host that is only slow gets twice the time at each attempt, up to this many doublings. */
    private static final int MAX_DOUBLINGS = 3;

    private final Duration patience;
    private final LongFunction<Optional<? extends Watched>> connections;
    private final LongPredicate ownedElsewhere;
    /** The latest deadline of each switch that is waited for. */
    private final Map<Long, Object> deadlines = new ConcurrentHashMap<>();
    private final Map<Long, Watched> attached = new ConcurrentHashMap<>();
    private final Cache<Long, Integer> drops = CacheBuilder.newBuilder().expireAfterWrite(Duration.ofHours(1)).build();

    /** A live connection. */
    public interface Watched {
        String address();

        void disconnect();
    }

    /** The predicate may block. */
    public AttachWatchdog(Duration patience, LongFunction<Optional<? extends Watched>> connections,
            LongPredicate ownedElsewhere) {
        this.patience = patience;
        this.connections = connections;
        this.ownedElsewhere = ownedElsewhere;
    }

    /** A switch has connected. An election and then the roles lie ahead. */
    public void connected(long datapathId) {
        expect(datapathId, patience.multipliedBy(3));
    }

    /** This node has won a switch's election. */
    public void elected(long datapathId) {
        expect(datapathId, patience);
    }

    public void attached(long datapathId, Watched connection) {
        attached.put(datapathId, connection);
        drops.invalidate(datapathId);
    }

    public void detached(long datapathId) {
        attached.remove(datapathId);
    }

    private void expect(long datapathId, Duration base) {
        int earlier = drops.asMap().getOrDefault(datapathId, 0);
        Duration limit = base.multipliedBy(1L << Math.min(earlier, MAX_DOUBLINGS));
        Object deadline = new Object();
        deadlines.put(datapathId, deadline);
        CompletableFuture.delayedExecutor(limit.toNanos(), TimeUnit.NANOSECONDS,
            task -> Thread.ofVirtual().name("oko-attach-watchdog").start(task)).execute(() -> {
                if (deadlines.remove(datapathId, deadline)) {
                    connections.apply(datapathId).ifPresent(connection -> check(datapathId, connection, limit));
                }
            });
    }

    private void check(long datapathId, Watched connection, Duration limit) {
        try {
            if (attached.get(datapathId) != connection && !ownedElsewhere.test(datapathId)) {
                LOG.warn("openflow:{} at {} has not accepted this node as its master in {} s; dropping its connection",
                    Long.toUnsignedString(datapathId), connection.address(), limit.toSeconds());
                drops.asMap().merge(datapathId, 1, Integer::sum);
                connection.disconnect();
            }
        } catch (RuntimeException e) {
            LOG.debug("Cannot tell who owns a switch", e);
            expect(datapathId, patience);
        }
    }
}
