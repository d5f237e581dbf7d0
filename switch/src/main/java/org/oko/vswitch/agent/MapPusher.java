package org.oko.vswitch.agent;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.oko.bpf.MapType;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.state.Programs;
import org.oko.vswitch.wire.Refusal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends the maps that SEND_MAPS actions have marked, on a thread of its own, so that packets never wait for it.
 * A push goes at the pace of its fastest reader, and a controller that is behind misses the next ones.
 */
final class MapPusher {
    static final int INTERVAL_MILLISECONDS = 20;

    private static final Logger LOG = LoggerFactory.getLogger(MapPusher.class);

    private final Guard guard;
    private final Datapath datapath;
    private final Programs programs;
    private final Events events;
    private final Set<Integer> marked = ConcurrentHashMap.newKeySet();
    private final AtomicLong missed = new AtomicLong();
    private final Thread thread = Thread.ofVirtual().name("oko-push").unstarted(this::run);

    MapPusher(Guard guard, Datapath datapath, Programs programs, Events events) {
        this.guard = guard;
        this.datapath = datapath;
        this.programs = programs;
        this.events = events;
    }

    void start() {
        thread.start();
    }

    void marked(int program) {
        marked.add(program);
        LockSupport.unpark(thread);
    }

    private void run() {
        try {
            while (!Thread.currentThread().isInterrupted()) {
                if (marked.isEmpty()) {
                    LockSupport.park(this);
                    continue;
                }
                for (int program : List.copyOf(marked)) {
                    pushIfHeard(program);
                }
                Thread.sleep(INTERVAL_MILLISECONDS);
            }
        } catch (InterruptedException e) {
            LOG.debug("No longer pushing maps");
        }
    }

    /** How many pushes a controller has missed because it was behind while another was not. */
    long missed() {
        return missed.get();
    }

    private void pushIfHeard(int program) throws InterruptedException {
        Map<Boolean, List<Session>> ready = events.sessions().stream()
            .filter(session -> session.hasExtensions() && session.role() != Role.SLAVE)
            .collect(Collectors.partitioningBy(session -> session.outbox().hasRoomForReplies()));
        List<Session> subscribers = ready.get(true);
        if (subscribers.isEmpty()) {
            return;
        }
        missed.addAndGet(ready.get(false).size());
        marked.remove(program);
        try {
            int marks = guard.onMaps(() -> datapath.takeMarks(programs.get(program).id()));
            for (; marks != 0; marks &= marks - 1) {
                MapStream.Source source =
                    new MapStream.Source(Extensions.SEND_MAPS, 0, program, Integer.numberOfTrailingZeros(marks));
                MapStream stream = guard.onMaps(() -> {
                    MapStream opened = new MapStream(programs, source);
                    return opened.withAllEntries(opened.map().def().type() == MapType.QUEUE);
                });
                if (!stream.isKnownEmpty()) {
                    send(stream, subscribers);
                }
            }
        } catch (Refusal e) {
            LOG.debug("Program {} went before its maps were pushed: {}", program, e.getMessage());
        } catch (RuntimeException e) {
            LOG.error("Cannot push the maps of program {}", program, e);
        }
    }

    private void send(MapStream stream, List<Session> readers) throws Refusal, InterruptedException {
        while (stream.hasNext()) {
            List<Outbox> open = readers.stream().map(Session::outbox).filter(outbox -> !outbox.isClosed()).toList();
            if (open.isEmpty()) {
                return;
            }
            if (open.stream().anyMatch(Outbox::hasRoomForReplies)) {
                byte[] message = guard.onMaps(stream::next);
                open.forEach(outbox -> outbox.add(message));
            } else {
                Thread.sleep(1);
            }
        }
    }

    void close() {
        thread.interrupt();
    }
}
