package org.oko.dapper.odl;

import static org.oko.plugin.api.Rpcs.required;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Futures;
import org.oko.app.Json;
import org.oko.app.Leaves;
import org.oko.app.Paging;
import org.oko.app.history.Period;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Ends;
import org.oko.dapper.core.diagnosis.Route;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.history.Coverage;
import org.oko.dapper.core.live.Config;
import org.oko.dapper.core.live.Dapper;
import org.oko.dapper.core.offline.Upload;
import org.oko.dapper.core.query.Export;
import org.oko.dapper.core.query.Filter;
import org.oko.dapper.core.query.FlowPage;
import org.oko.dapper.core.query.Overview;
import org.oko.dapper.core.query.Query;
import org.oko.dapper.core.query.Rollups;
import org.oko.dapper.core.query.Services;
import org.oko.dapper.core.query.Sort;
import org.oko.packet.IpPrefix;
import org.oko.plugin.host.App;
import org.oko.plugin.host.AppThread;
import org.oko.plugin.host.ClusterQuery;
import org.oko.plugin.host.ClusterQuery.Answers;

/** Asks every node, because a flow is known only where its switch is or was owned. Its methods block. */
final class FlowQueries {
    private static final int PAGE = 50;
    private static final int SAMPLES = 600;
    private static final int SERVICES = 20;
    private static final int STEPS = 60;
    private static final int MOST_VIEWS = 100;
    private static final int EXPORTED = 20_000;
    private static final int WAITING_UPLOADS = 3;

    private final Dapper dapper;
    private final ClusterQuery<Query, FlowPage> pages;
    private final ClusterQuery<String, Overview> overviews;
    private final ClusterQuery<Rollups.Request, Rollups> rollups;
    private final ClusterQuery<FlowRequest, Detail[]> details;
    private final ClusterQuery<Services.Request, Services> services;
    private final ClusterQuery<Filter, Period[]> recorded;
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

    record FlowRequest(long id, int maxSamples, @Nullable Period period) {
    }

    /** The times of a search that were not recorded, and whether those are all of it. */
    record Gaps(List<Period> periods, boolean whole) {
        Leaves output() {
            return Leaves.of("nothing-recorded", whole ? Boolean.TRUE : null).with("not-recorded", periods.stream()
                .map(gap -> new Leaves().withTime("from", gap.fromMillis()).withTime("to", gap.toMillis())).toList());
        }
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
            request -> Futures.await(dapper.flow(request.id, request.maxSamples, request.period)).stream()
                .toArray(Detail[]::new));
        services = app.query("dapper-services", Json.FIELDS, Services.Request.class, Services.class,
            request -> Futures.await(dapper.services(request)));
        recorded = app.query("dapper-recorded", Json.FIELDS, Filter.class, Period[].class,
            filter -> dapper.recorded(filter).toArray(Period[]::new));

