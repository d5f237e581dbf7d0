package org.oko.tenants;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.StageDefinition;
import org.oko.plugin.api.StageSource;
import org.oko.plugin.api.SwitchId;
import org.oko.tenants.model.Quota;
import org.oko.tenants.model.Tenant;
import org.opendaylight.yang.gen.v1.urn.oko.tenants.rev261231.Percent;
import org.opendaylight.yang.gen.v1.urn.oko.tenants.rev261231.Port;
import org.opendaylight.yang.gen.v1.urn.oko.tenants.rev261231.Tenants;
import org.opendaylight.yangtools.binding.DataObjectIdentifier;

/** Tells the plugin each switch's tenants. It needs no running app, so a tenant's rules fail closed without one. */
public final class TenantStages implements StageSource<Tenants> {
    @Override
    public DataObjectIdentifier<Tenants> configPath() {
        return DataObjectIdentifier.builder(Tenants.class).build();
    }

    @Override
    public Function<SwitchId, List<StageDefinition>> stages(Optional<Tenants> config) {
        return config.map(TenantStages::stages).orElse(id -> List.of());
    }

    private static Function<SwitchId, List<StageDefinition>> stages(Tenants config) {
        List<Tenant> tenants = config.nonnullTenant().values().stream().map(stored -> {
            var quota = stored.nonnullQuota();
            Quota usual = Quota.DEFAULT;
            return new Tenant(stored.getName().getValue(),
                list(stored.getPrefix(), text -> IpPrefix.parse(text.strip())),
                list(stored.getVlan(), Number::intValue), list(stored.getPort(), Port::getValue),
                list(stored.getSwitch(), id -> id.getValue()), true, new Quota(0, 0, 0, 0, 0,
                    Objects.<Number>requireNonNullElse(quota.getSentBytesPerSecond(), usual.sentBytesPerSecond())
                        .longValue(),
                    percent(quota.getGuaranteedCpu(), usual.guaranteedCpu()),
                    percent(quota.getGreatestCpu(), usual.greatestCpu())));
        }).toList();
        Set<String> withRules = config.nonnullHolding().values().stream()
            .filter(holding -> holding.nonnullRules().getContent() != null)
            .map(holding -> holding.getTenant().getValue()).collect(Collectors.toSet());
        List<String> uplinks = list(config.getUplink(), Port::getValue);
        boolean fairCpu = !Boolean.FALSE.equals(config.getFairCpu());
        Map<SwitchId, List<StageDefinition>> known = new ConcurrentHashMap<>();
        return device -> known.computeIfAbsent(device, id -> tenants.stream().filter(one -> one.isOn(id.toString()))
            .map(one -> one.stageOn(id.toString(), uplinks, fairCpu, withRules.contains(one.name()))).toList());
    }

    private static double percent(@Nullable Percent given, double absent) {
        return given == null ? absent : given.getValue().doubleValue();
    }

    private static <S, T> List<T> list(@Nullable Set<S> stored, Function<S, T> read) {
        return stored == null ? List.of() : stored.stream().map(read).toList();
    }
}
