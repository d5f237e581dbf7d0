package org.oko.dapper.odl;

import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.oko.app.Leaves;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Ends;
import org.oko.dapper.core.diagnosis.Figures;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.diagnosis.Phases;
import org.oko.dapper.core.diagnosis.Route;
import org.oko.dapper.core.diagnosis.Sample;
import org.oko.dapper.core.diagnosis.Scope;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.diagnosis.Tally;
import org.oko.dapper.core.live.SwitchState;
import org.oko.dapper.core.query.Rollups;
import org.oko.dapper.core.query.Services;
import org.oko.packet.mend.CaptureNotes;

/** The core's values as the model has them. */
final class Outputs {
    private Outputs() {
    }

    static Leaves flow(Summary flow) {
        Ends ends = flow.ends();
        Figures figures = flow.figures();
        return verdicts(flow.tally()).with("id", flow.idText()).with("switch", ends.place())
            .with("src", ends.src().toString()).with("sport", ends.sport())
            .with("dst", ends.dst().toString()).with("dport", ends.dport())
            .withKnown("vlan", ends.vlan()).with("sender-is-server", ends.senderIsServer())
            .with("live", flow.live()).with("full-tracking", flow.fullTracking())
            .with("first-seen", Instant.ofEpochMilli(figures.firstSeenMillis()))
            .with("last-seen", Instant.ofEpochMilli(figures.lastSeenMillis()))
            .with("evidence", flow.tally().verdict().sentence()).with("current-limit", flow.current().limit())
            .with("current-evidence", flow.current().sentence()).with("slow", flow.slow())
            .with("bytes", flow.bytes()).with("goodput-bps", flow.tally().goodputBps())
            .with("current-goodput-bps", flow.currentGoodputBps()).withKnown("rtt-us", flow.rtt())
            .withKnown("sender-side-rtt-us", figures.nearRtt()).withKnown("receiver-side-rtt-us", figures.farRtt())
            .withKnown("reaction-us", figures.reaction()).withKnown("mss", figures.mss())
            .with("window-scale", figures.windowScale() < 0 ? null : figures.windowScale())
            .with("retransmissions", flow.retransmissions())
            .with("fast-retransmissions", figures.fastRetransmissions())
            .with("timeout-retransmissions", figures.timeoutRetransmissions())
            .with("spurious-retransmissions", figures.spuriousRetransmissions()).with("reordered", figures.reordered())
            .with("duplicate-acks", figures.duplicateAcks()).with("zero-windows", flow.zeroWindows())
            .with("verdict", flow.verdict().limit()).with("verdict-cause", flow.verdict().cause().label())
            .with("verdict-evidence", flow.verdict().sentence()).with("verdict-of", flow.verdictScope())
            .with("figures-of", flow.amountsScope()).with("lifetime-bytes", figures.bytes())
            .with("lifetime-retransmissions", figures.retransmissions()).withKnown("copies", figures.copies())
            .withKnown("inner-vlan", ends.innerVlan()).with("opening", figures.opening())
            .and(phases(figures.phases())).and(ends.place().isEmpty() ? new Leaves() : route(flow.route()));
    }

    private static Leaves phases(Phases phases) {
        return phases.total() == 0 ? new Leaves() : Leaves.of("connecting-us", phases.connecting())
            .with("server-wait-us", phases.serverWait()).with("transfer-us", phases.transfer())
            .with("client-wait-us", phases.clientWait());
    }

    private static Leaves route(Route route) {
        return Leaves.of("acks-switch", route.acksAt()).with("where", route.sentence())
            .with("leg", route.legs().stream().map(leg -> Leaves.of("from", leg.from()).with("to", leg.to())
                .with("rtt-us", leg.rtt() < 0 ? null : leg.rtt())
                .with("queueing-us", leg.rtt() < 0 ? null : leg.queueing()).with("lost-segments", leg.lost()))
                .toList());
    }

