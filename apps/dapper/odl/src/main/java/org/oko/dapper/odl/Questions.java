package org.oko.dapper.odl;

import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.live.Dapper;
import org.oko.dapper.core.query.Overview;
import org.oko.dapper.core.query.Page;
import org.oko.dapper.core.query.Query;
import org.oko.dapper.core.query.Rollups;
import org.oko.plugin.api.Members;
import org.opendaylight.yangtools.concepts.Registration;

/** Asks every node, because a flow is known only where its switch is or was owned. An OSGi service. */
public final class Questions {
    private static final ObjectMapper JSON = JsonMapper.builder().disable(MapperFeature.AUTO_DETECT_IS_GETTERS).build();
    private static final Kind<Query, Page> LIST = new Kind<>("dapper-list", Query.class, Page.class);
    private static final Kind<String, Overview> OVERVIEW = new Kind<>("dapper-overview", String.class, Overview.class);
    private static final Kind<Rollups.Request, Rollups> ROLLUPS =
        new Kind<>("dapper-rollups", Rollups.Request.class, Rollups.class);
    private static final Kind<FlowRequest, Detail[]> FLOW =
        new Kind<>("dapper-flow", FlowRequest.class, Detail[].class);

    private final Members members;

    private record Kind<Q, A>(String name, Class<Q> question, Class<A> answer) {
    }

    /** Asks for one flow. */
    public record FlowRequest(long id, int maxSamples) {
    }

    /** What the nodes said together, and which of them said nothing. */
    public record Answer<T>(T value, List<String> silent) {
        /** Why the answer may lack something, or empty. */
        public String caveat(boolean cutShort) {
            return ((cutShort ? "Too many flows match, so some are left out; narrow the search. " : "")
                + (silent.isEmpty() ? "" : "No answer from " + String.join(", ", silent) + ".")).strip();
        }
    }

    Questions(Members members) {
        this.members = members;
    }

    List<Registration> serve(Dapper dapper) {
        return List.of(serve(LIST, dapper::list), serve(ROLLUPS, dapper::rollups),
            serve(OVERVIEW, nothing -> CompletableFuture.completedFuture(dapper.overview())),
            serve(FLOW, request -> dapper.flow(request.id, request.maxSamples)
                .thenApply(found -> found.stream().toArray(Detail[]::new))));
    }

    public CompletableFuture<Answer<Page>> list(Query query) {
        return ask(LIST, query, pages -> Page.merge(pages, query));
    }

    public CompletableFuture<Answer<Overview>> overview() {
        return ask(OVERVIEW, "", Overview::merge);
    }

    public CompletableFuture<Answer<Rollups>> rollups(Rollups.Request request) {
        return ask(ROLLUPS, request, Rollups::merge);
    }

    public CompletableFuture<Detail> flow(String id, int maxSamples) {
        return ask(FLOW, new FlowRequest(Summary.parseId(id), maxSamples), nodes -> nodes.stream().flatMap(Stream::of)
            .reduce((one, other) -> one.plus(other, maxSamples))
            .orElseThrow(() -> new NoSuchElementException("There is no flow " + id + ", or it has left the history")))
            .thenApply(Answer::value);
    }

    private <Q, A> Registration serve(Kind<Q, A> kind, Function<Q, CompletableFuture<A>> handler) {
        return members.register(kind.name,
            bytes -> handler.apply(read(bytes, kind.question)).thenApply(Questions::write));
    }

    private <Q, A, T> CompletableFuture<Answer<T>> ask(Kind<Q, A> kind, Q question, Function<List<A>, T> merge) {
        return members.askAll(kind.name, write(question)).thenApply(all -> new Answer<>(
            merge.apply(all.answers().stream().map(answer -> read(answer.body(), kind.answer)).toList()),
                all.silent()));
    }

    private static byte[] write(Object value) {
        try {
            return JSON.writeValueAsBytes(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static <T> T read(byte[] bytes, Class<T> type) {
        try {
            return JSON.readValue(bytes, type);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
