package org.oko.plugin.impl.session;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.oko.pipeline.Capabilities.Feature;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageId;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.Changes;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.impl.reconcile.Declaration;
import org.oko.plugin.impl.reconcile.Instance;
import org.oko.plugin.impl.reconcile.Layout;
import org.oko.plugin.impl.reconcile.Observation;
import org.oko.plugin.impl.reconcile.Pipeline;
import org.oko.plugin.impl.reconcile.Placement;
import org.oko.plugin.impl.reconcile.Plan;
import org.oko.plugin.impl.reconcile.Profile;
import org.oko.plugin.impl.reconcile.Running;
import org.oko.plugin.impl.reconcile.Situation;
import org.oko.plugin.impl.reconcile.Snapshot;
import org.oko.plugin.impl.reconcile.StageLayout;
import org.oko.plugin.impl.reconcile.Step;
import org.oko.plugin.impl.reconcile.TableLayout;
import org.oko.plugin.impl.reconcile.Written;
import org.oko.plugin.openflow.wire.FlowEntry;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one switch, plans and applies. It keeps no picture of the switch's rules, so a reconnect, a restart and a
 * repair are all the same work. Used by one thread at a time, which it blocks.
 */
final class Reconciler {
    private static final Logger LOG = LoggerFactory.getLogger(Reconciler.class);

    private final SwitchId id;
    private final Profile profile;
    private final Directory directory;
    private final SessionContext context;
    private final SwitchMemory memory;
    private final SwitchReader reader;
    private final Applier applier;
    private final ProgramIds ids;
    private final AtomicBoolean news = new AtomicBoolean();
    private List<FlowEntry> foreign = List.of();
    private boolean moveRefused;
    private volatile int programRulesLeft;

    /** A pipeline, and how it lies on the switch. */
    record Frame(Pipeline pipeline, Layout layout) { }

    /** A frame that is in place, and the whole switch as it was then. */
    record Survey(Frame frame, Snapshot snapshot) { }

    /** The memory outlives the connection, and is updated here. */
    Reconciler(SwitchId id, Channel channel, Profile profile, Directory directory, SessionContext context,
            SwitchMemory memory) {
        this.id = id;
        this.profile = profile;
        this.directory = directory;
        this.context = context;
        this.memory = memory;
        reader = new SwitchReader(channel, profile);
        applier = new Applier(channel, profile, context.timing());
        ids = new ProgramIds(channel, profile);
        programRulesLeft = profile.capabilities().ruleBudget();
    }

    int programRulesLeft() {
        return programRulesLeft;
    }

    Duration untilSettled() {
        return applier.untilSettled();
    }

    /** Whether any stage was seen to do something else since the last call. */
    boolean takeNews() {
        return news.getAndSet(false);
    }

    Map<String, Long> counters() {
        return reader.counters();
    }

    /**
     * Reads the whole switch, shuts the stages that must be shut, and puts bypasses and exemptions in place.
     *
     * @return empty, with nothing changed, if that could let through what a stage that is not known yet must drop
     */
    Optional<Survey> prepare(Pipeline pipeline) {
        Snapshot snapshot = readAll();
        if (!pipeline.undecided().isEmpty() && !snapshot.isOpen()) {
            return Optional.empty();
        }
        if (profile.has(Feature.STAGES) && pipeline.mayLeaveTables() && TableLayout.isOn(snapshot) && !moveRefused) {
            snapshot = leaveTables(pipeline, snapshot);
        }
        if (!usesStages(pipeline, snapshot)) {
            snapshot = run(List.of(TableLayout.evacuate(pipeline, snapshot)), snapshot);
        }
        Frame frame = frame(pipeline, snapshot);
        snapshot = run(frame.layout().prepare(snapshot), snapshot);
        memory.observed().keySet().retainAll(pipeline.ids());
        for (StageDefinition stage : pipeline.stages()) {
            observe(frame, stage, snapshot);
        }
        return Optional.of(new Survey(frame, snapshot));
    }

    /** Lets packets into the pipeline, once the stages have had their turn. */
    void open(Survey survey) {
        applier.run(survey.frame().layout().open(survey.snapshot()));
    }

