package org.oko.plugin.events.sink;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.eclipse.jdt.annotation.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The queue and the thread of one sink, so that a dead one delays no other. Messages keep their order. */
final class Outlet {
    static final Duration TIMEOUT = Duration.ofSeconds(5);
    static final int ATTEMPTS = 6;
    static final int QUEUE = 512;

    private static final Logger LOG = LoggerFactory.getLogger(Outlet.class);

    private final String name;
    private final SinkConfig.Type type;
    private final Duration firstRetry;
    private final BlockingQueue<Message> queue = new ArrayBlockingQueue<>(QUEUE);
    private final Thread sender;
    private long sent;
    private long lost;
    private boolean failing;
    private @Nullable String lastError;
    private @Nullable Instant lastErrorTime;

    /** The wait doubles with each retry. */
    Outlet(String name, SinkConfig.Type type, Duration firstRetry) {
        this.name = name;
        this.type = type;
        this.firstRetry = firstRetry;
        sender = Thread.ofPlatform().name("oko-sink").daemon().unstarted(this::serve);
    }

    Outlet start() {
        sender.start();
        return this;
    }

    /** A full queue loses its oldest message: a sink that comes back should hear how things stand now. */
    synchronized void add(Message message) {
        while (!queue.offer(message)) {
            Message oldest = queue.poll();
            lost += oldest == null ? 0 : oldest.events();
        }
    }

    boolean isIdle() {
        return queue.isEmpty();
    }

    synchronized SinkStatus status(String node) {
        return new SinkStatus(name, node, type, failing, queue.size(), sent, lost, lastError, lastErrorTime);
    }

    /** One try, on the caller's thread. */
    Optional<Undelivered> attempt(Message message) throws InterruptedException {
        Optional<Undelivered> failure = Optional.empty();
        try {
            message.attempt().run();
        } catch (Undelivered e) {
            failure = Optional.of(e);
        } catch (RuntimeException e) {
            failure = Optional.of(new Undelivered("it cannot be used (" + e.getClass().getSimpleName() + ")", false));
        }
        if (note(message, failure)) {
            failure.ifPresentOrElse(why -> LOG.warn("The sink '{}' fails: {}", name, why.getMessage()),
                () -> LOG.info("The sink '{}' works again", name));
        }
        return failure;
    }

    /** Returns whether the sink has begun or ceased to fail. */
    private synchronized boolean note(Message message, Optional<Undelivered> failure) {
        boolean before = failing;
        failing = failure.isPresent();
        if (failing) {
            lastError = failure.orElseThrow().getMessage();
            lastErrorTime = Instant.now();
        } else {
            sent += message.events();
        }
        return before != failing;
    }

    private void serve() {
        try {
            while (true) {
                deliver(queue.take());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void deliver(Message message) throws InterruptedException {
        Optional<Undelivered> failure = attempt(message);
        for (int retry = 0; retry < ATTEMPTS - 1 && failure.filter(Undelivered::worthRepeating).isPresent(); retry++) {
            Thread.sleep(firstRetry.multipliedBy(1L << retry));
            failure = attempt(message);
        }
        synchronized (this) {
            lost += failure.isPresent() ? message.events() : 0;
        }
    }

    void close() {
        sender.interrupt();
    }
}
