package org.oko.vswitch.agent;

import java.io.InterruptedIOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.oko.bpf.MapType;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.state.Programs;
import org.oko.vswitch.wire.Refusal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends the maps that SEND_MAPS actions have marked, on a thread of its own, so that packets never wait for it. */
final class MapPusher {
    static final int INTERVAL_MILLISECONDS = 20;

    private static final Logger LOG = LoggerFactory.getLogger(MapPusher.class);

    private final Guard guard;
    private final Datapath datapath;
    private final Programs programs;
    private final Events events;
    private final Set<Integer> marked = ConcurrentHashMap.newKeySet();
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
        } catch (InterruptedException | InterruptedIOException e) {
            LOG.debug("No longer pushing maps");
        }
    }

    private void pushIfHeard(int program) throws InterruptedIOException {
        List<Session> subscribers = events.sessions().stream()
            .filter(session -> session.hasExtensions() && session.role() != Role.SLAVE).toList();
        if (subscribers.isEmpty() || !subscribers.stream().allMatch(session -> session.outbox().hasRoomForReplies())) {
            return;
        }
        marked.remove(program);
        try {
            int marks = guard.call(() -> datapath.takeMarks(programs.get(program).id()));
            for (; marks != 0; marks &= marks - 1) {
                MapStream.Source source =
                    new MapStream.Source(Extensions.SEND_MAPS, 0, program, Integer.numberOfTrailingZeros(marks));
                MapStream stream = guard.call(() -> {
                    MapStream opened = new MapStream(programs, source);
                    return opened.withAllEntries(opened.map().def().type() == MapType.QUEUE);
                });
                if (!stream.isKnownEmpty()) {
                    guard.send(stream, subscribers, () -> { });
                }
            }
        } catch (Refusal e) {
            LOG.debug("Program {} went before its maps were pushed: {}", program, e.getMessage());
        } catch (RuntimeException e) {
            LOG.error("Cannot push the maps of program {}", program, e);
        }
    }

    void close() {
        thread.interrupt();
    }
}
