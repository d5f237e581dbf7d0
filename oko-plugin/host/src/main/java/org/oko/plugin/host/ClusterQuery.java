package org.oko.plugin.host;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Futures;
import org.oko.app.Json;
import org.oko.plugin.api.Members;
import org.oko.plugin.api.SwitchId;

/**
 * A typed question to the nodes of the cluster, for what only some of them know. Asking blocks. Its id and the JSON of
 * its records are what nodes of different releases have in common; a {@code byte[]} travels as it is.
 */
public final class ClusterQuery<Q, A> {
    /** Bounds the memory that answers to one question take on a node. */
    private static final int ANSWERS_AT_ONCE = 8;

    private final Members members;
    private final String id;
    private final Json form;
    private final Function<byte[], A> reader;
    private final Semaphore answering = new Semaphore(ANSWERS_AT_ONCE, true);

    /**
     * What the nodes said.
     *
     * @param silent the nodes that did not answer
     */
    public record Answers<A>(Map<String, A> byNode, List<String> silent) {
        public List<A> all() {
            return List.copyOf(byNode.values());
        }

        /** A sentence that names the silent nodes, or nothing. */
        public String caveat() {
            return silent.isEmpty() ? "" : "No answer from " + String.join(", ", silent) + ".";
        }
    }

    ClusterQuery(App app, String id, Json form, Class<Q> question, Function<byte[], A> reader, Function<Q, A> here) {
        this.members = app.members();
        this.id = id;
        this.form = form;
        this.reader = reader;
        app.own(members.register(id, bytes ->
            CompletableFuture.supplyAsync(() -> answer(here, decode(form, bytes, question)), app.workers())));
    }

    public Answers<A> askAll(Q question) {
        Members.Answers said = Futures.await(members.askAll(id, encode(question)));
        Map<String, A> byNode = new TreeMap<>();
        said.answers().forEach(answer -> byNode.put(answer.member(), reader.apply(answer.body())));
        return new Answers<>(byNode, said.silent());
    }

    public A askOwner(SwitchId owned, Q question) {
        return reader.apply(Futures.await(members.askOwner(owned, id, encode(question))));
    }

    /** Asks the owner of the switch, or every node if no switch is named. */
    public Answers<A> ask(@Nullable String switchId, Q question) {
        return switchId == null ? askAll(question)
            : new Answers<>(Map.of("", askOwner(SwitchId.parse(switchId), question)), List.of());
    }

    private byte[] answer(Function<Q, A> here, Q question) {
        answering.acquireUninterruptibly();
        try {
            return encode(here.apply(question));
        } finally {
            answering.release();
        }
    }

    private byte[] encode(Object value) {
        return value instanceof byte[] raw ? raw : form.bytes(value);
    }

    static <T> T decode(Json form, byte[] bytes, Class<T> type) {
        return type.equals(byte[].class) ? type.cast(bytes) : form.read(bytes, type);
    }
}
