package org.oko.dapper.odl;

import java.time.Instant;
import java.util.List;
import org.oko.app.Leaves;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Ends;
import org.oko.dapper.core.diagnosis.Figures;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.diagnosis.Tally;
import org.oko.dapper.core.live.SwitchState;
import org.oko.dapper.core.query.Rollups;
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
            .with("bytes", figures.bytes()).with("goodput-bps", flow.tally().goodputBps())
            .with("current-goodput-bps", flow.currentGoodputBps()).withKnown("rtt-us", figures.rtt())
            .withKnown("sender-side-rtt-us", figures.nearRtt()).withKnown("receiver-side-rtt-us", figures.farRtt())
            .withKnown("reaction-us", figures.reaction()).withKnown("mss", figures.mss())
            .with("window-scale", figures.windowScale() < 0 ? null : figures.windowScale())
            .with("retransmissions", figures.retransmissions())
            .with("fast-retransmissions", figures.fastRetransmissions())
            .with("timeout-retransmissions", figures.timeoutRetransmissions())
            .with("spurious-retransmissions", figures.spuriousRetransmissions()).with("reordered", figures.reordered())
            .with("duplicate-acks", figures.duplicateAcks()).with("zero-windows", figures.zeroWindows());
    }

    static List<Leaves> samples(Detail flow) {
        return flow.samples().stream().map(sample -> Leaves.of("time", Instant.ofEpochMilli(sample.endMillis()))
            .with("duration-ms", sample.duration() / 1000).with("limit", sample.verdict().limit())
            .with("cause", sample.verdict().cause().label()).with("flight-bytes", sample.flight())
            .with("congestion-window-bytes", sample.congestionWindow())
            .with("receive-window-bytes", sample.receiveWindow() < 0 ? null : sample.receiveWindow())
            .withKnown("rtt-us", sample.rtt()).with("goodput-bps", sample.goodputBps())
            .with("retransmissions", sample.retransmissions()).with("zero-windows", sample.zeroWindows())).toList();
    }

    static Leaves notes(CaptureNotes notes) {
        return Leaves.of("frames", notes.frames()).with("skipped-frames", notes.skipped())
            .with("mended-frames", notes.mended()).with("note", notes.notes().stream()
                .map(note -> Leaves.of("reason", note.reason().label()).with("action", note.reason().action().label())
                    .with("frames", note.frames()).with("text", note.sentence())).toList());
    }

    static Leaves rollup(Rollups.Group group) {
        return verdicts(group.tally()).with("name", group.name()).with("flows", group.flows())
            .with("slow-flows", group.slowFlows()).with("bytes", group.bytes())
            .with("retransmissions", group.retransmissions()).withKnown("rtt-us", group.rtt());
    }

    static Leaves state(SwitchState state) {
        return Leaves.of("id", state.id()).with("status", state.status()).with("reason", state.reason())
            .with("delivery", state.polled() ? "poll" : "push").with("capacity", state.capacity())
            .with("interval-ms", state.interval().toMillis()).with("connections", state.connections())
            .with("records", state.records()).with("lost-records", state.totals().lostRecords())
            .with("untracked-packets", state.totals().untrackedPackets())
            .with("refused-promotions", state.totals().refusedPromotions()).with("switched-off", state.switchedOff());
    }

    private static Leaves verdicts(Tally tally) {
        Leaves leaves = Leaves.of("limit", tally.limit()).with("slow-ms", tally.slowTime() / 1000);
        for (Limit limit : Limit.values()) {
            leaves.with(limit.label() + "-percent", tally.percent(limit));
        }
        return leaves;
    }
}
