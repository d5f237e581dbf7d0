package org.oko.plugin.impl.reconcile;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.oko.plugin.api.StageReport;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.openflow.wire.FlowEntry;
import org.oko.plugin.openflow.wire.FlowMod;
import org.oko.plugin.openflow.wire.Instructions;
import org.oko.plugin.openflow.wire.Reply;
import org.oko.plugin.openflow.wire.StageHeader;
import org.oko.plugin.openflow.wire.Wire;

/**
 * What was just read from a switch.
 *
 * @param own the plugin's rules in the plain tables, at least those of the stage in question
 * @param foreign everybody else's rules there
 * @param programs empty on a switch that cannot list them
 * @param prefixes what their prefix maps hold
 * @param stages the switch's own stages by name, at least the one in question
 */
public record Snapshot(List<FlowEntry> own, List<FlowEntry> foreign, List<Reply.Program> programs,
        List<Reply.PrefixDigest> prefixes, Map<String, HeldStage> stages) {
    static final Snapshot EMPTY = new Snapshot(List.of(), List.of(), List.of(), List.of(), Map.of());

    /** A stage that the switch holds in tables of its own, with all rules there. */
    public record HeldStage(StageHeader header, List<FlowEntry> rules) {
        boolean isOnlyShut() {
            return rules.stream().allMatch(rule -> isOwn(rule) && !cookie(rule).kind().isBank())
                && rules.stream().anyMatch(Gates::isShut);
        }
    }

    public static Snapshot of(List<FlowEntry> rules, List<Reply.Program> programs, List<Reply.PrefixDigest> prefixes,
            Map<String, HeldStage> stages) {
        Map<Boolean, List<FlowEntry>> byOwner = rules.stream().collect(Collectors.partitioningBy(Snapshot::isOwn));
        return new Snapshot(byOwner.get(true), byOwner.get(false), programs, prefixes, stages);
    }

    /** How many rules have a program. */
    public int programRules() {
        return countPrograms(own) + countPrograms(foreign);
    }

    /** Whether a pipeline stands on the switch, with no stage shut. */
    public boolean isOpen() {
        long entries = own.stream().filter(rule -> cookie(rule).kind().isEntry()).count();
        return (runsStages() || entries >= Cookie.FORWARDING)
            && own.stream().noneMatch(rule -> Gates.isShut(rule) || Gates.shutsHomeless(rule))
            && stages.values().stream().noneMatch(HeldStage::isOnlyShut);
    }

    /** Whether packets are led through the switch's own stages. */
    public boolean runsStages() {
        return own.stream().anyMatch(rule -> Instructions.runsStages(rule.instructions()));
    }

    /** What the stage does with its traffic, bypasses aside. */
    StageReport.Effect effect(Placement place) {
        if (activeBank(place).isPresent()) {
            return StageReport.Effect.RULES;
        }
        return entry(place).map(Gates::isShut).orElse(!place.hasOwnTables()) ? StageReport.Effect.DROPS
            : StageReport.Effect.PASSES;
    }

    /** The rules that packets go through, table misses too. */
    List<FlowEntry> activeRules(Placement place) {
        return activeBank(place).map(bank -> rules(place, bank)).orElse(List.of());
    }

    Optional<HeldStage> held(Placement place) {
        return Optional.ofNullable(place.hasOwnTables() ? stages.get(place.id().name()) : null);
    }

    static int countPrograms(List<FlowEntry> rules) {
        return (int) rules.stream().filter(rule -> rule.program() != 0).count();
    }

    static Cookie cookie(FlowEntry rule) {
        return Cookie.parse(rule.cookie()).orElseThrow();
    }

    /** Where a pipeline in the plain tables starts, by the gates of its built-in stages. */
    Optional<Integer> firstTable() {
        return own.stream().filter(rule -> cookie(rule).kind().isEntry() && cookie(rule).slot() < Cookie.FORWARDING)
            .map(rule -> rule.table() - cookie(rule).slot() * Tables.STRIDE).findAny();
    }

    List<FlowEntry> rules(Placement place, Cookie.Kind kind) {
        long wanted = new Cookie(place.slot(), kind, 0).bits();
        return (kind.isNote() ? own : inTablesOf(place)).stream()
            .filter(rule -> (rule.cookie() & Cookie.KIND_MASK) == wanted).toList();
    }

    /** The last rule of a stage's gate. A stage with tables of its own has one only while it is shut. */
    Optional<FlowEntry> entry(Placement place) {
        return inTablesOf(place).stream().filter(rule -> (rule.cookie() & Cookie.SLOT_MASK) == Cookie.of(place.slot()))
            .filter(rule -> cookie(rule).kind().isEntry()).findFirst();
    }

    boolean hasEntry(Placement place, Change entry) {
        return entry(place).filter(rule -> rule.cookie() == entry.mod().cookie()).isPresent();
    }

    /** The bank that packets go through. */
    Optional<Cookie.Kind> activeBank(Placement place) {
        if (place.hasOwnTables()) {
            return Optional.of(Cookie.Kind.BANK_A).filter(bank -> !rules(place, bank).isEmpty());
        }
        return entry(place).map(rule -> cookie(rule).kind()).filter(kind -> kind != Cookie.Kind.ENTRY_PAST)
            .map(kind -> kind == Cookie.Kind.ENTRY_A ? Cookie.Kind.BANK_A : Cookie.Kind.BANK_B);
    }

    /** Refuses to add a rule that would replace somebody else's. */
    void requireFree(List<Change> changes) {
        for (Change change : changes) {
            FlowMod mod = change.mod();
            if (change.isAdd() && mod.stage() == 0 && foreign.stream().anyMatch(rule -> rule.table() == mod.table()
                    && rule.priority() == mod.priority() && Arrays.equals(rule.match(), mod.match()))) {
                throw new SwitchException(SwitchException.Reason.REFUSED, change.what()
                    + " would replace another application's rule in table " + mod.table() + " at priority "
                    + mod.priority() + "; remove that rule or change the pipeline's first table");
            }
        }
    }

    private static boolean isOwn(FlowEntry rule) {
        return Wire.isOwnCookie(rule.cookie());
    }

    private List<FlowEntry> inTablesOf(Placement place) {
        return place.hasOwnTables() ? held(place).map(HeldStage::rules).orElse(List.of()) : own;
    }
}
