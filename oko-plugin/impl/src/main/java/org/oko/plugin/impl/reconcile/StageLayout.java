package org.oko.plugin.impl.reconcile;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.pipeline.Match;
import org.oko.pipeline.StageDefinition;
import org.oko.plugin.api.PipelineSettings;
import org.oko.plugin.impl.reconcile.Cookie.Kind;
import org.oko.plugin.openflow.wire.Extension;
import org.oko.plugin.openflow.wire.FlowEntry;
import org.oko.plugin.openflow.wire.FlowMod;
import org.oko.plugin.openflow.wire.Instructions;
import org.oko.plugin.openflow.wire.Request;
import org.oko.plugin.openflow.wire.StageHeader;

/**
 * The pipeline on a switch that holds stages of its own. Two plain rules frame it: one runs the stages, and one
 * forwards. A stage that would only pass its traffic is not on the switch at all.
 */
public final class StageLayout implements Layout {
    private static final int MAX_STAGES = 1024;

    private final Pipeline pipeline;
    private final Map<String, Integer> numbers = new HashMap<>();
    private final BitSet taken = new BitSet();

    public StageLayout(Pipeline pipeline, Snapshot snapshot) {
        this.pipeline = pipeline;
        snapshot.stages().forEach((name, held) -> {
            numbers.put(name, held.header().number());
            taken.set(held.header().number());
        });
        // Where there are more stages than room, the built-in ones come first, and then those that fail closed.
        pipeline.stages().stream()
            .sorted(Comparator.comparing((StageDefinition stage) -> stage.id().builtIn().isEmpty())
                .thenComparing(stage -> !stage.failsClosed())).forEach(this::place);
    }

    @Override
    public Optional<Placement> place(StageDefinition stage) {
        int free = taken.nextClearBit(1);
        if (numbers.size() < MAX_STAGES && numbers.putIfAbsent(stage.id().name(), free) == null) {
            taken.set(free);
        }
        return Optional.ofNullable(numbers.get(stage.id().name())).map(number -> Placement.inOwnTables(stage, number));
    }

    @Override
    public String whyUnfit(StageDefinition stage) {
        return place(stage).isPresent() ? ""
            : "stage '" + stage.id() + "' does not fit: this switch holds " + MAX_STAGES + " stages";
    }

    @Override
    public List<Step> prepare(Snapshot snapshot) {
        List<Step> steps = new ArrayList<>();
        Map<String, Snapshot.HeldStage> undefined = new HashMap<>(snapshot.stages());
        for (StageDefinition stage : pipeline.stages()) {
            Snapshot.HeldStage held = undefined.remove(stage.id().name());
            if (held != null || stage.failsClosed() && place(stage).isPresent()) {
                Placement place = place(stage).orElseThrow();
                steps.add(converge(place, pipeline.settings(), snapshot, snapshot.activeRules(place), List.of(),
                    held == null ? 0 : held.header().clearedMetadata()));
            }
        }
        // The plugin shut such a stage for a definition that is gone. Rules stay until their owner clears them.
        undefined.values().stream().filter(Snapshot.HeldStage::isOnlyShut).forEach(held ->
            steps.add(Step.atOnce(List.of(Extension.deleteStage(held.header())), List.of())));
        return steps;
    }

    @Override
    public List<Step> open(Snapshot snapshot) {
        List<Change> changes = Gates.difference(frame(),
            snapshot.own().stream().filter(rule -> Snapshot.cookie(rule).kind() == Kind.FRAME));
        snapshot.requireFree(changes);
        return List.of(Step.atOnce(List.of(), changes));
    }

