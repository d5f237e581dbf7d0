package org.oko.antiddos.odl;

import java.util.List;
import java.util.Locale;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.MitigationReport;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Status;
import org.oko.app.Leaves;

/** The engine's values as the model has them. */
final class Outputs {
    private Outputs() {
    }

    static List<Leaves> mitigations(List<MitigationReport> reports) {
        return reports.stream().map(Outputs::mitigation).toList();
    }

    static Leaves mitigation(MitigationReport report) {
        Mitigation mitigation = report.mitigation();
        Remedy remedy = mitigation.remedy();
        return Leaves.of("id", mitigation.id()).with("service", mitigation.service()).with("kind", remedy.kind())
            .with("signature", remedy.signature()).with("os", remedy.os())
            .with("prefix", remedy.scope().prefixes()).with("port", remedy.scope().ports())
            .with("treatment", remedy.drops() ? "drop" : "rate-limit").withKnown("rate-limit", remedy.rateLimit())
            .with("collateral", String.format(Locale.ROOT, "%.3f", Math.min(100, 100 * remedy.collateral())))
            .with("reason", remedy.reason()).with("manual", mitigation.manual()).with("state", report.state())
            .withTime("created", mitigation.created()).withTime("installed", report.installed())
            .withTime("expires", mitigation.expires()).with("dropped", report.dropped());
    }

    static Leaves attack(Attack attack) {
        return Leaves.of("id", attack.id()).with("service", attack.service()).with("kind", attack.kind())
            .withTime("start", attack.start()).withTime("detected", attack.detected())
            .withTime("mitigated", attack.mitigated()).withTime("end", attack.end())
            .with("peak-rate", attack.peakRate()).with("dropped", attack.dropped()).with("victim", attack.victims())
            .with("switch", attack.switches()).with("mitigation", mitigations(attack.mitigations()));
    }

    static Leaves event(Event event) {
        return Leaves.of("event", event.type()).withTime("time", event.time()).with("service", event.service())
            .with("attack-id", event.attack()).with("mitigation-id", event.mitigation())
            .with("message", event.message());
    }

    static Leaves service(Status.OfService service) {
        return Leaves.of("name", service.name()).with("condition", service.condition())
            .with("syn-rate", service.unwatched() ? null : service.synRate())
            .with("normal-rate", service.normalRate())
            .with("threshold", service.threshold()).with("syn-limit-dropped", service.synLimitDropped());
    }

    static Leaves device(Status.OfSwitch device) {
        return Leaves.of("id", device.id()).with("status", device.progress()).with("error", device.error())
            .with("method", device.method()).with("switched-off", device.switchedOff());
    }
}
