package org.oko.firewall.odl;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Futures;
import org.oko.app.Leaves;
import org.oko.app.history.Notes;
import org.oko.app.stage.Progress;
import org.oko.app.stage.StageKeeper;
import org.oko.firewall.core.history.DenialLog.Denial;
import org.oko.firewall.core.policy.Assignments;
import org.oko.firewall.core.policy.Evaluator;
import org.oko.firewall.core.policy.Flow;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.policy.Shadows;
import org.oko.firewall.core.policy.Warning;
import org.oko.firewall.core.stage.Deployment;
import org.oko.firewall.core.stage.Profile;
import org.oko.firewall.core.state.ZoneMaps;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.host.HostedStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings one switch to the policy that it should have, or to none. */
final class PolicyKeeper extends StageKeeper<Optional<Policy>> {
    private static final Logger LOG = LoggerFactory.getLogger(PolicyKeeper.class);

    private final HostedStage stage;
    private final Supplier<Optional<Assignments>> config;
    private final SharedSets sets;
    /** Each rule's priority, kept so that a restart sends nothing. Without it the rules get fresh ones. */
    private final Notes<Map<String, Integer>> saved;
    private final Monitor monitor;
    private final Sharing sharing;
    private Optional<InForce> firewall = Optional.empty();
    /** Whether the switch's maps are known to hold the sets of {@link #firewall}, or none if that is empty. */
    private boolean mapsKnown;

    /** A policy that the switch has confirmed. There are no zones where the switch cannot show its connections. */
    record InForce(HostedStage stage, Deployment deployment, Evaluator evaluator, List<ZoneMaps> zones, Leaves facts) {
        Policy policy() {
            return deployment.policy();
        }

        /** The rule that the switch names. If it names none of these rules, only one that surely decides is given. */
        Optional<String> rule(int id, Flow flow, String zone, boolean accepts) {
            return deployment.ruleIds().name(id).or(() -> evaluator.certain(flow, zone)
                .filter(decision -> decision.accepts() == accepts).map(Evaluator.Decision::rule));
        }
    }

    PolicyKeeper(HostedStage stage, Supplier<Optional<Assignments>> config, SharedSets sets, Sharing sharing,
            Notes<Map<String, Integer>> saved, Function<List<Denial>, CompletableFuture<Void>> log) {
        super(stage);
        this.stage = stage;
        this.config = config;
        this.sets = sets;
        this.sharing = sharing;
        this.saved = saved;
        monitor = new Monitor(this::onThread, log);
    }

    Optional<InForce> firewall() {
        return firewall;
    }

    @Override
    protected Optional<Optional<Policy>> goal() {
        return awaited().isPresent() ? Optional.empty()
            : config.get().map(assignments -> assignments.of(id()).map(sets::fill));
    }

    private Optional<Policy> wanted() {
        return config.get().flatMap(assignments -> assignments.of(id()));
    }

    private Optional<String> awaited() {
        return wanted().flatMap(sets::awaited);
    }

    @Override
    protected CompletableFuture<?> install(Optional<Policy> policy) {
        if (policy.isEmpty()) {
            return stage.declare(StageSpec.EMPTY).thenRunAsync(() -> adopt(null, true), this::onThread);
        }
        Deployment next = new Deployment(policy.orElseThrow(), stage.capabilities(),
            firewall.map(old -> old.deployment.priorities()).or(() -> saved.read(noteName())).orElse(Map.of()));
        return steps(next).thenCompose(steps -> stage.declare(steps.getFirst()).thenCompose(changes -> {
            LOG.info("Policy '{}' is on {}: {} flows added, {} removed, {} programs loaded", next.policy().name(),
                id(), changes.rulesAdded().size(), changes.rulesRemoved(), changes.programsLoaded().size());
            // The new rules are in force, whatever becomes of the rest.
            return Futures.inTurn(steps.subList(1, steps.size()), stage::declare)
                .whenCompleteAsync((done, failure) -> adopt(next, failure == null), this::onThread);
        })).thenComposeAsync(stamped -> sweep(firewall.orElseThrow()), this::onThread);
    }

