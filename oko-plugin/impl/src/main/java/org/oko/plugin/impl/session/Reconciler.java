package org.oko.plugin.impl.session;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.Changes;
import org.oko.plugin.api.PipelineSettings;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.impl.reconcile.Change;
import org.oko.plugin.impl.reconcile.Declaration;
import org.oko.plugin.impl.reconcile.FramePlanner;
import org.oko.plugin.impl.reconcile.Instance;
import org.oko.plugin.impl.reconcile.Plan;
import org.oko.plugin.impl.reconcile.Profile;
import org.oko.plugin.impl.reconcile.Running;
import org.oko.plugin.impl.reconcile.Situation;
import org.oko.plugin.impl.reconcile.Snapshot;
import org.oko.plugin.impl.reconcile.Tables;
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

    private final Profile profile;
    private final Directory directory;
    private final Surroundings surroundings;
    private final Map<Stage, Map<Long, Written>> written;
    private final SwitchReader reader;
    private final Applier applier;
    private final ProgramIds ids;
    private Tables tables = new Tables(0);
    private List<FlowEntry> foreign = List.of();
    private volatile int programRulesLeft;

    /** What was written outlives the connection, and is updated here. */
    Reconciler(Channel channel, Profile profile, Directory directory, Surroundings surroundings,
            Map<Stage, Map<Long, Written>> written) {
        this.profile = profile;
        this.directory = directory;
        this.surroundings = surroundings;
        this.written = written;
        reader = new SwitchReader(channel, profile);
        applier = new Applier(channel, profile, surroundings.timing());
        ids = new ProgramIds(channel, profile);
        programRulesLeft = profile.capabilities().ruleBudget();
    }

    int programRulesLeft() {
        return programRulesLeft;
    }

    Duration untilSettled() {
        return applier.untilSettled();
    }

    /** Reads the whole switch, and puts forwarding, bypasses and exemptions in place. */
    Snapshot frame(PipelineSettings settings) {
        tables = new Tables(settings.firstTable());
        Snapshot snapshot = readAll();
        List<Change> evacuation = FramePlanner.evacuate(tables, snapshot);
        if (!evacuation.isEmpty()) {
            applier.change(evacuation);
            snapshot = readAll();
        }
        applier.change(FramePlanner.plan(settings, snapshot));
        return snapshot;
    }

    /** Puts a stage back as it was declared, or lets packets pass one that nobody has declared or installed. */
    boolean repair(Stage stage, Snapshot snapshot) {
        Optional<Directory.View> view = directory.inForce(stage);
        if (view.isEmpty()) {
            applier.change(FramePlanner.keepOpen(stage, tables, snapshot));
            return false;
        }
        Declaration declaration = view.get().declaration();
        if (declaration.plan(situation(stage, snapshot), ProgramIds.imaginary()).isEmpty()) {
            return false;
        }
        bring(stage, declaration, new HashSet<>());
        return true;
    }

    /** Brings a stage to a spec. After a refusal it brings the stage back, and then throws. */
    Changes declare(Stage stage, StageSpec spec) {
        Set<Integer> loaded = new HashSet<>();
        try {
            return bring(stage, Declaration.of(stage, spec, profile), loaded);
        } catch (SwitchException e) {
            if (e.reason() != SwitchException.Reason.DISCONNECTED) {
                rollBack(stage, loaded);
            }
            throw e;
        }
    }

    Changes dryRun(Stage stage, StageSpec spec) {
        Declaration declaration = Declaration.of(stage, spec, profile);
        Plan plan = declaration.plan(situation(stage, readAll()), ProgramIds.imaginary());
        plan.loads.stream().map(Running::instance).forEach(Instance::verify);
        return plan.changes();
    }

    private Changes bring(Stage stage, Declaration declaration, Set<Integer> loaded) {
        Snapshot snapshot = read(stage);
        Plan plan = declaration.plan(situation(stage, snapshot), ids.freeIn(snapshot));
        plan.loads.forEach(load -> loaded.add(load.id()));
        Directory.View view = Directory.View.of(stage, declaration, plan);
        directory.expect(stage, view);
        Map<Long, Written> meanwhile = new HashMap<>(written.getOrDefault(stage, Map.of()));
        meanwhile.putAll(plan.writtenMeanwhile);
        written.put(stage, meanwhile);
        apply(plan);
        written.put(stage, plan.writtenAfter);
        directory.confirm(stage, view);
        return plan.changes();
    }

    private void rollBack(Stage stage, Set<Integer> loaded) {
        try {
            Optional<Directory.View> earlier = directory.inForce(stage);
            if (earlier.isPresent()) {
                bring(stage, earlier.get().declaration(), new HashSet<>());
            } else {
                apply(Declaration.abandon(situation(stage, read(stage)), loaded));
            }
        } catch (SwitchException e) {
            LOG.warn("Could not take back a failed change of {} before the next audit: {}", stage, e.getMessage());
        }
    }

    private void apply(Plan plan) {
        applier.apply(plan);
        if (profile.hasRuleBudget() && !plan.isEmpty()) {
            readAll();
        }
    }

    private Snapshot read(Stage stage) {
        if (profile.hasRuleBudget()) {
            return readAll();
        }
        Snapshot snapshot = reader.stage(stage);
        return new Snapshot(snapshot.own(), foreign, snapshot.programs());
    }

    private Snapshot readAll() {
        Snapshot snapshot = reader.all();
        foreign = snapshot.foreign();
        if (profile.hasRuleBudget()) {
            programRulesLeft = Math.max(0, profile.capabilities().ruleBudget() - snapshot.programRules());
        }
        return snapshot;
    }

    private Situation situation(Stage stage, Snapshot snapshot) {
        return new Situation(stage, profile, tables, snapshot, written.getOrDefault(stage, Map.of()), programRulesLeft,
            surroundings.clock().instant());
    }
}