    /**
     * The one batch that moves a pipeline out of the plain tables. It copies the rules that it finds, so it needs no
     * declaration, and leaves programs and maps alone.
     *
     * @return empty if the tables hold a stage that is not defined or has no room, or the batch is too large
     */
    public Optional<Step> takeOver(Snapshot snapshot, Profile profile) {
        Pipeline former = pipeline.at(snapshot.firstTable().orElse(pipeline.settings().firstTable()));
        TableLayout old = new TableLayout(former, snapshot);
        if (!old.strangers().isEmpty()) {
            return Optional.empty();
        }
        List<Request> stages = new ArrayList<>();
        List<Change> changes = new ArrayList<>(TableLayout.removeAll(snapshot));
        boolean wasOpen = true;
        for (StageDefinition stage : pipeline.stages()) {
            Optional<Placement> from = old.place(stage);
            // An earlier controller may have built in the tables over stages that no packet has met since.
            Optional.ofNullable(snapshot.stages().get(stage.id().name())).filter(held -> from.isPresent())
                .ifPresent(held -> stages.add(Extension.deleteStage(held.header())));
            if (from.isPresent() && place(stage).isEmpty()) {
                return Optional.empty();
            } else if (place(stage).isEmpty() || from.isEmpty() && snapshot.stages().containsKey(stage.id().name())) {
                continue;
            }
            Optional<FlowEntry> entry = from.flatMap(snapshot::entry);
            wasOpen &= entry.isPresent() || stage.id().builtIn().isEmpty();
            Placement to = place(stage).orElseThrow();
            Step step = converge(to, pipeline.settings(), Snapshot.EMPTY, List.of(),
                from.map(place -> copies(place, to, snapshot)).orElse(List.of()),
                entry.map(FlowEntry::metadataWritten).orElse(0L));
            stages.addAll(step.stageChanges());
            changes.addAll(step.changes());
        }
        if (wasOpen) {
            changes.addAll(frame());
        }
        snapshot.requireFree(changes);
        return Optional.of(Step.atOnce(stages, changes)).filter(step -> step.bytes() <= profile.maxBatch());
    }

    /** The batch that leaves a stage with these of its rules, these new ones, and the gate that then fits. */
    static Step converge(Placement place, PipelineSettings settings, Snapshot snapshot, List<FlowEntry> kept,
            List<Change> added, long clearedMetadata) {
        StageDefinition stage = place.stage();
        Optional<Snapshot.HeldStage> held = snapshot.held(place);
        boolean vacant = kept.isEmpty() && added.isEmpty();
        if (vacant && !stage.failsClosed()) {
            return Step.atOnce(held.stream().<Request>map(old -> Extension.deleteStage(old.header())).toList(),
                List.of());
        }
        Map<Long, Change> gate = new LinkedHashMap<>();
        Stream.concat(Gates.skips(place, settings).stream(), vacant ? Stream.of(Gates.shut(place)) : Stream.empty())
            .forEach(rule -> gate.put(rule.mod().cookie(), rule));
        Set<Long> staying = kept.stream().map(FlowEntry::cookie).collect(Collectors.toSet());
        List<Change> changes = new ArrayList<>();
        for (FlowEntry rule : held.map(Snapshot.HeldStage::rules).orElse(List.of())) {
            if (!staying.contains(rule.cookie()) && gate.remove(rule.cookie()) == null) {
                changes.add(Change.delete(rule).in(place));
            }
        }
        changes.addAll(gate.values());
        changes.addAll(added);
        StageHeader header = StageHeader.of(place.number(), stage, clearedMetadata);
        return Step.atOnce(held.filter(old -> old.header().asSet().equals(header)).isPresent() ? List.of()
            : List.of(Extension.setStage(header)), changes);
    }

    /** The rules in force, without the table misses, which such a stage does not need. */
    private static List<Change> copies(Placement from, Placement to, Snapshot snapshot) {
        int base = from.bank(snapshot.activeBank(from).orElse(Kind.BANK_A));
        return snapshot.activeRules(from).stream().filter(rule -> rule.priority() > 0).map(rule -> {
            Cookie cookie = new Cookie(to.slot(), Kind.BANK_A, rule.cookie());
            int timeout = rule.hardTimeout() == 0 ? 0 : (int) Math.max(1, rule.hardTimeout() - rule.seconds());
            return new Change("a rule of stage '" + to.id() + "'", FlowMod.add(cookie.bits(), rule.table() - base,
                rule.priority(), timeout, rule.program(), rule.match(),
                rule.redirected(table -> table == from.after() ? to.after() : table - base))).in(to);
        }).toList();
    }

    private List<Change> frame() {
        Tables tables = pipeline.tables();
        List<Change> rules = new ArrayList<>(Gates.shutHomeless(pipeline, this));
        rules.add(Gates.forwarding(tables.forwarding(), pipeline.settings()));
        rules.add(Gates.frame("the pipeline's first rule", tables.first(), Gates.ENTRY_PRIORITY, Match.ANY,
            new Instructions().runStages().goTo(tables.forwarding())));
        return rules;
    }
}
