package org.oko.antiddos.core.model;

import java.util.List;
import java.util.Objects;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Names;
import org.oko.app.stage.Progress;

/** Everything that is going on now, on one member of the cluster or, merged, on all. */
public record Status(List<OfService> services, List<OfSwitch> switches, List<MitigationReport> mitigations,
        List<Attack> attacks, List<Speaker> speakers) {
    public static final Status EMPTY = new Status(List.of(), List.of(), List.of(), List.of());

    public Status {
        speakers = Objects.requireNonNullElse(speakers, List.of());
    }

    public Status(List<OfService> services, List<OfSwitch> switches, List<MitigationReport> mitigations,
            List<Attack> attacks) {
        this(services, switches, mitigations, attacks, List.of());
    }

    /**
     * The BGP speaker of one member.
     *
     * @param peers the routers with which it has a session
     * @param announced the ids of the mitigations whose routes it holds
     */
    public record Speaker(String node, List<String> peers, List<String> announced, @Nullable String error) {
    }

    /** From the least to the most alarming. */
    public enum Condition {
        LEARNING, NORMAL, FLASH_CROWD, UNDER_ATTACK
    }

    /**
     * One service. Rates are SYNs a second.
     *
     * @param unmitigatedRate the part of {@code synRate} that no mitigation covers
     * @param dropped packets, by all mitigations and the SYN limit since the engine started
     * @param unwatched whether the rates are unknown, because no switch reports or one that had the flood does not
     * @param challenged SYNs that got a cookie, or were over the cap on replies, since the engine started
     * @param challenging whether that happens now
     */
    public record OfService(String name, Condition condition, long synRate, long unmitigatedRate, long normalRate,
            long threshold, long synLimitDropped, long dropped, boolean unwatched, Traffic traffic, long floodThreshold,
            long challenged, boolean challenging) {
        /** A member of the first release sends no traffic. */
        public OfService {
            traffic = Objects.requireNonNullElse(traffic, Traffic.NONE);
        }

        OfService merge(OfService other) {
            return new OfService(name, condition.compareTo(other.condition) >= 0 ? condition : other.condition,
                synRate + other.synRate, unmitigatedRate + other.unmitigatedRate, normalRate + other.normalRate,
                Math.max(threshold, other.threshold), synLimitDropped + other.synLimitDropped, dropped + other.dropped,
                unwatched && other.unwatched, traffic.plus(other.traffic),
                Math.max(floodThreshold, other.floodThreshold), challenged + other.challenged,
                challenging || other.challenging);
        }
    }

    /**
     * One switch. It is blind while its stage is bypassed, is not in force, or has yet to report.
     *
     * @param unconfirmed whether it has confirmed no rules since it connected
     */
    public record OfSwitch(String id, Progress progress, @Nullable String error, Settings.Method method,
            List<String> switchedOff, boolean blind, boolean bypassed, boolean unconfirmed) {
        public OfSwitch(String id, Progress progress, @Nullable String error, Settings.Method method,
                List<String> switchedOff, boolean blind) {
            this(id, progress, error, method, switchedOff, blind, false, false);
        }

        /** What users see. */
        public String state() {
            return bypassed ? "bypassed" : Names.of(progress);
        }
    }

    public Status merge(Status other) {
        return new Status(Reports.join(services, other.services, OfService::name, OfService::merge),
            Reports.join(switches, other.switches, OfSwitch::id, (one, another) -> one),
            Reports.joinMitigations(mitigations, other.mitigations), Attack.merge(attacks, other.attacks),
            Reports.join(speakers, other.speakers, Speaker::node, (one, another) -> one));
    }

    /** A mitigation that a switch once confirmed is active only while a switch in its flood's way still applies it. */
    public MitigationReport.State stateOf(MitigationReport report) {
        if (report.state() != MitigationReport.State.ACTIVE) {
            return report.state();
        }
        List<String> flooded = attacks.stream().filter(attack -> attack.id().equals(report.mitigation().attack()))
            .flatMap(attack -> attack.switches().stream()).toList();
        List<OfSwitch> inTheWay = switches.stream().filter(device -> flooded.contains(device.id)).toList();
        // The flood may have moved to another switch, which drops it before it is sampled.
        List<OfSwitch> deciding = inTheWay.isEmpty() ? switches : inTheWay;
        if (deciding.stream().anyMatch(device -> !device.bypassed && !device.unconfirmed)) {
            return MitigationReport.State.ACTIVE;
        }
        return deciding.stream().anyMatch(OfSwitch::bypassed) ? MitigationReport.State.BYPASSED
            : MitigationReport.State.UNCONFIRMED;
    }

    /** Whether some router is being told of the mitigation. */
    public boolean isAnnounced(String mitigation) {
        return speakers.stream().anyMatch(one -> !one.peers.isEmpty() && one.announced.contains(mitigation));
    }
}
