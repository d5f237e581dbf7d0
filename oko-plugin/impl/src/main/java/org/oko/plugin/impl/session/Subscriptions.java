package org.oko.plugin.impl.session;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.oko.bpf.MapType;
import org.oko.pipeline.Capabilities.Feature;
import org.oko.pipeline.MapPush;
import org.oko.pipeline.PacketIn;
import org.oko.pipeline.StageId;
import org.oko.plugin.api.Subscription;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.impl.reconcile.MapRef;
import org.oko.plugin.impl.reconcile.Running;
import org.oko.plugin.impl.session.Directory.MapName;
import org.oko.plugin.openflow.wire.Reply;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Delivers one switch's pushes and packets, and polls the maps that it does not push. */
final class Subscriptions {
    private static final Logger LOG = LoggerFactory.getLogger(Subscriptions.class);
    private static final Duration SHORTEST_POLL = Duration.ofMillis(10);

    private final Directory directory;
    private final SessionContext context;
    private final Map<Mailbox<MapPush>, Predicate<MapName>> mapListeners = new ConcurrentHashMap<>();
    private final Map<Mailbox<PacketIn>, StageId> packetListeners = new ConcurrentHashMap<>();
    /** Who polled each map last. Every subscriber gets every poll, so that they do not drain a queue for each other. */
    private final Map<MapName, Poll> lastPolls = new ConcurrentHashMap<>();

    private record Poll(Subscription by, long nanos) { }

    Subscriptions(Directory directory, SessionContext context) {
        this.directory = directory;
        this.context = context;
    }

    Subscription onPush(StageId stage, Consumer<MapPush> listener) {
        return listen(mapListeners, name -> name.stage().equals(stage), listener, () -> { });
    }

    Subscription onPacket(StageId stage, Consumer<PacketIn> listener) {
        return listen(packetListeners, stage, listener, () -> { });
    }

    Subscription subscribe(MapName name, Duration interval, MapMessages messages, Consumer<MapPush> listener) {
        CountDownLatch closed = new CountDownLatch(1);
        Mailbox<MapPush> mailbox = listen(mapListeners, name::equals, listener, closed::countDown);
        long nanos = Math.max(interval.toNanos(), SHORTEST_POLL.toNanos());
        context.workers().execute(() -> {
            try {
                while (!messages.channel().isClosed() && !closed.await(nanos, TimeUnit.NANOSECONDS)) {
                    if (isDue(name, mailbox, nanos) && !isPushed(name, messages)) {
                        poll(name, mailbox, messages);
                    }
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } finally {
                lastPolls.remove(name);
            }
        });
        return mailbox;
    }

    /** Takes a push or a packet, on a network thread. */
    void dispatch(Reply reply) {
        boolean claimed = reply instanceof Reply.Push(Reply.MapData data) ? pushed(data)
            : reply instanceof Reply.Packet packet && sampled(packet);
        if (!claimed) {
            context.meters().unclaimed().increment();
        }
    }

    void close() {
        List.copyOf(mapListeners.keySet()).forEach(Mailbox::close);
        List.copyOf(packetListeners.keySet()).forEach(Mailbox::close);
    }

    private <T, F> Mailbox<T> listen(Map<Mailbox<T>, F> listeners, F filter, Consumer<T> listener, Runnable onClose) {
        Mailbox<T> mailbox = new Mailbox<>(listener, context.callbacks(), context.meters().missed(), self -> {
            listeners.remove(self);
            onClose.run();
        });
        listeners.put(mailbox, filter);
        return mailbox;
    }

    private boolean pushed(Reply.MapData data) {
        context.meters().pushes().increment();
        Optional<Running> program = directory.program(data.program()).filter(running ->
            data.map() < running.instance().maps().size() && MapMessages.fits(data, running.map(data.map())));
        program.ifPresent(running -> publish(new MapName(running.instance().stage(), running.instance().name(),
            running.map(data.map()).def().name()), data));
        return program.isPresent();
    }

    private boolean sampled(Reply.Packet packet) {
        context.meters().packets().increment();
        Optional<Directory.RuleName> rule = directory.sampler(packet.cookie());
        rule.ifPresent(name -> packetListeners.forEach((mailbox, wanted) -> {
            if (wanted.equals(name.stage())) {
                mailbox.offer(packet.frame().length,
                    () -> new PacketIn(name.rule(), packet.inPort(), packet.frame(), packet.length()));
            }
        }));
        return rule.isPresent();
    }

    private void publish(MapName name, Reply.MapData data) {
        mapListeners.forEach((mailbox, wants) -> {
            if (wants.test(name)) {
                mailbox.offer(data.packed().length, () -> new MapPush(name.instance(), name.map(), data.entries()));
            }
        });
    }

    private boolean isDue(MapName name, Subscription subscription, long interval) {
        Poll last = lastPolls.get(name);
        return last == null || last.by() == subscription || System.nanoTime() - last.nanos() >= interval;
    }

    private boolean isPushed(MapName name, MapMessages messages) {
        return messages.profile().has(Feature.SEND_MAPS)
            && directory.inForce(name.stage()).filter(view -> view.pushed().contains(name)).isPresent();
    }

    private void poll(MapName name, Subscription subscription, MapMessages messages) {
        lastPolls.put(name, new Poll(subscription, System.nanoTime()));
        try {
            MapRef map = directory.resolve(name);
            boolean queue = map.def().type() == MapType.QUEUE;
            messages.await(messages.channel().send(messages.dump(map, queue)), map, part -> {
                if (part.count() > 0 || !queue) {
                    publish(name, part);
                }
            });
        } catch (SwitchException e) {
            // A map that is not declared yet is there at a later poll.
            if (e.reason() != SwitchException.Reason.NOT_FOUND) {
                context.meters().failedPolls().increment();
            }
            LOG.debug("Cannot poll {}", name, e);
        }
    }
}
