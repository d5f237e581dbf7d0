package org.oko.dapper.odl;

import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.dapper.core.diagnosis.Ends;
import org.oko.dapper.core.diagnosis.Figures;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.diagnosis.Tally;
import org.oko.dapper.core.live.SwitchState;
import org.oko.dapper.core.query.Rollups;
import org.opendaylight.yang.gen.v1.urn.ietf.params.xml.ns.yang.ietf.yang.types.rev130715.DateAndTime;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.Percent;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.Shares;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.dapper.state.Switch;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.dapper.state.SwitchBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.list.flows.output.Flow;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.list.flows.output.FlowBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.list.rollups.output.Rollup;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.list.rollups.output.RollupBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.series.Sample;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.series.SampleBuilder;
import org.opendaylight.yangtools.yang.common.Uint16;
import org.opendaylight.yangtools.yang.common.Uint32;
import org.opendaylight.yangtools.yang.common.Uint64;
import org.opendaylight.yangtools.yang.common.Uint8;

/** From the core's types to the YANG model. */
final class Outputs {
    private Outputs() {
    }

    static Flow flow(Summary flow) {
        Ends ends = flow.ends();
        Figures figures = flow.figures();
        Tally tally = flow.tally();
        return new FlowBuilder(shares(tally)).setId(flow.idText()).setSwitch(text(ends.place()))
            .setSrc(ends.src().toString()).setSport(Uint16.valueOf(ends.sport()))
            .setDst(ends.dst().toString()).setDport(Uint16.valueOf(ends.dport()))
            .setVlan(ends.vlan() == 0 ? null : Uint16.valueOf(ends.vlan())).setSenderIsServer(ends.senderIsServer())
            .setLive(flow.live()).setFullTracking(flow.fullTracking())
            .setFirstSeen(time(figures.firstSeenMillis())).setLastSeen(time(figures.lastSeenMillis()))
            .setLimit(limit(tally.limit())).setEvidence(tally.verdict().sentence())
            .setCurrentLimit(limit(flow.current().limit())).setCurrentEvidence(flow.current().sentence())
            .setSlow(flow.slow()).setSlowMs(u64(tally.slowTime() / 1000)).setBytes(u64(figures.bytes()))
            .setGoodputBps(u64(tally.goodputBps())).setCurrentGoodputBps(u64(flow.currentGoodputBps()))
            .setRttUs(known(figures.rtt())).setSenderSideRttUs(known(figures.nearRtt()))
            .setReceiverSideRttUs(known(figures.farRtt())).setReactionUs(known(figures.reaction()))
            .setMss(figures.mss() == 0 ? null : Uint16.valueOf(figures.mss()))
            .setWindowScale(figures.windowScale() < 0 ? null : Uint8.valueOf(figures.windowScale()))
            .setRetransmissions(u32(figures.retransmissions()))
            .setFastRetransmissions(u32(figures.fastRetransmissions()))
            .setTimeoutRetransmissions(u32(figures.timeoutRetransmissions()))
            .setSpuriousRetransmissions(u32(figures.spuriousRetransmissions())).setReordered(u32(figures.reordered()))
            .setDuplicateAcks(u32(figures.duplicateAcks())).setZeroWindows(u32(figures.zeroWindows())).build();
    }

    static List<Sample> samples(List<org.oko.dapper.core.diagnosis.Sample> samples) {
        return samples.stream().map(sample -> new SampleBuilder().setTime(time(sample.endMillis()))
            .setDurationMs(u32(sample.duration() / 1000)).setLimit(limit(sample.verdict().limit()))
            .setCause(sample.verdict().cause().label()).setFlightBytes(u32(sample.flight()))
            .setCongestionWindowBytes(u32(sample.congestionWindow()))
            .setReceiveWindowBytes(sample.receiveWindow() < 0 ? null : u32(sample.receiveWindow()))
            .setRttUs(known(sample.rtt())).setGoodputBps(u64(sample.goodputBps()))
            .setRetransmissions(u32(sample.retransmissions())).setZeroWindows(u32(sample.zeroWindows())).build())
            .toList();
    }

    static Rollup rollup(Rollups.Group group) {
        return new RollupBuilder(shares(group.tally())).setName(group.name()).setFlows(u32(group.flows()))
            .setSlowFlows(u32(group.slowFlows())).setSlowMs(u64(group.tally().slowTime() / 1000))
            .setLimit(limit(group.tally().limit())).setBytes(u64(group.bytes()))
            .setRetransmissions(u64(group.retransmissions())).setRttUs(known(group.rtt())).build();
    }

    static Switch state(SwitchState state) {
        return new SwitchBuilder().setId(state.id()).setStatus(state.status().name().toLowerCase(Locale.ROOT))
            .setReason(text(state.reason())).setDelivery(state.polled() ? "poll" : "push")
            .setCapacity(u32(state.capacity())).setIntervalMs(u32(state.interval().toMillis()))
            .setConnections(u32(state.connections())).setRecords(u64(state.records()))
            .setLostRecords(u64(state.totals().lostRecords()))
            .setUntrackedPackets(u64(state.totals().untrackedPackets()))
            .setRefusedPromotions(u64(state.totals().refusedPromotions()))
            .setSwitchedOff(state.switchedOff().isEmpty() ? null : Set.copyOf(state.switchedOff())).build();
    }

    private static Shares shares(Tally tally) {
        return new RollupBuilder().setSenderPercent(percent(tally, Limit.SENDER))
            .setNetworkPercent(percent(tally, Limit.NETWORK)).setReceiverPercent(percent(tally, Limit.RECEIVER))
            .setUnknownPercent(percent(tally, Limit.UNKNOWN)).build();
    }

    private static Percent percent(Tally tally, Limit limit) {
        return new Percent(Uint8.valueOf(tally.percent(limit)));
    }

    private static org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.Limit limit(Limit limit) {
        return org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.Limit.ofName(limit.label());
    }

    static DateAndTime time(long millis) {
        return new DateAndTime(Instant.ofEpochMilli(millis).toString());
    }

    static @Nullable String text(String text) {
        return text == null || text.isEmpty() ? null : text;
    }

    static Uint32 u32(long value) {
        return Uint32.saturatedOf(value);
    }

    static Uint64 u64(long value) {
        return Uint64.saturatedOf(value);
    }

    private static @Nullable Uint32 known(long value) {
        return value == 0 ? null : u32(value);
    }
}
