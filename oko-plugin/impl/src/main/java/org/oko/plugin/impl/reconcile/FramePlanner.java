package org.oko.plugin.impl.reconcile;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.oko.pipeline.Action;
import org.oko.pipeline.Match;
import org.oko.pipeline.Stage;
import org.oko.plugin.api.PipelineSettings;
import org.oko.plugin.impl.reconcile.Cookie.Kind;
import org.oko.plugin.openflow.wire.FlowEntry;
import org.oko.plugin.openflow.wire.Instructions;

/** Plans the frame around the stages: forwarding, bypasses and exemptions. */
public final class FramePlanner {
    static final int ENTRY_PRIORITY = 1;

    private static final int EXEMPTION_PRIORITY = 2;
    private static final int BYPASS_PRIORITY = 3;

    private FramePlanner() {
    }

    /** If the pipeline has moved to other tables, the removal of all of it. Programs and maps stay. */
    public static List<Change> evacuate(Tables tables, Snapshot snapshot) {
        if (snapshot.own().stream().allMatch(rule -> tables.holds(Snapshot.cookie(rule), rule.table()))) {
            return List.of();
        }
        // Gates go first, so that no packet meets half a stage.
        return snapshot.own().stream().map(Snapshot::cookie).filter(cookie -> !cookie.kind().isNote())
            .map(cookie -> new Cookie(cookie.stage(), cookie.kind(), 0)).distinct()
            .sorted(Comparator.comparing(Cookie::kind).thenComparing(Cookie::stage))
            .map(cookie -> Change.deleteAll(cookie.stage(), cookie.kind())).toList();
    }

    public static List<Change> plan(PipelineSettings settings, Snapshot snapshot) {
        Map<Long, Change> missing = new LinkedHashMap<>();
        wanted(settings).forEach(change -> missing.put(change.mod().cookie(), change));
        List<Change> removals = new ArrayList<>();
        for (FlowEntry rule : snapshot.own()) {
            if (Snapshot.cookie(rule).kind() == Kind.FRAME && missing.remove(rule.cookie()) == null) {
                removals.add(Change.deleteIfUnchanged(rule));
            }
        }
        List<Change> changes = new ArrayList<>(missing.values());
        changes.addAll(removals);
        snapshot.requireFree(changes);
        return changes;
    }

    /** For a stage that nobody has declared: a way past it, unless the switch already has an entry rule. */
    public static List<Change> keepOpen(Stage stage, Tables tables, Snapshot snapshot) {
        List<Change> changes = snapshot.entry(stage).isPresent() ? List.of() : List.of(entryPast(stage, tables));
        snapshot.requireFree(changes);
        return changes;
    }

    static Change entryPast(Stage stage, Tables tables) {
        return Change.add("the stage's entry rule", stage, Kind.ENTRY_PAST, tables.gate(stage), ENTRY_PRIORITY,
            Match.ANY, new Instructions().goTo(tables.after(stage)));
    }

    private static List<Change> wanted(PipelineSettings settings) {
        Tables tables = new Tables(settings.firstTable());
        Instructions forward = settings.forwardingTable().isPresent()
            ? new Instructions().goTo(settings.forwardingTable().getAsInt())
            : new Instructions().output(Action.Output.NORMAL);
        List<Change> rules = new ArrayList<>();
        rules.add(Change.add("the forwarding rule", Stage.FORWARDING, Kind.FRAME, tables.gate(Stage.FORWARDING),
            ENTRY_PRIORITY, Match.ANY, forward));
        settings.bypassed().forEach(stage -> rules.add(skip("a bypass", stage, tables, BYPASS_PRIORITY, Match.ANY)));
        for (PipelineSettings.Exemption exemption : settings.exemptions()) {
            byte[] address = exemption.address().getAddress();
            for (Match match : List.of(Match.ANY.source(address, exemption.prefixLength()),
                    Match.ANY.destination(address, exemption.prefixLength()))) {
                rules.add(skip("an exemption", exemption.stage(), tables, EXEMPTION_PRIORITY, match));
            }
        }
        return rules;
    }

    private static Change skip(String what, Stage stage, Tables tables, int priority, Match match) {
        return Change.add(what, stage, Kind.FRAME, tables.gate(stage), priority, match,
            new Instructions().goTo(tables.after(stage)));
    }
}
