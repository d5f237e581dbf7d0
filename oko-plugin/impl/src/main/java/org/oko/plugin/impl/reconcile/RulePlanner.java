package org.oko.plugin.impl.reconcile;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.pipeline.Capabilities.Feature;
import org.oko.pipeline.Rule;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.impl.reconcile.BankRenderer.Rendered;
import org.oko.plugin.impl.reconcile.Cookie.Kind;
import org.oko.plugin.openflow.wire.FlowEntry;

/**
 * Plans a stage's rules so that each packet meets either the old ones or the new ones. The difference goes in one batch
 * where the switch has batches, and in a safe order where there is one. Otherwise the idle bank is filled and the gate
 * turned to it. No way ever adds over a rule with a program, which costs upstream Oko a slot for good.
 */
final class RulePlanner {
    private final Situation situation;
    private final Plan plan;
    private final Placement place;
    private final Snapshot snapshot;
    private final Optional<Kind> active;

    RulePlanner(Situation situation, Plan plan) {
        this.situation = situation;
        this.plan = plan;
        place = situation.place();
        snapshot = situation.snapshot();
        active = snapshot.activeBank(place);
    }

    void plan(List<Rule> declared) {
        clearIdleBanks();
        List<Rule> rules = declared.stream()
            .filter(rule -> rule.expiry() == null || rule.expiry().isAfter(situation.now())).toList();
        if (place.hasOwnTables()) {
            changeOwnTables(rules);
        } else if (rules.isEmpty()) {
            turnGate(Gates.vacant(place));
            clearActiveBank();
        } else if (!changeInPlace(rules)) {
            changeBank(rules);
        }
        snapshot.requireFree(plan.staging);
        snapshot.requireFree(plan.switchOver);
        requireBudget();
    }

    /** Removes what an interrupted plan left where no packet goes. */
    void clearIdleBanks() {
        idleBanks().filter(bank -> !place.hasOwnTables() && !snapshot.rules(place, bank).isEmpty())
            .forEach(bank -> plan.opening.add(Change.deleteAll(place.slot(), bank)));
    }

    private void changeOwnTables(List<Rule> rules) {
        List<Rendered> wanted = new BankRenderer(situation, plan.running, Kind.BANK_A).render(rules);
        List<FlowEntry> present = snapshot.activeRules(place);
        List<Rendered> added = missing(wanted, present);
        Map<Boolean, List<FlowEntry>> staying = present.stream().collect(Collectors.partitioningBy(isAmong(wanted)));
        Step step = StageLayout.converge(place, situation.settings(), snapshot, staying.get(true),
            added.stream().map(Rendered::change).toList(), BankRenderer.metadataRead(rules));
        if (step.bytes() > situation.profile().maxBatch()) {
            throw new SwitchException(SwitchException.Reason.REFUSED, "the change takes " + step.bytes()
                + " bytes, and the switch takes " + situation.profile().maxBatch() + " at once; make it in parts");
        }
        plan.atomic = true;
        plan.stageChanges.addAll(step.stageChanges());
        plan.switchOver.addAll(step.changes());
        record(wanted, added, staying.get(false));
    }

    private static List<Rendered> missing(List<Rendered> wanted, List<FlowEntry> present) {
        Set<Long> cookies = present.stream().map(FlowEntry::cookie).collect(Collectors.toSet());
        return wanted.stream().filter(rule -> !cookies.contains(rule.mod().cookie())).toList();
    }

    private static Predicate<FlowEntry> isAmong(List<Rendered> wanted) {
        Set<Long> cookies = wanted.stream().map(rule -> rule.mod().cookie()).collect(Collectors.toSet());
        return rule -> cookies.contains(rule.cookie());
    }

