package org.oko.firewall.odl;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.policy.Shadows;
import org.oko.firewall.core.stage.Deployment;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.Rpcs;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings one switch to the policy that it should have, one change at a time. All its methods belong to one thread. */
final class Enforcer {
    private static final Logger LOG = LoggerFactory.getLogger(Enforcer.class);

    private final OkoSwitch device;
    private final Executor thread;
    private final PriorityFiles saved;
    private final Runnable onChange;
    private Optional<Policy> wanted = Optional.empty();
    /** The fingerprint of the last policy that was tried, "" for none, and null before the first try. */
    private @Nullable String tried;
    private boolean busy;
    private Optional<InForce> inForce = Optional.empty();
    private Optional<String> failure = Optional.empty();
    private List<Shadows.Shadow> shadows = List.of();

    Enforcer(OkoSwitch device, Executor thread, PriorityFiles saved, Runnable onChange) {
        this.device = device;
        this.thread = thread;
        this.saved = saved;
        this.onChange = onChange;
    }

    void want(Optional<Policy> policy) {
        wanted = policy;
        advance();
    }

    /** Tries again after a failure. */
    void retry() {
        if (failure.isPresent() && !busy) {
            tried = null;
            advance();
        }
    }

    Optional<InForce> inForce() {
        return inForce;
    }

    /** The leaves of the operational state that say where the switch stands; empty if it has no firewall. */
    Optional<ObjectNode> state() {
        if (wanted.isEmpty() && inForce.isEmpty()) {
            return Optional.empty();
        }
        ObjectNode state = Json.object().put("id", device.id().toString()).put("status", status());
        wanted.ifPresent(policy -> state.put("policy", policy.name()));
        inForce.map(InForce::deployment).ifPresent(deployment -> {
            Policy policy = deployment.policy();
            state.put("policy", policy.name()).put("fingerprint", policy.fingerprint())
                .put("rules", policy.aces().size()).put("flows", deployment.flows())
                .put("max-connections", deployment.maxConnections());
            state.set("switched-off", Json.of(deployment.profile().switchedOff()));
            state.set("shadowed-rule", Json.of(shadows));
            if (deployment.needsAcknowledgement()) {
                state.put("detail", "This switch sometimes skips the tracker and repeats an earlier verdict. "
                    + "Nothing is denied until the policy sets accept-stale-verdicts.");
            }
        });
        failure.ifPresent(why -> state.put("detail", why));
        return Optional.of(state);
    }

    private String status() {
        if (failure.isPresent()) {
            return "failed";
        }
        if (busy || inForce.isEmpty()) {
            return "installing";
        }
        Deployment deployment = inForce.orElseThrow().deployment();
        return deployment.needsAcknowledgement() ? "needs-acknowledgement"
            : deployment.enforces() ? "enforcing" : "log-only";
    }

    private void advance() {
        Optional<Policy> policy = wanted;
        String fingerprint = policy.map(Policy::fingerprint).orElse("");
        if (!busy && !fingerprint.equals(tried)) {
            busy = true;
            tried = fingerprint;
            CompletableFuture.completedFuture(policy).thenCompose(this::install)
                .whenCompleteAsync(this::finish, thread);
        }
        onChange.run();
    }

    private CompletableFuture<Optional<InForce>> install(Optional<Policy> policy) {
        if (policy.isEmpty()) {
            return device.declare(Stage.FIREWALL, StageSpec.EMPTY).thenApply(changes -> Optional.empty());
        }
        Deployment next = new Deployment(policy.orElseThrow(), device.capabilities(),
            inForce.map(old -> old.deployment().priorities()).orElseGet(() -> saved.read(device.id())));
        return device.declare(Stage.FIREWALL, next.unstamped()).thenCompose(changes -> {
            LOG.info("Policy '{}' is on {}: {} flows added, {} removed, {} programs loaded", next.policy().name(),
                device.id(), changes.rulesAdded().size(), changes.rulesRemoved(), changes.programsLoaded().size());
            return device.declare(Stage.FIREWALL, next.stamped());
        }).thenApply(changes -> Optional.of(InForce.of(device, next)));
    }

    private void finish(Optional<InForce> installed, @Nullable Throwable error) {
        if (error != null) {
            Throwable cause = Rpcs.unwrap(error);
            failure = Optional.of("The switch did not take the change, and keeps the rules that it had: "
                + cause.getMessage());
            LOG.warn("The firewall of {} was not changed", device.id(), cause);
            release();
            return;
        }
        failure = Optional.empty();
        inForce = installed;
        saved.write(device.id(), installed.map(now -> now.deployment().priorities()).orElse(Map.of()));
        shadows = installed.map(now -> Shadows.in(now.policy())).orElse(List.of());
        // The next change waits for the sweep, which would otherwise kill what that change allows.
        installed.map(InForce::sweep).orElse(CompletableFuture.completedFuture(null))
            .whenCompleteAsync((swept, sweepError) -> {
                if (sweepError != null) {
                    LOG.warn("The cut connections of {} stay listed until they expire", device.id(), sweepError);
                }
                release();
            }, thread);
    }

    private void release() {
        busy = false;
        advance();
    }
}
