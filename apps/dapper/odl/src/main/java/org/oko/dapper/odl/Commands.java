package org.oko.dapper.odl;

import static org.oko.plugin.host.Invocation.row;

import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.oko.app.Leaves;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.diagnosis.Units;
import org.oko.dapper.core.diagnosis.Verdict;
import org.oko.dapper.core.query.Export;
import org.oko.dapper.core.query.Filter;
import org.oko.dapper.core.query.Rollups;
import org.oko.dapper.core.query.Services;
import org.oko.dapper.odl.FlowQueries.Found;
import org.oko.packet.IpPrefix;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ConsoleCommand;
import org.oko.plugin.host.Invocation;

/** The console commands {@code dapper:*}. */
record Commands(FlowQueries queries) {
    private static final int MAX_COUNT = 20_000;
    private static final int SAMPLES = 30;
    private static final String ADDRESS = "An address or prefix of either end, or ADDRESS:PORT.";

    void addTo(App app) {
        filtered(app.command("dapper:flows", "List TCP flows and what limits them."))
            .with("--sort BY", "slow-time (default), last-seen, first-seen, bytes, goodput, rtt or retransmissions.")
            .with("--csv", "Print CSV.")
            .with("--json", "Print JSON.")
            .runs(this::flows);
        filtered(app.command("dapper:rollups", "Sum flows by server, service port or client prefix."))
            .with("[by]", "server (the default), service-port or client-prefix.")
            .runs(this::rollups);
        app.command("dapper:services", "Show how long the busiest services take to answer, and their round trips.")
            .with("--address PREFIX", ADDRESS)
            .with("--port N", "A port of either end.")
            .with("--minutes N", "Look this far back. 60 by default.")
            .runs(this::services);
        app.command("dapper:show", "Show one flow with its evidence over time.")
            .with("<id>", "As dapper:flows prints it.")
            .runs(this::show);
        app.command("dapper:track", "Track an address's connections in full for a time.")
            .with("--minutes N", "For how long, 60 by default; 0 stops tracking it.")
            .with("<address>", "An address or a prefix.")
            .runs(Commands::track);
    }

    private static ConsoleCommand filtered(ConsoleCommand command) {
        return command.with("--address PREFIX", ADDRESS)
            .with("--port N", "A port of either end.")
            .with("--limit BY", "sender, network, receiver or unknown.")
            .with("--slow", "Only slow flows.")
            .with("--unopened", "Only connections that never opened.")
            .with("--minutes N", "Look this far back, at finished flows too.")
            .with("--count N", "How many rows to show. 20 by default.");
    }

    private static Inputs.Search search(Invocation call) {
        long count = call.number("count", 20);
        if (count < 1 || count > MAX_COUNT) {
            throw new IllegalArgumentException("--count must be from 1 to " + MAX_COUNT);
        }
        return call.set("count", count).set("slow-only", call.text("slow")).set("unopened-only", call.text("unopened"))
            .set("from", call.text("minutes") == null
                ? null : Instant.now().minusSeconds(60 * call.number("minutes", 0))).input(Inputs.Search.class);
    }

    private void flows(Invocation call) {
        Inputs.Search search = search(call.set("sort", call.given().has("sort") ? null : "slow-time"));
        Found<Summary> found = queries.list(search, false);
        if (call.given().has("csv") || call.given().has("json")) {
            call.say(call.given().has("csv") ? Export.csv(found.rows()) : Export.json(found.rows()));
            return;
        }
        print(call, "Id, Flow, Limit, Cause, Bytes, Goodput, RTT, Retransmitted", found, flow -> {
            Verdict verdict = flow.verdict();
            return row(flow.idText(), flow.ends(), verdict.limit(), verdict.cause().label(),
                Units.bytes(flow.bytes()), Units.bitsPerSecond(flow.tally().goodputBps()),
                time(flow.rtt()), flow.retransmissions());
        });
        sayGaps(call, search.filter(), found);
    }

    private void services(Invocation call) {
        Services.Request request = FlowQueries.servicesRequest(search(call));
        Found<Services.Service> found = queries.services(request);
        print(call, "Service, Answers, Wait p50, Wait p90, Wait p99, RTT p50, RTT p90, RTT p99", found, one -> {
            Services.Times times = one.total();
            return row(one.name(), times.waits().size(), time(times.waits().percentile(50)),
                time(times.waits().percentile(90)), time(times.waits().percentile(99)),
                time(times.rtts().percentile(50)), time(times.rtts().percentile(90)),
                    time(times.rtts().percentile(99)));
        });
        sayGaps(call, request.filter(), found);
    }

    private static String time(long micros) {
        return micros == 0 ? "" : Units.micros(micros);
    }

    private void sayGaps(Invocation call, Filter filter, Found<?> found) {
        queries.gaps(filter, found.total()).periods().forEach(gap -> call.say("Nothing was recorded from "
            + Instant.ofEpochMilli(gap.fromMillis()) + " to " + Instant.ofEpochMilli(gap.toMillis()) + "."));
    }

    private void rollups(Invocation call) {
        Inputs.Search search = search(call.set("by", call.given().has("by") ? null : "server"));
        Found<Rollups.Group> found = queries.rollups(search);
        print(call, "Group, Flows, Slow, Sender %, Network %, Receiver %, Bytes", found,
            one -> row(one.name(), one.flows(), one.slowFlows(), one.tally().percent(Limit.SENDER),
                one.tally().percent(Limit.NETWORK), one.tally().percent(Limit.RECEIVER), Units.bytes(one.bytes())));
        sayGaps(call, search.filter(), found);
    }

    private static <T> void print(Invocation call, String headings, Found<T> found, Function<T, List<?>> cells) {
        call.table(headings, found.rows(), cells);
        call.say(found.total() == 0 ? "No flow matches." : found.rows().size() + " of " + found.total() + ".");
        call.say(found.incomplete());
    }

    private void show(Invocation call) {
        Detail flow = queries.flow(call.given().text("id"), SAMPLES, null);
        call.say(Export.text(flow.summary()));
        call.table("Until, Limit, Cause, Goodput, In flight, Receive window, RTT, Retransmitted", flow.samples(),
            one -> row(Instant.ofEpochMilli(one.endMillis()), one.verdict().limit(), one.verdict().cause().label(),
                Units.bitsPerSecond(one.goodputBps()), Units.bytes(one.flight()),
                one.receiveWindow() < 0 ? "" : Units.bytes(one.receiveWindow()),
                time(one.rtt()), one.retransmissions()));
    }

    private static void track(Invocation call) {
        Leaves answer = call.rpc("track-address");
        answer.texts("warning").forEach(warning -> call.say("warning: " + warning));
        String until = answer.text("until");
        String outcome = IpPrefix.parse(call.given().text("address"))
            + (call.number("minutes", 1) == 0 ? " is not tracked" : " is tracked until " + until);
        call.audit("dapper:track: " + outcome);
        call.say(outcome + ".");
    }
}