        app.rpc("list-flows", Inputs.Search.class, search -> {
            Found<Summary> found = list(search, false);
            return found.output("flow", Outputs::flow).and(gaps(search.filter(), found.total).output());
        });
        app.rpc("list-rollups", Inputs.Search.class, search -> {
            Found<Rollups.Group> found = rollups(search);
            return found.output("rollup", group -> Outputs.rollup(group, search.filter().period() != null))
                .and(gaps(search.filter(), found.total).output());
        });
        app.rpc("list-services", Inputs.Search.class, this::listServices);
        app.rpc("get-flow", Inputs.OneFlow.class, input -> {
            Detail flow = flow(required(input.id(), "id"), Objects.requireNonNullElse(input.maxSamples(), SAMPLES),
                Inputs.period(input.from(), input.to()));
            return Leaves.of("flow", Outputs.flow(flow.summary())).with("sample", Outputs.samples(flow));
        });
        app.rpc("get-overview", this::overview);
        app.rpc("get-export", Inputs.Search.class, this::export);
        app.rpc("get-capture-diagnosis", Inputs.Capture.class, input -> diagnose(required(input.capture(), "capture")));
    }

    /** An export is incomplete if there are flows beyond its page. */
    Found<Summary> list(Inputs.Search search, boolean export) {
        Paging paging = Paging.of(search.offset(), search.pageSize(), export ? EXPORTED : PAGE);
        Query query = new Query(search.filter(), Objects.requireNonNullElse(search.sort(), Sort.LAST_SEEN),
            search.ascending(), paging.end());
        Answers<FlowPage> answers = pages.askAll(query);
        FlowPage all = FlowPage.merge(answers.all(), query);
        return new Found<>(all.total(), paging.cut(all.flows()), all.cutShort() || export && all.total() > paging.end(),
            answers);
    }

    Found<Rollups.Group> rollups(Inputs.Search search) {
        Paging paging = Paging.of(search.offset(), search.pageSize(), PAGE);
        Answers<Rollups> answers = rollups.askAll(new Rollups.Request(required(search.by(), "by"), search.filter()));
        Rollups all = Rollups.merge(answers.all());
        return new Found<>(all.groups().size(), paging.cut(all.groups()), all.cutShort(), answers);
    }

    /** A node that does not answer may have recorded any time. */
    Gaps gaps(Filter filter, long matches) {
        Period period = filter.period();
        Answers<Period[]> answers = period == null ? null : recorded.askAll(filter);
        if (answers == null || !answers.caveat().isEmpty()) {
            return new Gaps(List.of(), false);
        }
        List<Period> all = answers.all().stream().flatMap(Stream::of).toList();
        return new Gaps(Coverage.gaps(period, all, System.currentTimeMillis()), all.isEmpty() && matches == 0);
    }

    static Services.Request servicesRequest(Inputs.Search search) {
        Instant to = Objects.requireNonNullElse(search.to(), Instant.now());
        Instant from = Objects.requireNonNullElse(search.from(), to.minus(Duration.ofHours(1)));
        return new Services.Request(search.filter(Inputs.period(from, to)),
            Objects.requireNonNullElse(search.steps(), STEPS), Objects.requireNonNullElse(search.pageSize(), SERVICES));
    }

    Found<Services.Service> services(Services.Request request) {
        Answers<Services> answers = services.askAll(request);
        Services all = Services.merge(answers.all(), request);
        return new Found<>(all.services().size(), all.services(), all.cutShort(), answers);
    }

    private Leaves listServices(Inputs.Search search) {
        Services.Request request = servicesRequest(search);
        Found<Services.Service> found = services(request);
        return gaps(request.filter(), found.total).output().with("incomplete", found.incomplete)
            .withTime("from", request.period().fromMillis()).withTime("to", request.period().toMillis())
            .with("step-seconds", request.stepMillis() / 1000)
            .with("service", found.rows.stream().map(service -> Outputs.service(service, request)).toList());
    }

    Detail flow(String id, int maxSamples, @Nullable Period period) {
        Answers<Detail[]> answers = details.askAll(new FlowRequest(Summary.parseId(id), maxSamples, period));
        Detail flow = answers.all().stream().flatMap(Stream::of).reduce((one, other) -> one.plus(other, maxSamples))
            .orElseThrow(() -> new NoSuchElementException("There is no flow " + id + ", or it has left the history"));
        return answers.all().size() == 1 ? flow : new Detail(withOtherNodes(flow.summary()), flow.samples());
    }

    /** Adds the switches of other nodes to a flow's route. */
    private Summary withOtherNodes(Summary flow) {
        Ends ends = flow.ends();
        Filter same = new Filter(IpPrefix.host(ends.src()), ends.dport(), null, null, false,
            new Period(flow.figures().firstSeenMillis(), flow.figures().lastSeenMillis()), ends.sport(), false);
        return flow.withRoute(pages.askAll(new Query(same, Sort.BYTES, false, MOST_VIEWS)).all().stream()
            .flatMap(page -> page.flows().stream()).filter(view -> view.acrossSwitches().equals(flow.acrossSwitches()))
            .map(Summary::route).reduce(flow.route(), Route::plus));
    }

    private Leaves overview() {
        Answers<Overview> answers = overviews.askAll("");
        Overview now = Overview.merge(answers.all());
        return Leaves.of("enabled", dapper.config().isPresent()).with("live-flows", now.liveFlows())
            .with("slow-flows", now.slowest().total()).with("slow-by-sender", now.slowBySender())
            .with("slow-by-network", now.slowByNetwork()).with("slow-by-receiver", now.slowByReceiver())
            .with("slow-unexplained", now.slowUnexplained()).with("unopened-flows", now.unopened())
            .with("tracked", dapper.config().orElse(Config.DEFAULT).tracked().stream()
                .filter(entry -> entry.until().isAfter(Instant.now()))
                .map(entry -> Leaves.of("address", entry.prefix().toString())
                    .with("until", entry.until().equals(Instant.MAX) ? null : entry.until())).toList())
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