    private boolean changeInPlace(List<Rule> rules) {
        BankRenderer renderer = new BankRenderer(situation, plan.running, active.orElse(Kind.BANK_A));
        List<Rendered> wanted = renderer.render(rules);
        List<FlowEntry> present = snapshot.activeRules(place);
        List<Rendered> added = missing(wanted, present);
        List<FlowEntry> removed = present.stream().filter(isAmong(wanted).negate())
            .sorted(Comparator.comparingInt(FlowEntry::priority)).toList();
        List<Change> additions = added.stream().map(Rendered::change).toList();
        List<Change> deletions = removed.stream().map(Change::delete).toList();
        Change entry = renderer.entry(rules);

        if (fitsOneBatch(Stream.of(additions, deletions, List.of(entry)).flatMap(List::stream))) {
            plan.atomic = true;
            plan.switchOver.addAll(deletions);
            plan.switchOver.addAll(additions);
            turnGate(entry);
        } else if (snapshot.hasEntry(place, entry) && hasSafeOrder(added, removed)) {
            plan.switchOver.addAll(additions);
            plan.switchOver.addAll(deletions);
        } else {
            return false;
        }
        record(wanted, added, removed);
        return true;
    }

    /**
     * Within one table, adding from the highest priority down and then deleting from the lowest up gives each packet
     * its old rule or its new one. An old and a new rule of one priority might be the same rule to the switch.
     */
    private static boolean hasSafeOrder(List<Rendered> added, List<FlowEntry> removed) {
        Set<Integer> priorities = removed.stream().map(FlowEntry::priority).collect(Collectors.toSet());
        return added.stream().noneMatch(rule -> priorities.contains(rule.mod().priority()))
            && Stream.concat(added.stream().map(rule -> rule.mod().table()), removed.stream().map(FlowEntry::table))
                .distinct().count() <= 1;
    }

    private void changeBank(List<Rule> rules) {
        BankRenderer renderer = new BankRenderer(situation, plan.running, idleBanks().findFirst().orElseThrow());
        List<Rendered> wanted = renderer.render(rules);
        wanted.forEach(rule -> plan.staging.add(rule.change()));
        turnGate(renderer.entry(rules));
        clearActiveBank();
        record(wanted, wanted, List.of());
    }

    private void clearActiveBank() {
        active.ifPresent(bank -> plan.closing.addFirst(Change.deleteAll(place.slot(), bank)));
        record(List.of(), List.of(), snapshot.activeRules(place));
    }

    private void turnGate(Change entry) {
        if (!snapshot.hasEntry(place, entry)) {
            plan.switchOver.add(entry);
        }
    }

    private Stream<Kind> idleBanks() {
        return Stream.of(Kind.BANK_A, Kind.BANK_B).filter(bank -> !active.equals(Optional.of(bank)));
    }

    private boolean fitsOneBatch(Stream<Change> changes) {
        return situation.profile().has(Feature.ATOMIC_BATCHES)
            && Step.atOnce(List.of(), changes.toList()).bytes() <= situation.profile().maxBatch();
    }

    private void record(List<Rendered> wanted, List<Rendered> added, List<FlowEntry> removed) {
        wanted.stream().filter(rule -> rule.mod().priority() > 0)
            .forEach(rule -> plan.ruleNames.put(rule.mod().cookie(), rule.name()));
        added.stream().filter(rule -> rule.mod().priority() > 0).forEach(rule -> plan.rulesAdded.add(rule.name()));
        plan.rulesRemoved += (int) removed.stream().filter(rule -> rule.priority() > 0).count();
    }

    private void requireBudget() {
        long needed = Stream.concat(plan.staging.stream(), plan.switchOver.stream())
            .filter(change -> change.isAdd() && change.mod().program() != 0).count();
        long left = (long) situation.programRulesLeft()
            + idleBanks().mapToInt(bank -> Snapshot.countPrograms(snapshot.rules(place, bank))).sum();
        if (needed > left) {
            throw new SwitchException(SwitchException.Reason.REFUSED, "the change needs " + needed
                + " more rules with programs while the old ones are in force, but the switch has room for " + left
                + " of its " + situation.profile().capabilities().ruleBudget());
        }
    }
}
