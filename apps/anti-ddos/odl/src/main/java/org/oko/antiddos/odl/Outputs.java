package org.oko.antiddos.odl;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.oko.antiddos.core.model.Anatomy;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.Escalation;
import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.MitigationReport;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Settings;
import org.oko.antiddos.core.model.Status;
import org.oko.antiddos.core.model.Traffic;
import org.oko.app.Leaves;

/** The engine's values as the model has them. */
final class Outputs {
    private Outputs() {
    }

    /** Those of this moment, each with whether a router has been told of it. */
    static List<Leaves> mitigations(Status status, Settings settings) {
        return status.mitigations().stream().map(report -> mitigation(report, status).and(approval(report, settings))
            .with("announced", report.mitigation().escalation() == null ? null
                : status.isAnnounced(report.mitigation().id()))).toList();
    }

    private static Leaves approval(MitigationReport report, Settings settings) {
        return settings.services().stream().filter(service -> service.name().equals(report.mitigation().service())
                && report.state() == MitigationReport.State.AWAITING_APPROVAL)
            .map(Service::response).findAny().map(response ->
                Leaves.of("unanswered-action", response.mitigateUnanswered() ? "mitigate" : "reject")
                    .withTime("decide-by", report.mitigation().approvalDeadline(response))).orElseGet(Leaves::new);
    }

    static Leaves mitigation(MitigationReport report, Status now) {
        Mitigation mitigation = report.mitigation();
        Remedy remedy = mitigation.remedy();
        Escalation escalation = mitigation.escalation();
        return Leaves.of("id", mitigation.id()).with("service", mitigation.service()).with("kind", remedy.kind())
            .with("signature", remedy.signature()).with("os", remedy.os())
            .with("prefix", remedy.scope().prefixes()).with("port", remedy.scope().ports())
            .with("treatment", remedy.drops() ? "drop" : "rate-limit").withKnown("rate-limit", remedy.rateLimit())
            .with("collateral", percent(remedy.collateral())).with("vector", remedy.vector())
            .with("reason", remedy.reason()).with("manual", mitigation.manual()).with("state", now.stateOf(report))
            .withTime("created", mitigation.created()).withTime("installed", report.installed())
            .withTime("expires", mitigation.expires()).with("dropped", report.dropped())
            .with("escalation", escalation == null ? null : Leaves.of("method", escalation.method())
                .with("signature", escalation.signature()).with("collateral", percent(escalation.collateral()))
                .withTime("until", escalation.until()));
    }

    private static String percent(double share) {
        return String.format(Locale.ROOT, "%.3f", Math.min(100, 100 * share));
    }

    static Leaves attack(Attack attack, Status now) {
        Anatomy anatomy = attack.anatomy();
        Map<String, Long> dropped = new TreeMap<>(anatomy.droppedElsewhere());
        dropped.put("mitigations", attack.mitigations().stream().mapToLong(MitigationReport::dropped).sum());
        return Leaves.of("id", attack.id()).with("service", attack.service()).with("kind", attack.kind())
            .withTime("start", attack.start()).withTime("detected", attack.detected())
            .withTime("mitigated", attack.mitigated()).withTime("end", attack.end())
            .with("peak-rate", attack.peakRate()).with("dropped", attack.dropped()).with("victim", attack.victims())
            .with("switch", attack.switches()).with("direction", anatomy.outbound() ? "outbound" : "inbound")
            .withKnown("peak-bit-rate", anatomy.peakBits())
            .with("vector", attack.vectors().stream().map(vector -> Leaves.of("name", vector.name())
                .with("peak-rate", vector.peakRate()).withKnown("peak-bit-rate", vector.peakBits())).toList())
            .with("top-source", shares(anatomy.sources())).with("top-source-port", shares(anatomy.sourcePorts()))
            .with("top-port", shares(anatomy.ports()))
            .with("dropped-by", dropped.entrySet().stream()
                .map(by -> Leaves.of("name", by.getKey()).with("packets", by.getValue())).toList())
            .with("mitigation", attack.mitigations().stream().map(report -> mitigation(report, now)).toList());
    }

    private static List<Leaves> shares(List<Anatomy.Share> shares) {
        return shares.stream().map(share -> Leaves.of("value", share.value()).with("share", percent(share.part())))
            .toList();
    }

    static Leaves event(Event event) {
        return Leaves.of("event", event.type()).withTime("time", event.time()).with("service", event.service())
            .with("attack-id", event.attack()).with("mitigation-id", event.mitigation())
            .with("message", event.message());
    }

    static Leaves service(Status.OfService service) {
        return Leaves.of("name", service.name()).with("condition", service.condition())
            .with("unwatched", service.unwatched() ? true : null)
            .with("syn-rate", service.unwatched() ? null : service.synRate())
            .with("normal-rate", service.normalRate())
            .with("threshold", service.threshold()).with("syn-limit-dropped", service.synLimitDropped())
            .withKnown("flood-threshold", service.floodThreshold()).with("syn-cookies", service.challenging())
            .with("challenged", service.challenged())
            .with("traffic", service.unwatched() ? null : traffic(service.traffic()));
    }

    private static Leaves traffic(Traffic traffic) {
        return Leaves.of("in-rate", traffic.in().packets()).with("in-bit-rate", traffic.in().bits())
            .with("out-rate", traffic.out().packets()).with("out-bit-rate", traffic.out().bits())
            .with("top-talker", traffic.talkers().stream().map(talker -> Leaves.of("address", talker.address())
                .with("rate", talker.rate().packets()).with("bit-rate", talker.rate().bits())).toList());
    }

    static Leaves speaker(Status.Speaker speaker) {
        return Leaves.of("node", speaker.node()).with("peer", speaker.peers()).with("error", speaker.error());
    }

    static Leaves device(Status.OfSwitch device) {
        return Leaves.of("id", device.id()).with("status", device.state()).with("error", device.error())
            .with("method", device.method()).with("switched-off", device.switchedOff());
    }
}
