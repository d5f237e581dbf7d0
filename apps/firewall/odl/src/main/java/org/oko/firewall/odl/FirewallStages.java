package org.oko.firewall.odl;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.oko.firewall.core.policy.Policy;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageDefinition;
import org.oko.plugin.api.StageSource;
import org.oko.plugin.api.SwitchId;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.policy.rev261225.Policy.Mode;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.Firewall;
import org.opendaylight.yangtools.binding.DataObjectIdentifier;

/** Tells the plugin where the firewall fails closed: on each switch whose policy enforces. It needs no running app. */
public final class FirewallStages implements StageSource<Firewall> {
    /** By switch, whether its policy enforces, as last seen. Until then, every switch is taken to have such a one. */
    private Map<String, Boolean> enforcing = Map.of(Policy.EVERY_SWITCH, true);

    @Override
    public DataObjectIdentifier<Firewall> configPath() {
        return DataObjectIdentifier.builder(Firewall.class).build();
    }

    @Override
    public Function<SwitchId, List<StageDefinition>> stages(Optional<Firewall> config) {
        // While a large change settles, whole policies or their switches may stand in the bulk store for a moment.
        boolean hidden = config.filter(present -> !present.nonnullInBulk().isEmpty() || present.nonnullPolicy().values()
            .stream().flatMap(policy -> policy.nonnullInBulk().values().stream())
            .anyMatch(spill -> "switch".equals(spill.getNode()))).isPresent();
        Map<String, Boolean> enforces = new HashMap<>(hidden ? enforcing : Map.of());
        for (var policy : config.map(present -> present.nonnullPolicy().values()).orElse(List.of())) {
            for (String named : Objects.requireNonNullElse(policy.getSwitch(), Set.<String>of())) {
                // As lenient as can be: a name may have been stored while the app was not there to refuse it.
                String id = named.strip().replaceFirst("(?i)^(openflow:)?[+]?0*(?=[0-9])", "openflow:");
                enforces.merge(id, policy.getMode() != Mode.LogOnly, Boolean::logicalOr);
            }
        }
        enforcing = enforces;
        boolean elsewhere = enforces.getOrDefault(Policy.EVERY_SWITCH, false);
        StageDefinition open = Stage.FIREWALL.definition();
        return id -> List.of(enforces.getOrDefault(id.toString(), elsewhere) ? open.failingClosed() : open);
    }
}