    /** Puts a stage back as it was declared, or opens or shuts one that nobody has declared or installed. */
    boolean repair(StageDefinition stage, Survey survey) {
        Frame frame = survey.frame();
        Optional<Placement> place = frame.layout().place(stage);
        if (place.isEmpty()) {
            return false;
        }
        Optional<Directory.View> view = directory.inForce(stage.id());
        if (view.isEmpty()) {
            if (!place.get().hasOwnTables()
                    && applier.run(List.of(Step.inOrder(TableLayout.whileVacant(place.get(), survey.snapshot()))))) {
                observe(frame, stage, read(place.get()));
            }
            return false;
        }
        Declaration declaration = view.get().declaration();
        if (declaration.plan(situation(frame, place.get(), survey.snapshot()), ProgramIds.imaginary()).isEmpty()) {
            return false;
        }
        bring(frame, place.get(), declaration, read(place.get()), new HashSet<>());
        return true;
    }

    /**
     * Brings a stage to a spec. After a refusal it brings the stage back, and then throws.
     *
     * @param whole the switch as this pass has read it, if it has
     */
    Changes declare(Frame frame, StageId name, StageSpec spec, Optional<Snapshot> whole) {
        StageDefinition stage = definition(frame.pipeline(), name, spec);
        if (spec.isEmpty() && frame.layout().place(stage).isEmpty()) {
            directory.confirm(name, Directory.View.NOWHERE);
            note(name, unplaced(frame, stage));
            return Changes.NONE;
        }
        Placement place = frame.layout().placeFor(stage, spec);
        if (stage.tenancy().isPresent() && profile.has(Feature.TENANTS) && !place.hasOwnTables() && !spec.isEmpty()) {
            throw new SwitchException(SwitchException.Reason.UNSUPPORTED, "the switch cannot confine a tenant while "
                + "its pipeline lies in plain tables, as it does until every node of the cluster runs this release");
        }
        Set<Integer> loaded = new HashSet<>();
        try {
            return bring(frame, place, Declaration.of(stage, spec, profile),
                whole.filter(snapshot -> !profile.hasRuleBudget()).orElseGet(() -> read(place)), loaded);
        } catch (SwitchException e) {
            if (e.reason() != SwitchException.Reason.DISCONNECTED) {
                rollBack(frame, place, loaded);
            }
            throw e;
        }
    }

    Changes dryRun(Pipeline pipeline, StageId name, StageSpec spec) {
        StageDefinition stage = definition(pipeline, name, spec);
        Declaration declaration = Declaration.of(stage, spec, profile);
        Snapshot snapshot = readAll();
        Frame frame = frame(pipeline, snapshot);
        if (spec.isEmpty() && frame.layout().place(stage).isEmpty()) {
            return Changes.NONE;
        }
        Plan plan = declaration.plan(situation(frame, frame.layout().placeFor(stage, spec), snapshot),
            ProgramIds.imaginary());
        plan.loads.stream().map(Running::instance).forEach(Instance::verify);
        applier.checkRoom(plan);
        return plan.changes();
    }

    /** A stage that is defined no more can still be cleared. */
    private StageDefinition definition(Pipeline pipeline, StageId name, StageSpec spec) {
        return pipeline.stage(name).orElseGet(() -> {
            if (!spec.isEmpty()) {
                throw new SwitchException(SwitchException.Reason.NOT_FOUND,
                    "no stage '" + name + "' is registered for " + id);
            }
            return StageDefinition.of(name.name(), 1, "nobody");
        });
    }

    private Frame frame(Pipeline pipeline, Snapshot snapshot) {
        return new Frame(pipeline,
            usesStages(pipeline, snapshot) ? new StageLayout(pipeline, snapshot) : new TableLayout(pipeline, snapshot));
    }

    private boolean usesStages(Pipeline pipeline, Snapshot snapshot) {
        return profile.has(Feature.STAGES) && !TableLayout.isOn(snapshot)
            && (pipeline.mayLeaveTables() || snapshot.runsStages());
    }

