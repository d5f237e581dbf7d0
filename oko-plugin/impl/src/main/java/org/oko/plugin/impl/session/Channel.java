package org.oko.plugin.impl.session;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.api.SwitchException.Reason;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.openflow.SwitchConnection;
import org.oko.plugin.openflow.wire.MalformedMessageException;
import org.oko.plugin.openflow.wire.Replies;
import org.oko.plugin.openflow.wire.Reply;
import org.oko.plugin.openflow.wire.Request;
import org.oko.plugin.openflow.wire.Wire;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Pairs requests with replies on one connection. A call succeeds only when each of its requests was answered, or
 * followed by an answered barrier, without an error. A malformed or missing answer costs the connection.
 */
final class Channel implements SwitchConnection.Receiver {
    private static final Logger LOG = LoggerFactory.getLogger(Channel.class);
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Event CLOSED = new Event(-1, new Reply.BarrierDone());

    private final SwitchId id;
    private final SwitchConnection connection;
    private final Consumer<Reply> unsolicited;
    /** By first xid. The plugin's xids are negative as ints, and count up towards -1. */
    private final ConcurrentNavigableMap<Integer, Call> calls = new ConcurrentSkipListMap<>();
    private final AtomicInteger lastXid = new AtomicInteger(Wire.OWN_XID);
    private volatile @Nullable String closedBecause;

    private record Event(int index, Reply reply) { }

    /** The switch refused the request with this index. */
    record Refused(int index, Reply.Refusal refusal) { }

    /** The consumer takes pushes and packets, on a network thread. */
    Channel(SwitchId id, SwitchConnection connection, Consumer<Reply> unsolicited) {
        this.id = id;
        this.connection = connection;
        this.unsolicited = unsolicited;
    }

    /** Sends at once, so that the switch sees calls in the order in which they were made. */
    Call send(Batch batch) {
        List<Request> requests = new ArrayList<>(batch.requests);
        if (!requests.stream().allMatch(Request::hasReply)) {
            requests.add(new Request.Barrier());
        }
        int count = requests.size();
        int firstXid = lastXid.updateAndGet(last -> (last + count >= 0 ? Wire.OWN_XID : last) + count) - count + 1;
        byte[] bytes;
        try {
            bytes = Request.encode(requests, firstXid);
        } catch (IllegalArgumentException e) {
            throw new SwitchException(Reason.REFUSED, e.getMessage(), e);
        }
        Call call = new Call(firstXid, requests, batch.subjects);
        if (count > 0) {
            calls.put(firstXid, call);
            if (closedBecause != null || !connection.send(bytes)) {
                close("it disconnected");
            }
        }
        return call;
    }

    /** Sends and waits for the switch to confirm. */
    void run(Batch batch) {
        send(batch).await(reply -> { });
    }

    @Override
    public void receive(int type, int xid, byte[] body) {
        Reply reply;
        try {
            reply = Replies.decode(type, body);
        } catch (MalformedMessageException e) {
            fail("it sent a malformed message: " + e.getMessage());
            return;
        }
        if (reply instanceof Reply.Push || reply instanceof Reply.Packet) {
            unsolicited.accept(reply);
            return;
        }
        Map.Entry<Integer, Call> call = calls.floorEntry(xid);
        if (call != null && (long) xid - call.getKey() < call.getValue().requests.size()) {
            call.getValue().events.add(new Event(xid - call.getKey(), reply));
        }
    }

    /** Drops the connection of a switch that cannot be trusted any more, and returns what to throw. */
    SwitchException fail(String why) {
        if (closedBecause == null) {
            LOG.warn("Dropping the connection to {}: {}", id, why);
            close(why);
            connection.disconnect();
        }
        return disconnected();
    }

    /** Fails every call, now and later. */
    void close(String why) {
        if (closedBecause == null) {
            closedBecause = why;
        }
        calls.values().forEach(call -> call.events.add(CLOSED));
    }

    boolean isClosed() {
        return closedBecause != null;
    }

    SwitchException disconnected() {
        String why = closedBecause;
        return new SwitchException(Reason.DISCONNECTED, id + " is gone: " + (why == null ? "it disconnected" : why));
    }

    /** Requests on their way. One thread waits for them, once. */
    final class Call {
        private final int firstXid;
        private final List<Request> requests;
        private final List<String> subjects;
        private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();

        private Call(int firstXid, List<Request> requests, List<String> subjects) {
            this.firstXid = firstXid;
            this.requests = requests;
            this.subjects = subjects;
        }

        /**
         * Hands over each reply, on the calling thread.
         *
         * @throws SwitchException for the first refusal, or if the connection ends
         */
        void await(Consumer<Reply> replies) {
            outcome(replies).ifPresent(refused -> {
                if (refused.refusal().isSlave()) {
                    throw new SwitchException(Reason.DISCONNECTED, id + " has taken another controller as its master");
                }
                String subject = refused.index() < subjects.size() ? subjects.get(refused.index()) : "a barrier";
                throw new SwitchException(Reason.REFUSED,
                    id + " refused " + subject + ": " + refused.refusal().reason());
            });
        }

        /** As {@link #await}, for a caller that expects a refusal. */
        Optional<Refused> outcome(Consumer<Reply> replies) {
            Optional<Refused> first = Optional.empty();
            try {
                for (long open = requests.stream().filter(Request::hasReply).count(); open > 0;) {
                    Event event = next();
                    if (event.reply() instanceof Reply.Refusal refusal) {
                        first = first.or(() -> Optional.of(new Refused(event.index(), refusal)));
                    } else if (!(event.reply() instanceof Reply.BarrierDone)) {
                        replies.accept(event.reply());
                    } else if (!(requests.get(event.index()) instanceof Request.Barrier)) {
                        throw fail("it answered a request with a barrier reply");
                    }
                    if (requests.get(event.index()).hasReply() && !event.reply().more()) {
                        open--;
                    }
                }
                return first;
            } finally {
                calls.remove(firstXid, this);
            }
        }

        private Event next() {
            try {
                Event event = events.poll(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
                if (event == null) {
                    throw fail("it gave no answer for " + PATIENCE.toSeconds() + " seconds");
                }
                if (event == CLOSED) {
                    throw disconnected();
                }
                return event;
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new SwitchException(Reason.DISCONNECTED, "the wait for " + id + " was interrupted", e);
            }
        }
    }

    /** The reply as the type that its request calls for. Any other costs the connection. */
    <T extends Reply> T expect(Class<T> type, Reply reply) {
        if (!type.isInstance(reply)) {
            throw fail("it answered with " + reply.getClass().getSimpleName() + " for " + type.getSimpleName());
        }
        return type.cast(reply);
    }
}
