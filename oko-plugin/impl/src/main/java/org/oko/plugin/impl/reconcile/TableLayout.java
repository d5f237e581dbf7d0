package org.oko.plugin.impl.reconcile;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageDefinition;
import org.oko.plugin.api.PipelineSettings;
import org.oko.plugin.impl.reconcile.Cookie.Kind;
import org.oko.plugin.openflow.wire.FlowEntry;
import org.oko.plugin.openflow.wire.Instructions;
import org.oko.plugin.openflow.wire.Oxm;

/** The pipeline in plain OpenFlow {@link Tables}, for a switch that holds no stages of its own. */
public final class TableLayout implements Layout {
    private static final int CLAIM_PRIORITY = 0xffff;

    private final Pipeline pipeline;
    private final Tables tables;
    private final int endSlot;
    /** The registered stages by their slots. A note on the switch keeps each claim. */
    private final NavigableMap<Integer, Claim> claims = new TreeMap<>();

    private record Claim(long tag, int order) {
        static Claim of(StageDefinition stage) {
            return new Claim(Placement.tag(stage.id()), stage.order());
        }

        static Claim in(FlowEntry note) {
            long bits = Oxm.find(note.match(), Field.METADATA).orElse(0);
            return new Claim(bits >>> Short.SIZE, (int) bits & 0xffff);
        }

        Change note(int slot) {
            return Change.add("a note in table " + Tables.NOTES, slot, Kind.FRAME, Tables.NOTES, CLAIM_PRIORITY,
                Match.ANY.metadata(tag << Short.SIZE | order, -1L), new Instructions());
        }
    }

    public TableLayout(Pipeline pipeline, Snapshot snapshot) {
        this.pipeline = pipeline;
        tables = pipeline.tables();
        endSlot = endSlot(pipeline);
        List<StageDefinition> registered = registered().toList();
        Set<Claim> wanted = registered.stream().map(Claim::of).collect(Collectors.toSet());
        for (FlowEntry rule : snapshot.own()) {
            Cookie cookie = Snapshot.cookie(rule);
            if (cookie.kind() == Kind.FRAME && rule.table() == Tables.NOTES && cookie.slot() < endSlot
                    && (wanted.contains(Claim.in(rule)) || holdsAnything(cookie.slot(), snapshot))) {
                claims.put(cookie.slot(), Claim.in(rule));
            }
        }
        List<StageDefinition> waiting = registered.stream()
            .filter(stage -> stage.order() >= Stage.DAPPER.order() && place(stage).isEmpty()).toList();
        for (int index = 0; index < waiting.size(); index++) {
            claim(waiting.get(index), waiting.size() - index);
        }
    }

    /** Whether packets go through plain tables of the pipeline's on this switch, or once did. */
    public static boolean isOn(Snapshot snapshot) {
        return snapshot.own().stream().map(Snapshot::cookie)
            .anyMatch(cookie -> cookie.kind().isEntry() || cookie.kind().isBank());
    }

    /** If the pipeline has moved to other tables, the removal of all of it. Programs and maps stay. */
    public static Step evacuate(Pipeline pipeline, Snapshot snapshot) {
        int end = endSlot(pipeline);
        boolean stays = snapshot.own().stream().allMatch(rule -> {
            Cookie cookie = Snapshot.cookie(rule);
            return pipeline.tables().holds(cookie, rule.table()) && (cookie.slot() < end || !cookie.kind().isBank());
        });
        return Step.inOrder(stays ? List.of() : removeAll(snapshot));
    }

    /** Gates go first, so that no packet meets half a stage. */
    static List<Change> removeAll(Snapshot snapshot) {
        return snapshot.own().stream().map(Snapshot::cookie).filter(cookie -> !cookie.kind().isNote())
            .map(cookie -> new Cookie(cookie.slot(), cookie.kind(), 0)).distinct()
            .sorted(Comparator.comparing(Cookie::kind).thenComparing(Cookie::slot))
            .map(cookie -> Change.deleteAll(cookie.slot(), cookie.kind())).toList();
    }

    @Override
    public Optional<Placement> place(StageDefinition stage) {
        long tag = Placement.tag(stage.id());
        return stage.id().builtIn().map(Stage::ordinal)
            .or(() -> claims.keySet().stream().filter(slot -> claims.get(slot).tag() == tag).findAny())
            .map(slot -> new Placement(stage, slot, 0, tables.gate(slot)));
    }

    @Override
    public String whyUnfit(StageDefinition stage) {
        String limit = "stage '" + stage.id() + "' does not fit: this switch keeps stages in its OpenFlow tables, ";
        Optional<Placement> place = place(stage);
        if (place.isPresent()) {
            Claim claim = claims.get(place.get().slot());
            return claim == null || claim.order() == stage.order() ? ""
                : limit + "where it has rules at the place " + claim.order() + "; clear it to move it";
        }
        return limit + (stage.order() < Stage.DAPPER.order()
            ? "where a registered stage needs a place from " + Stage.DAPPER.order() + ", not " + stage.order()
            : "which take " + (endSlot - Cookie.FIRST_REGISTERED) + " registered ones, and none is free at its place");
    }

