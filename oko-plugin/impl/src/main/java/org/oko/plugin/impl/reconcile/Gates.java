package org.oko.plugin.impl.reconcile;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.oko.pipeline.Action;
import org.oko.pipeline.Match;
import org.oko.plugin.api.PipelineSettings;
import org.oko.plugin.impl.reconcile.Cookie.Kind;
import org.oko.plugin.openflow.wire.FlowEntry;
import org.oko.plugin.openflow.wire.Instructions;

/** The rules that a packet meets before a stage's own, and the rule that forwards it in the end. */
final class Gates {
    static final int ENTRY_PRIORITY = 1;

    private static final int EXEMPTION_PRIORITY = 2;
    private static final int BYPASS_PRIORITY = 3;
    /** In a stage with tables of its own these rules share table 0 with the declared ones, and lie above them. */
    private static final int ABOVE_DECLARED = 0x8000;

    private Gates() {
    }

    static Change past(Placement place) {
        return place.atGate("the stage's entry rule", Kind.ENTRY_PAST, ENTRY_PRIORITY, Match.ANY,
            new Instructions().goTo(place.after()));
    }

    /** Drops the stage's traffic, apart from what bypasses it or is exempt. */
    static Change shut(Placement place) {
        return place.atGate("the rule that shuts the stage", Kind.ENTRY_PAST, priority(place, ENTRY_PRIORITY),
            Match.ANY, new Instructions());
    }

    /** The entry of a stage that has no rules. */
    static Change vacant(Placement place) {
        return place.stage().failsClosed() ? shut(place) : past(place);
    }

    static boolean isShut(FlowEntry rule) {
        return Snapshot.cookie(rule).kind() == Kind.ENTRY_PAST && rule.instructions().length == 0;
    }

    /** Drops the traffic of the stages that fail closed and for which the switch has no room at all. */
    static List<Change> shutHomeless(Pipeline pipeline, Layout layout) {
        return pipeline.stages().stream()
            .filter(stage -> stage.failsClosed() && layout.place(stage).isEmpty()
                && !pipeline.settings().isBypassed(stage.id()))
            .flatMap(stage -> stage.traffic().stream().map(match -> frame("the rule that shuts stage '" + stage.id()
                + "'", pipeline.tables().forwarding(), ENTRY_PRIORITY + 1, match, new Instructions()))).toList();
    }

    static boolean shutsHomeless(FlowEntry rule) {
        return Snapshot.cookie(rule).slot() == Cookie.FORWARDING && rule.priority() == ENTRY_PRIORITY + 1
            && rule.table() != Tables.NOTES;
    }

    /** The stage's bypass and exemptions. */
    static List<Change> skips(Placement place, PipelineSettings settings) {
        if (!place.stage().skippable()) {
            return List.of();
        }
        List<Change> rules = new ArrayList<>();
        if (settings.isBypassed(place.id())) {
            rules.add(skip("a bypass", place, BYPASS_PRIORITY, Match.ANY));
        }
        settings.exemptFrom(place.id())
            .forEach(match -> rules.add(skip("an exemption", place, EXEMPTION_PRIORITY, match)));
        return rules;
    }

    static Change forwarding(int table, PipelineSettings settings) {
        return frame("the forwarding rule", table, ENTRY_PRIORITY, Match.ANY, settings.forwardingTable().isPresent()
            ? new Instructions().goTo(settings.forwardingTable().getAsInt())
            : new Instructions().output(Action.Output.NORMAL));
    }

    /** A rule that belongs to no stage. */
    static Change frame(String what, int table, int priority, Match match, Instructions instructions) {
        return Change.add(what, Cookie.FORWARDING, Kind.FRAME, table, priority, match, instructions);
    }

    /** The additions, in their order, and then the removals that turn the present plain rules into the wanted ones. */
    static List<Change> difference(List<Change> wanted, Stream<FlowEntry> present) {
        Map<Long, Change> missing = new LinkedHashMap<>();
        wanted.forEach(change -> missing.put(change.mod().cookie(), change));
        List<Change> removals =
            present.filter(rule -> missing.remove(rule.cookie()) == null).map(Change::deleteIfUnchanged).toList();
        return Stream.concat(missing.values().stream(), removals.stream()).toList();
    }

    private static Change skip(String what, Placement place, int priority, Match match) {
        return place.atGate(what, Kind.FRAME, priority(place, priority), match, new Instructions().goTo(place.after()));
    }

    private static int priority(Placement place, int inGate) {
        return place.hasOwnTables() ? ABOVE_DECLARED + inGate : inGate;
    }
}