    static List<Leaves> samples(Detail flow) {
        List<Sample> all = flow.samples();
        return IntStream.range(0, all.size())
            .mapToObj(at -> sample(all.get(at)).with("after-gap", at > 0 && all.get(at).followsGap(all.get(at - 1))))
            .toList();
    }

    private static Leaves sample(Sample sample) {
        return Leaves.of("time", Instant.ofEpochMilli(sample.endMillis()))
            .with("start", Instant.ofEpochMilli(sample.startMillis())).with("bytes", sample.bytes())
            .with("duration-ms", sample.duration() / 1000).with("limit", sample.verdict().limit())
            .with("cause", sample.verdict().cause().label()).with("flight-bytes", sample.flight())
            .with("congestion-window-bytes", sample.congestionWindow())
            .with("receive-window-bytes", sample.receiveWindow() < 0 ? null : sample.receiveWindow())
            .withKnown("rtt-us", sample.rtt()).with("goodput-bps", sample.goodputBps())
            .with("retransmissions", sample.retransmissions()).with("zero-windows", sample.zeroWindows());
    }

    static Leaves notes(CaptureNotes notes) {
        return Leaves.of("frames", notes.frames()).with("skipped-frames", notes.skipped())
            .with("mended-frames", notes.mended()).with("note", notes.notes().stream()
                .map(note -> Leaves.of("reason", note.reason().label()).with("action", note.reason().action().label())
                    .with("frames", note.frames()).with("text", note.sentence())).toList());
    }

    static Leaves service(Services.Service service, Services.Request request) {
        return percentiles(service.total()).with("name", service.name()).with("address", service.address().toString())
            .with("port", service.port()).with("step", service.steps().entrySet().stream()
                .map(step -> percentiles(step.getValue()).with("start",
                    Instant.ofEpochMilli(request.period().fromMillis() + step.getKey() * request.stepMillis())))
                .toList());
    }

    private static Leaves percentiles(Services.Times times) {
        Leaves leaves = Leaves.of("answers", times.waits().size()).with("rtt-samples", times.rtts().size());
        for (int percent : List.of(50, 90, 99)) {
            leaves.withKnown("server-wait-p" + percent + "-us", times.waits().percentile(percent))
                .withKnown("rtt-p" + percent + "-us", times.rtts().percentile(percent));
        }
        return leaves;
    }

    static Leaves rollup(Rollups.Group group, boolean ofPeriod) {
        return verdicts(group.tally()).with("name", group.name()).with("flows", group.flows())
            .with("verdict", group.verdict()).with("verdict-of", ofPeriod ? Scope.PERIOD : Scope.NOW)
            .with("figures-of", ofPeriod ? Scope.PERIOD : Scope.LIFETIME)
            .with("slow-flows", group.slowFlows()).with("bytes", group.bytes())
            .with("retransmissions", group.retransmissions()).withKnown("rtt-us", group.rtt());
    }

    static Leaves state(SwitchState state) {
        return Leaves.of("id", state.id()).with("status", state.status()).with("reason", state.reason())
            .with("delivery", state.polled() ? "poll" : "push").with("capacity", state.capacity())
            .with("interval-ms", state.interval().toMillis()).with("connections", state.connections())
            .with("records", state.records()).with("lost-records", state.totals().lostRecords())
            .with("untracked-packets", state.totals().untrackedPackets())
            .with("refused-promotions", state.totals().refusedPromotions())
            .with("unreported-openings", state.totals().unreportedOpenings()).with("switched-off", state.switchedOff());
    }

    private static Leaves verdicts(Tally tally) {
        Leaves leaves = Leaves.of("limit", tally.limit()).with("slow-ms", tally.slowTime() / 1000);
        for (Limit limit : Limit.values()) {
            leaves.with(limit.label() + "-percent", tally.percent(limit));
        }
        return leaves;
    }
}
