package org.oko.dapper.odl;

import static org.oko.plugin.api.Rpcs.required;

import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.oko.app.Futures;
import org.oko.app.Json;
import org.oko.app.Leaves;
import org.oko.app.Paging;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.live.Config;
import org.oko.dapper.core.live.Dapper;
import org.oko.dapper.core.offline.Upload;
import org.oko.dapper.core.query.Export;
import org.oko.dapper.core.query.FlowPage;
import org.oko.dapper.core.query.Overview;
import org.oko.dapper.core.query.Query;
import org.oko.dapper.core.query.Rollups;
import org.oko.dapper.core.query.Sort;
import org.oko.plugin.host.App;
import org.oko.plugin.host.AppThread;
import org.oko.plugin.host.ClusterQuery;
import org.oko.plugin.host.ClusterQuery.Answers;

/** Asks every node, because a flow is known only where its switch is or was owned. Its methods block. */
final class FlowQueries {
    private static final int PAGE = 50;
    private static final int SAMPLES = 600;
    private static final int EXPORTED = 20_000;
    private static final int WAITING_UPLOADS = 3;

    private final Dapper dapper;
    private final ClusterQuery<Query, FlowPage> pages;
    private final ClusterQuery<String, Overview> overviews;
    private final ClusterQuery<Rollups.Request, Rollups> rollups;
    private final ClusterQuery<FlowRequest, Detail[]> details;
    private final AppThread diagnosing;

    /** A page of what the nodes said together, and why some rows may be missing, or nothing. */
    record Found<T>(long total, List<T> rows, String incomplete) {
        Found(long total, List<T> rows, boolean cutShort, Answers<?> answers) {
            this(total, rows, ((cutShort ? "Too many flows match, so some are left out; narrow the search. " : "")
                + answers.caveat()).strip());
        }

        Leaves output(String list, Function<T, Leaves> row) {
            return Leaves.of("total", total).with("incomplete", incomplete).with(list, rows.stream().map(row).toList());
        }
    }

    record FlowRequest(long id, int maxSamples) {
    }

    FlowQueries(App app, Dapper dapper) {
        this.dapper = dapper;
        diagnosing = app.newThread("upload");
        pages = app.query("dapper-list", Json.FIELDS, Query.class, FlowPage.class,
            query -> Futures.await(dapper.list(query)));
        overviews = app.query("dapper-overview", Json.FIELDS, String.class, Overview.class, none -> dapper.overview());
        rollups = app.query("dapper-rollups", Json.FIELDS, Rollups.Request.class, Rollups.class,
            request -> Futures.await(dapper.rollups(request)));
        details = app.query("dapper-flow", Json.FIELDS, FlowRequest.class, Detail[].class,
            request -> Futures.await(dapper.flow(request.id, request.maxSamples)).stream().toArray(Detail[]::new));

        app.rpc("list-flows", Inputs.Search.class, search -> list(search, false).output("flow", Outputs::flow));
        app.rpc("list-rollups", Inputs.Search.class, search -> rollups(search).output("rollup", Outputs::rollup));
        app.rpc("get-flow", Inputs.OneFlow.class, input -> {
            Detail flow = flow(required(input.id(), "id"), Objects.requireNonNullElse(input.maxSamples(), SAMPLES));
            return Leaves.of("flow", Outputs.flow(flow.summary())).with("sample", Outputs.samples(flow));
        });
        app.rpc("get-overview", this::overview);
        app.rpc("get-export", Inputs.Search.class, this::export);
        app.rpc("get-capture-diagnosis", Inputs.Capture.class, input -> diagnose(required(input.capture(), "capture")));
    }

    /** An export is incomplete if there are flows beyond its page. */
    Found<Summary> list(Inputs.Search search, boolean export) {
        Paging paging = Paging.of(search.offset(), search.count(), export ? EXPORTED : PAGE);
        Query query = new Query(search.filter(), Objects.requireNonNullElse(search.sort(), Sort.LAST_SEEN),
            search.ascending(), paging.end());
        Answers<FlowPage> answers = pages.askAll(query);
        FlowPage all = FlowPage.merge(answers.all(), query);
        return new Found<>(all.total(), paging.cut(all.flows()), all.cutShort() || export && all.total() > paging.end(),
            answers);
    }

    Found<Rollups.Group> rollups(Inputs.Search search) {
        Paging paging = Paging.of(search.offset(), search.count(), PAGE);
        Answers<Rollups> answers = rollups.askAll(new Rollups.Request(required(search.by(), "by"), search.filter()));
        Rollups all = Rollups.merge(answers.all());
        return new Found<>(all.groups().size(), paging.cut(all.groups()), all.cutShort(), answers);
    }

    Detail flow(String id, int maxSamples) {
        return details.askAll(new FlowRequest(Summary.parseId(id), maxSamples)).all().stream().flatMap(Stream::of)
            .reduce((one, other) -> one.plus(other, maxSamples))
            .orElseThrow(() -> new NoSuchElementException("There is no flow " + id + ", or it has left the history"));
    }

    private Leaves overview() {
        Answers<Overview> answers = overviews.askAll("");
        Overview now = Overview.merge(answers.all());
        return Leaves.of("enabled", dapper.config().isPresent()).with("live-flows", now.liveFlows())
            .with("slow-flows", now.slowest().total()).with("slow-by-sender", now.slowBySender())
            .with("slow-by-network", now.slowByNetwork()).with("slow-by-receiver", now.slowByReceiver())
            .with("slow-below-kbps", slowBelowBps() / 1000).with("incomplete", answers.caveat())
            .with("flow", now.slowest().flows().stream().map(Outputs::flow).toList());
    }

    private Leaves export(Inputs.Search search) {
        Found<Summary> found = list(search, true);
        boolean json = "json".equals(search.format());
        return Leaves.of("total", found.total).with("incomplete", found.incomplete)
            .with("media-type", json ? "application/json" : "text/csv")
            .with("content", json ? Export.json(found.rows) : Export.csv(found.rows));
    }

    private Leaves diagnose(byte[] file) {
        Upload upload = diagnosing.callUnlessBusy(WAITING_UPLOADS,
            "Other captures are being diagnosed; try again in a moment", () -> Upload.diagnose(file, slowBelowBps()));
        return new Found<>(upload.flows(), upload.largest(), upload.incomplete())
            .output("flow", flow -> Outputs.flow(flow.summary()).with("sample", Outputs.samples(flow)))
            .and(Outputs.notes(upload.notes()));
    }

    private long slowBelowBps() {
        return dapper.config().orElse(Config.DEFAULT).slowBelowBps();
    }
}
