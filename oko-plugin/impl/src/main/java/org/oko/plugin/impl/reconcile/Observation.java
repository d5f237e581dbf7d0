package org.oko.plugin.impl.reconcile;

import java.time.Instant;
import java.util.Optional;
import org.oko.pipeline.StageDefinition;
import org.oko.plugin.api.StageReport.Effect;
import org.oko.plugin.openflow.wire.StageHeader;

/**
 * What a switch last showed or confirmed of one stage.
 *
 * @param firstTable the OpenFlow table of the stage's relative table 0
 * @param fault why the switch cannot run the stage at all, or empty
 */
public record Observation(Effect effect, int rules, int firstTable, boolean bypassedLocally, String fault,
        Instant time) {
    /** Of a stage as it was just read. */
    public static Observation of(Placement place, Snapshot snapshot, Instant now) {
        Optional<StageHeader> header = snapshot.held(place).map(Snapshot.HeldStage::header);
        boolean broken = header.filter(StageHeader::isBroken).isPresent();
        return new Observation(broken ? vacant(header.orElseThrow().failsClosed()) : snapshot.effect(place),
            (int) snapshot.activeRules(place).stream().filter(rule -> rule.priority() > 0).count(),
            place.bank(snapshot.activeBank(place).orElse(Cookie.Kind.BANK_A)),
            header.filter(StageHeader::isBypassedLocally).isPresent(),
            broken ? "the switch's kernel refused a saved program of the stage" : "", now);
    }

    /** Of a stage for which the switch has no room. */
    public static Observation unplaced(StageDefinition stage, String why, Instant now) {
        return new Observation(vacant(stage.failsClosed()), 0, 0, false, why, now);
    }

    /** Of a stage once the switch has confirmed a plan that was made from this snapshot. */
    public static Observation after(Plan plan, Placement place, Snapshot snapshot, Instant now) {
        Optional<Cookie> rule = plan.ruleNames.keySet().stream().findAny().flatMap(Cookie::parse);
        return new Observation(rule.isPresent() ? Effect.RULES : vacant(place.stage().failsClosed()),
            plan.ruleNames.size(), place.bank(rule.map(Cookie::kind).orElse(Cookie.Kind.BANK_A)),
            snapshot.held(place).filter(held -> held.header().isBypassedLocally()).isPresent(), "", now);
    }

    public boolean saysTheSameAs(Observation other) {
        return equals(new Observation(other.effect, other.rules, other.firstTable, other.bypassedLocally, other.fault,
            time));
    }

    private static Effect vacant(boolean failsClosed) {
        return failsClosed ? Effect.DROPS : Effect.PASSES;
    }
}
