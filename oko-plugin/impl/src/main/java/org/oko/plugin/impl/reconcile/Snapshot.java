package org.oko.plugin.impl.reconcile;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.oko.pipeline.Stage;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.openflow.wire.FlowEntry;
import org.oko.plugin.openflow.wire.FlowMod;
import org.oko.plugin.openflow.wire.Reply;

/**
 * What was just read from a switch.
 *
 * @param own the plugin's rules, at least those of the stage in question
 * @param foreign everybody else's rules
 * @param programs empty on a switch that cannot list them
 */
public record Snapshot(List<FlowEntry> own, List<FlowEntry> foreign, List<Reply.Program> programs) {
    public static Snapshot of(List<FlowEntry> rules, List<Reply.Program> programs) {
        Predicate<FlowEntry> isOwn = rule -> Cookie.parse(rule.cookie()).isPresent();
        return new Snapshot(rules.stream().filter(isOwn).toList(), rules.stream().filter(isOwn.negate()).toList(),
            programs);
    }

    /** How many rules have a program. */
    public int programRules() {
        return countPrograms(own) + countPrograms(foreign);
    }

    static int countPrograms(List<FlowEntry> rules) {
        return (int) rules.stream().filter(rule -> rule.program() != 0).count();
    }

    static Cookie cookie(FlowEntry rule) {
        return Cookie.parse(rule.cookie()).orElseThrow();
    }

    List<FlowEntry> rules(Stage stage, Cookie.Kind kind) {
        long wanted = new Cookie(stage, kind, 0).bits();
        return own.stream().filter(rule -> (rule.cookie() & Cookie.KIND_MASK) == wanted).toList();
    }

    /** The last rule of a stage's gate. */
    Optional<FlowEntry> entry(Stage stage) {
        return own.stream().filter(rule -> (rule.cookie() & Cookie.STAGE_MASK) == Cookie.of(stage))
            .filter(rule -> cookie(rule).kind().isEntry()).findFirst();
    }

    /** The bank that packets go through. */
    Optional<Cookie.Kind> activeBank(Stage stage) {
        return entry(stage).map(rule -> cookie(rule).kind()).filter(kind -> kind != Cookie.Kind.ENTRY_PAST)
            .map(kind -> kind == Cookie.Kind.ENTRY_A ? Cookie.Kind.BANK_A : Cookie.Kind.BANK_B);
    }

    /** The rules that packets go through. */
    List<FlowEntry> activeRules(Stage stage) {
        return activeBank(stage).map(bank -> rules(stage, bank)).orElse(List.of());
    }

    /** Refuses to add a rule that would replace somebody else's. */
    void requireFree(List<Change> changes) {
        for (Change change : changes) {
            FlowMod mod = change.mod();
            if (change.isAdd() && foreign.stream().anyMatch(rule -> rule.table() == mod.table()
                    && rule.priority() == mod.priority() && Arrays.equals(rule.match(), mod.match()))) {
                throw new SwitchException(SwitchException.Reason.REFUSED, change.what()
                    + " would replace another application's rule in table " + mod.table() + " at priority "
                    + mod.priority() + "; remove that rule or change the pipeline's first table");
            }
        }
    }
}