    private CompletableFuture<List<StageSpec>> steps(Deployment next) {
        if (mapsKnown || !next.hasMaps()) {
            return CompletableFuture.completedFuture(
                firewall.map(old -> next.stepsFrom(old.deployment)).orElseGet(next::steps));
        }
        // A switch that needs no entry written has this very stamp, and so these very sets.
        return stage.plugin().plan(next.stamped()).thenApply(changes ->
            changes.entriesWritten() > 0 && next.findsMaps(changes.programsLoaded(), changes.programsUnloaded())
                ? next.stepsFromUnknown() : next.steps());
    }

    private void adopt(@Nullable Deployment deployment, boolean finished) {
        mapsKnown = finished;
        saved.write(noteName(), deployment == null ? null : deployment.priorities());
        firewall = Optional.ofNullable(deployment).map(now -> new InForce(stage, now, new Evaluator(now.policy()),
            now.profile() != Profile.FULL ? List.of()
                : now.policy().zones().stream().map(zone -> new ZoneMaps(zone.name(), stage::map)).toList(),
            Leaves.of("fingerprint", now.policy().fingerprint()).with("rules", now.policy().aces().size())
                .with("flows", now.flows()).with("max-connections", now.maxConnections())
                .with("switched-off", now.switchedOff()).with("shadowed-rule", Shadows.in(now.policy()))
                .with("shared-set", sharedSets(now.policy()))
                .with("warning", now.policy().warnings().stream().map(Warning::text).toList())));
        monitor.retain(firewall.map(InForce::zones).orElse(List.of()));
        sharing.follow(id(), firewall.orElse(null));
    }

    @Override
    protected void detached() {
        sharing.follow(id(), null);
    }

    /** Where rules both accept and drop by a set, its first use is counted. */
    private static List<Leaves> sharedSets(Policy policy) {
        Map<String, Leaves> rows = new TreeMap<>();
        policy.sharedSets().forEach(set ->
            rows.putIfAbsent(set.name(), Leaves.of("name", set.name()).with("prefixes", policy.set(set).size())));
        return List.copyOf(rows.values());
    }

    /** Removes the connections that the rules now deny. The next change must wait, or it would lose what it allows. */
    private CompletableFuture<Void> sweep(InForce now) {
        return Futures.inTurn(now.deployment.enforces() ? now.zones : List.of(),
            zone -> zone.kill(connection -> !now.evaluator.atBest(connection.flow(), zone.zone()).accepts()))
            .exceptionally(failure -> {
                LOG.warn("The cut connections of {} stay listed until they expire", id(), failure);
                return null;
            });
    }

    @Override
    protected void tick() {
        firewall.ifPresent(monitor::poll);
    }

    /** A switch that has no firewall, and is to have none, has no row. */
    static List<Leaves> states(List<PolicyKeeper> keepers) {
        return keepers.stream().flatMap(keeper -> keeper.state().stream()).toList();
    }

    private Optional<Leaves> state() {
        return firewall.map(InForce::policy).or(this::wanted).map(policy ->
            Leaves.of("id", id()).with("policy", policy.name()).with("status", status())
                .with("detail", detail().orElseGet(this::remark)).and(monitor.counts())
                .with("shared-zone", sharing.state(id()))
                .and(firewall.map(InForce::facts).orElseGet(Leaves::new)));
    }

    private String status() {
        if (isBypassed()) {
            return "bypassed";
        }
        if (progress() != Progress.ACTIVE || firewall.isEmpty() || awaited().isPresent()) {
            return progress() == Progress.FAILED ? "failed" : "installing";
        }
        Deployment now = firewall.orElseThrow().deployment;
        return now.needsAcknowledgement() ? "needs-acknowledgement" : now.enforces() ? "enforcing" : "log-only";
    }

    private String remark() {
        Optional<String> awaited = awaited();
        if (awaited.isPresent()) {
            return awaited.get() + stage.standing().map(now -> "; " + now.effect()).orElse("");
        }
        if (firewall.isEmpty()) {
            return stage.standing().map(now -> "Until it confirms the policy, " + now.effect()).orElse("");
        }
        return !firewall.orElseThrow().deployment.needsAcknowledgement() ? "" : "This switch sometimes skips the "
            + "tracker and repeats an earlier verdict. Nothing is denied until the policy sets accept-stale-verdicts.";
    }

    private String noteName() {
        return Long.toUnsignedString(stage.device().id().datapathId());
    }
}