    /** A pipeline that cannot be moved goes on working where it is. */
    private Snapshot leaveTables(Pipeline pipeline, Snapshot snapshot) {
        try {
            Optional<Step> move = new StageLayout(pipeline, snapshot).takeOver(snapshot, profile);
            Snapshot after = run(move.stream().toList(), snapshot);
            move.ifPresent(done -> LOG.info("Moved the pipeline of {} from its OpenFlow tables to stages", id));
            return after;
        } catch (SwitchException e) {
            if (e.reason() == SwitchException.Reason.DISCONNECTED) {
                throw e;
            }
            LOG.warn("The pipeline of {} stays in its OpenFlow tables: {}", id, e.getMessage());
            moveRefused = true;
            return snapshot;
        }
    }

    private Snapshot run(List<Step> steps, Snapshot before) {
        return applier.run(steps) ? readAll() : before;
    }

    private Changes bring(Frame frame, Placement place, Declaration declaration, Snapshot snapshot,
            Set<Integer> loaded) {
        StageId stage = place.id();
        Plan plan = declaration.plan(situation(frame, place, snapshot), ids.freeIn(snapshot));
        plan.loads.forEach(load -> loaded.add(load.id()));
        Directory.View view = Directory.View.of(place, declaration, plan);
        directory.expect(stage, view);
        Map<Long, Written> meanwhile = new HashMap<>(memory.written().getOrDefault(stage, Map.of()));
        meanwhile.putAll(plan.writtenMeanwhile);
        memory.written().put(stage, meanwhile);
        apply(plan);
        memory.written().put(stage, plan.writtenAfter);
        directory.confirm(stage, view);
        note(stage, Observation.after(plan, place, snapshot, context.clock().instant()));
        return plan.changes();
    }

    private void rollBack(Frame frame, Placement place, Set<Integer> loaded) {
        try {
            Optional<Directory.View> earlier = directory.inForce(place.id());
            if (earlier.isPresent()) {
                bring(frame, place, earlier.get().declaration(), read(place), new HashSet<>());
            } else {
                apply(Declaration.abandon(situation(frame, place, read(place)), loaded));
                observe(frame, place.stage(), read(place));
            }
        } catch (SwitchException e) {
            LOG.warn("Could not take back a failed change of {} before the next audit: {}", place.id(), e.getMessage());
            if (e.reason() != SwitchException.Reason.DISCONNECTED) {
                observe(frame, place.stage(), read(place));
            }
        }
    }

    private void observe(Frame frame, StageDefinition stage, Snapshot snapshot) {
        Instant now = context.clock().instant();
        note(stage.id(), frame.layout().place(stage).map(place -> Observation.of(place, snapshot, now))
            .orElseGet(() -> unplaced(frame, stage)));
    }

    /** A stage that is meant to pass everything needs no place. */
    private Observation unplaced(Frame frame, StageDefinition stage) {
        boolean idle = !stage.failsClosed()
            && directory.inForce(stage.id()).filter(view -> view.declaration().spec().isEmpty()).isPresent();
        return Observation.unplaced(stage, idle ? "" : frame.layout().whyUnfit(stage), context.clock().instant());
    }

    private void note(StageId stage, Observation observation) {
        Observation before = memory.observed().put(stage, observation);
        if (before == null || !before.saysTheSameAs(observation)) {
            news.set(true);
        }
    }

    private void apply(Plan plan) {
        applier.apply(plan);
        if (profile.hasRuleBudget() && !plan.isEmpty()) {
            readAll();
        }
    }

    private Snapshot read(Placement place) {
        if (profile.hasRuleBudget()) {
            return readAll();
        }
        Snapshot snapshot = reader.stage(place);
        return new Snapshot(snapshot.own(), foreign, snapshot.programs(), snapshot.prefixes(), snapshot.stages());
    }

    private Snapshot readAll() {
        Snapshot snapshot = reader.all();
        foreign = snapshot.foreign();
        if (profile.hasRuleBudget()) {
            programRulesLeft = Math.max(0, profile.capabilities().ruleBudget() - snapshot.programRules());
        }
        return snapshot;
    }

    private Situation situation(Frame frame, Placement place, Snapshot snapshot) {
        return new Situation(place, profile, frame.pipeline().settings(), snapshot,
            memory.written().getOrDefault(place.id(), Map.of()),
            directory.inForce(place.id()).map(view -> view.declaration().spec()).orElse(StageSpec.EMPTY),
            programRulesLeft, context.clock().instant());
    }
}