    @Override
    public List<Step> prepare(Snapshot snapshot) {
        List<Change> changes = new ArrayList<>();
        for (Placement place : places()) {
            // A registered stage's gate must stand before the frame leads there.
            if (place.stage().failsClosed() || place.slot() >= Cookie.FIRST_REGISTERED) {
                changes.addAll(whileVacant(place, snapshot));
            }
        }
        Set<Integer> strangers = strangers();
        changes.addAll(Gates.difference(frame(), snapshot.own().stream().filter(rule -> {
            Cookie cookie = Snapshot.cookie(rule);
            boolean released = cookie.slot() >= Cookie.FIRST_REGISTERED && !claims.containsKey(cookie.slot());
            return cookie.kind() == Kind.FRAME ? !strangers.contains(cookie.slot()) : released;
        })));
        snapshot.requireFree(changes);
        return List.of(Step.inOrder(changes));
    }

    @Override
    public List<Step> open(Snapshot snapshot) {
        // The first stage's entry rule does that.
        return List.of();
    }

    /** Opens or shuts the gate of a stage without rules, as its definition says. */
    public static List<Change> whileVacant(Placement place, Snapshot snapshot) {
        Change entry = Gates.vacant(place);
        List<Change> changes = snapshot.activeBank(place).isPresent() || snapshot.hasEntry(place, entry) ? List.of()
            : List.of(entry);
        snapshot.requireFree(changes);
        return changes;
    }

    /** The slots of stages that hold rules, and that nobody has registered since this node started. */
    Set<Integer> strangers() {
        Set<Integer> slots = new HashSet<>(claims.keySet());
        places().forEach(place -> slots.remove(place.slot()));
        return slots;
    }

    private static int endSlot(Pipeline pipeline) {
        return pipeline.tables().endSlot(pipeline.settings().forwardingTable().orElse(Tables.NOTES));
    }

    private static boolean holdsAnything(int slot, Snapshot snapshot) {
        return snapshot.own().stream().map(Snapshot::cookie)
            .anyMatch(cookie -> cookie.slot() == slot && (cookie.kind().isBank() || cookie.kind().isNote()));
    }

    private Stream<StageDefinition> registered() {
        return pipeline.stages().stream().filter(stage -> stage.id().builtIn().isEmpty());
    }

    /** Last first. */
    private List<Placement> places() {
        return pipeline.stages().reversed().stream().flatMap(stage -> place(stage).stream()).toList();
    }

    /** Goto-table leads only forward, so slots rise with the order. The middle one leaves room on both sides. */
    private void claim(StageDefinition stage, int stillWaiting) {
        int[] free = IntStream.range(Cookie.FIRST_REGISTERED, endSlot).filter(slot -> !claims.containsKey(slot)
            && claims.headMap(slot).values().stream().allMatch(other -> other.order() <= stage.order())
            && claims.tailMap(slot).values().stream().allMatch(other -> other.order() >= stage.order())).toArray();
        if (free.length > 0) {
            claims.put(free[Math.max(0, (free.length - stillWaiting) / 2)], Claim.of(stage));
        }
    }

    /** From the back, so that no rule leads to a table that is not ready. */
    private List<Change> frame() {
        PipelineSettings settings = pipeline.settings();
        List<Change> rules = new ArrayList<>(Gates.shutHomeless(pipeline, this));
        rules.add(Gates.forwarding(claims.isEmpty() ? tables.forwarding() : tables.selector(endSlot), settings));
        for (Placement place : places()) {
            rules.addAll(Gates.skips(place, settings));
            if (place.slot() >= Cookie.FIRST_REGISTERED) {
                rules.add(claims.get(place.slot()).note(place.slot()));
                place.stage().traffic().forEach(match -> rules.add(Change.add("a stage's traffic", place.slot(),
                    Kind.FRAME, tables.selector(place.slot()), 1, match, new Instructions().goTo(place.gate()))));
            }
        }
        if (!claims.isEmpty()) {
            for (int slot = endSlot - 1; slot >= Cookie.FIRST_REGISTERED; slot--) {
                rules.add(Gates.frame("a table miss", tables.selector(slot), 0, Match.ANY,
                    new Instructions().goTo(tables.selector(slot + 1))));
            }
            rules.add(Gates.frame("the way to the registered stages", tables.forwarding(), Gates.ENTRY_PRIORITY,
                Match.ANY, new Instructions().goTo(tables.selector(Cookie.FIRST_REGISTERED))));
        }
        return rules;
    }
}
