package org.oko.plugin.northbound.model;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.oko.plugin.api.Members;
import org.oko.plugin.api.SwitchId;
import org.opendaylight.yangtools.concepts.Registration;

/** Typed questions to the cluster's nodes, carried as JSON. Handlers may block. */
public final class Questions implements AutoCloseable {
    private final Members members;
    private final Executor executor;
    private final List<Registration> handlers = new CopyOnWriteArrayList<>();

    public Questions(Members members, Executor executor) {
        this.members = members;
        this.executor = executor;
    }

    public <Q> void answer(String name, Class<Q> type, Function<Q, Object> handler) {
        handlers.add(members.register("oko:" + name, question ->
            CompletableFuture.supplyAsync(() -> Json.bytes(handler.apply(Json.read(question, type))), executor)));
    }

    public <A> A askOwner(SwitchId id, String name, Object question, Class<A> type) {
        return Json.read(Futures.await(members.askOwner(id, "oko:" + name, Json.bytes(question))), type);
    }

    /** The answers of the nodes that can be reached. */
    public <A> List<A> askAll(String name, Object question, Class<A> type) {
        return Futures.await(members.askAll("oko:" + name, Json.bytes(question))).answers().stream()
            .map(answer -> Json.read(answer.body(), type)).toList();
    }

    @Override
    public void close() {
        handlers.forEach(Registration::close);
    }
}
