package org.oko.plugin.odl.openflow;

import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.Semaphore;
import java.util.function.LongPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets switches in a few at a time. Each one costs OpenDaylight's entity ownership service work that grows with the
 * number of switches. When hundreds arrive at once its internal requests time out, and those switches never get an
 * owner.
 */
public final class Admission {
    static final int AT_ONCE = 16;

    private static final Logger LOG = LoggerFactory.getLogger(Admission.class);
    private static final Duration POLL = Duration.ofMillis(25);
    /** Something that connects and says nothing holds a place only briefly. */
    private static final Duration HANDSHAKE_LIMIT = Duration.ofSeconds(2);
    private static final Duration ELECTION_LIMIT = Duration.ofSeconds(30);

    private final Semaphore places = new Semaphore(AT_ONCE, true);
    private final LongPredicate hasOwner;

    /** A new connection. */
    public interface Arrival {
        void setReading(boolean reading);

        boolean isAlive();

        /** Empty until the handshake is done. */
        OptionalLong datapathId();
    }

    /** The predicate says whether any node owns a switch. It may block. */
    public Admission(LongPredicate hasOwner) {
        this.hasOwner = hasOwner;
    }

    /** Reads nothing from the connection until it has a place, which it keeps until some node owns the switch. */
    public void admit(Arrival arrival) {
        arrival.setReading(false);
        Thread.ofVirtual().name("oko-admission").start(() -> {
            places.acquireUninterruptibly();
            try {
                arrival.setReading(true);
                awaitOwner(arrival);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } catch (RuntimeException e) {
                LOG.debug("Stopped waiting for a switch's owner", e);
            } finally {
                places.release();
            }
        });
    }

    private void awaitOwner(Arrival arrival) throws InterruptedException {
        long start = System.nanoTime();
        while (arrival.isAlive()) {
            OptionalLong id = arrival.datapathId();
            Duration limit = id.isPresent() ? ELECTION_LIMIT : HANDSHAKE_LIMIT;
            long waited = System.nanoTime() - start;
            if (waited > limit.toNanos() || id.isPresent() && hasOwner.test(id.getAsLong())) {
                return;
            }
            // The question is itself work for a service that is slow because it is busy.
            Thread.sleep(POLL.plusNanos(waited / 4));
        }
    }
}
