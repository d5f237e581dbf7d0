package org.oko.plugin.impl.cluster;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import org.oko.plugin.api.Members;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.api.Rpcs;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.api.SwitchId;
import org.opendaylight.yangtools.concepts.Registration;

/** Questions and answers on top of datagrams. */
public final class ClusterMembers implements Members {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    /** How often a wait checks whether the cluster has given up on the node. */
    private static final Duration WATCH = Duration.ofMillis(500);

    private final Peers peers;
    private final Predicate<SwitchId> owns;
    private final Duration patience;
    private final Executor threads =
        Executors.newCachedThreadPool(Thread.ofPlatform().name("oko-members-", 0).daemon().factory());
    private final Map<String, Function<byte[], CompletableFuture<byte[]>>> handlers = new ConcurrentHashMap<>();
    private final Map<Long, CompletableFuture<Envelope>> waiting = new ConcurrentHashMap<>();
    private final Cache<Long, ByteArrayOutputStream> partial =
        CacheBuilder.newBuilder().expireAfterWrite(PATIENCE).build();
    private final Registration inbox;

    public ClusterMembers(Peers peers, OkoService service) {
        this(peers, id -> service.find(id).isPresent(), PATIENCE);
    }

    ClusterMembers(Peers peers, Predicate<SwitchId> owns, Duration patience) {
        this.peers = peers;
        this.owns = owns;
        this.patience = patience;
        inbox = peers.receive(this::receive);
    }

    public void close() {
        inbox.close();
    }

    @Override
    public String self() {
        return peers.self();
    }

    @Override
    public boolean isLeader() {
        return peers.isLeader();
    }

    @Override
    public Registration register(String name, Function<byte[], CompletableFuture<byte[]>> handler) {
        handlers.put(name, handler);
        return () -> handlers.remove(name, handler);
    }

    @Override
    public CompletableFuture<Answers> askAll(String name, byte[] question) {
        List<String> everybody = new ArrayList<>(peers.reachable());
        everybody.add(self());
        everybody.sort(null);
        List<CompletableFuture<Envelope>> replies =
            everybody.stream().map(member -> ask(member, name, "", question)).toList();
        return CompletableFuture.allOf(replies.toArray(CompletableFuture[]::new)).thenApply(done -> {
            List<Answer> answers = new ArrayList<>();
            List<String> silent = new ArrayList<>(peers.unreachable());
            for (Envelope reply : replies.stream().map(CompletableFuture::join).toList()) {
                if (reply.kind() == Envelope.Kind.PASS) {
                    silent.add(reply.from());
                } else {
                    answers.add(new Answer(reply.from(), body(reply)));
                }
            }
            return new Answers(answers, silent.stream().distinct().sorted().toList());
        });
    }

    @Override
    public CompletableFuture<byte[]> askOwner(SwitchId id, String name, byte[] question) {
        CompletableFuture<Envelope> owner = new CompletableFuture<>();
        List<String> candidates = owns.test(id) ? List.of(self()) : peers.reachable();
        CompletableFuture.allOf(candidates.stream().map(member -> ask(member, name, id.toString(), question)
            .thenAccept(reply -> {
                if (reply.kind() != Envelope.Kind.PASS) {
                    owner.complete(reply);
                }
            })).toArray(CompletableFuture[]::new)).thenRun(() -> owner.completeExceptionally(
                new NoSuchElementException(id + " is not connected as an Oko switch")));
        return owner.thenApply(ClusterMembers::body);
    }

    private static byte[] body(Envelope reply) {
        if (reply.kind() == Envelope.Kind.FAILURE) {
            throw reply.toException();
        }
        return reply.body();
    }

    /** Never fails: a failure is an envelope too. */
    private CompletableFuture<Envelope> ask(String member, String name, String owner, byte[] body) {
        Envelope question = Envelope.question(ThreadLocalRandom.current().nextLong(), self(), name, owner, body);
        if (body.length > MAX_BYTES) {
            return CompletableFuture.completedFuture(question.failure(member, tooLong("question", body)));
        }
        if (member.equals(self())) {
            return answer(question);
        }
        CompletableFuture<Envelope> reply = new CompletableFuture<>();
        waiting.put(question.id(), reply);
        send(member, question);
        watch(member, question, System.nanoTime() + patience.toNanos());
        return reply.whenCompleteAsync((envelope, failure) -> waiting.remove(question.id()), threads);
    }

    private void watch(String member, Envelope question, long deadline) {
        CompletableFuture.delayedExecutor(WATCH.toMillis(), TimeUnit.MILLISECONDS, threads).execute(() -> {
            CompletableFuture<Envelope> reply = waiting.get(question.id());
            if (reply == null) {
                return;
            }
            if (!peers.reachable().contains(member) || question.owner().isEmpty() && System.nanoTime() - deadline > 0) {
                reply.complete(question.pass(member));
            } else if (System.nanoTime() - deadline > 0) {
                reply.complete(question.failure(member, new SwitchException(SwitchException.Reason.DISCONNECTED,
                    member + " gave no answer about " + question.owner() + " in " + patience.toSeconds() + " s")));
            } else {
                watch(member, question, deadline);
            }
        });
    }

    private CompletableFuture<Envelope> answer(Envelope question) {
        Function<byte[], CompletableFuture<byte[]>> handler = handlers.get(question.subject());
        if (handler == null || !question.owner().isEmpty() && !owns.test(SwitchId.parse(question.owner()))) {
            return CompletableFuture.completedFuture(question.pass(self()));
        }
        return CompletableFuture.completedFuture(question.body()).thenComposeAsync(handler, threads)
            .thenApply(body -> body.length > MAX_BYTES ? question.failure(self(), tooLong("answer", body))
                : question.answer(self(), body))
            .exceptionally(failure -> question.failure(self(), Rpcs.unwrap(failure)));
    }

    private void send(String member, Envelope envelope) {
        envelope.toDatagrams().forEach(datagram -> peers.send(member, datagram));
    }

    private void receive(byte[] datagram) {
        Envelope part = Envelope.parse(datagram);
        if (part.body().length == part.total()) {
            deliver(part);
            return;
        }
        ByteArrayOutputStream body = partial.asMap().computeIfAbsent(part.id(), id -> new ByteArrayOutputStream());
        // After a lost part the rest never fits, and the asker's patience ends the wait.
        if (body.size() == part.offset()) {
            body.writeBytes(part.body());
        }
        if (body.size() == part.total()) {
            partial.invalidate(part.id());
            deliver(part.withWholeBody(body.toByteArray()));
        }
    }

    private void deliver(Envelope envelope) {
        if (envelope.kind() == Envelope.Kind.QUESTION) {
            answer(envelope).thenAccept(reply -> send(envelope.from(), reply));
        } else {
            waiting.getOrDefault(envelope.id(), new CompletableFuture<>()).complete(envelope);
        }
    }

    private static IllegalArgumentException tooLong(String what, byte[] body) {
        return new IllegalArgumentException(
            "the " + what + " has " + body.length + " bytes, and at most " + MAX_BYTES + " pass between nodes");
    }
}
