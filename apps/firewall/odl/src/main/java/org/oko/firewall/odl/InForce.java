package org.oko.firewall.odl;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.oko.firewall.core.policy.Evaluator;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.stage.Deployment;
import org.oko.firewall.core.stage.Profile;
import org.oko.firewall.core.state.ZoneMaps;
import org.oko.pipeline.Stage;
import org.oko.plugin.api.OkoSwitch;

/**
 * A policy that a switch has confirmed.
 *
 * @param zones empty where the switch cannot show its connections
 */
record InForce(OkoSwitch device, Deployment deployment, Evaluator evaluator, List<ZoneMaps> zones) {
    static InForce of(OkoSwitch device, Deployment deployment) {
        Policy policy = deployment.policy();
        return new InForce(device, deployment, new Evaluator(policy), deployment.profile() != Profile.FULL ? List.of()
            : policy.zones().stream().map(zone -> new ZoneMaps(zone.name(),
                (instance, map) -> device.map(Stage.FIREWALL, instance, map))).toList());
    }

    /** Does something for each of the items, one after the other. */
    static <T> CompletableFuture<Void> inTurn(List<T> items, Function<T, CompletableFuture<?>> work) {
        CompletableFuture<Void> chain = CompletableFuture.completedFuture(null);
        for (T item : items) {
            chain = chain.thenCompose(done -> work.apply(item)).thenRun(() -> { });
        }
        return chain;
    }

    String id() {
        return device.id().toString();
    }

    Policy policy() {
        return deployment.policy();
    }

    /** Removes the connections that the policy does not allow. The rules already deny their packets. */
    CompletableFuture<Void> sweep() {
        return inTurn(deployment.enforces() ? zones : List.of(),
            zone -> zone.kill(connection -> !evaluator.atBest(connection.flow(), zone.zone()).accepts()));
    }
}
