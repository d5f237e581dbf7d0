package org.oko.antiddos.odl;

import java.util.LinkedHashSet;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.model.Names;
import org.oko.antiddos.core.model.Status;
import org.oko.plugin.api.Datastore;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.AntiDdosState;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.AntiDdosStateBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.anti.ddos.state.AttackBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.anti.ddos.state.MitigationBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.anti.ddos.state.Service;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.anti.ddos.state.ServiceBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.anti.ddos.state.Switch;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.anti.ddos.state.SwitchBuilder;
import org.opendaylight.yangtools.binding.DataObjectIdentifier;
import org.opendaylight.yangtools.binding.util.BindingMap;
import org.opendaylight.yangtools.yang.common.Uint64;

/** Keeps {@code anti-ddos-state} as the cluster's status says. */
final class StateWriter {
    private static final DataObjectIdentifier<AntiDdosState> PATH =
        DataObjectIdentifier.builder(AntiDdosState.class).build();

    private final Datastore datastore;
    private @Nullable Status written;

    StateWriter(Datastore datastore) {
        this.datastore = datastore;
    }

    /** One member writes for all, and starts afresh each time that it gets the lead. */
    void write(Status status, boolean leading) {
        if (leading && !status.equals(written)) {
            datastore.putState(PATH, new AntiDdosStateBuilder()
                .setService(status.services().stream().map(StateWriter::service).collect(BindingMap.toOrderedMap()))
                .setSwitch(status.switches().stream().map(StateWriter::device).collect(BindingMap.toOrderedMap()))
                .setMitigation(status.mitigations().stream()
                    .map(report -> new MitigationBuilder(Fields.of(report)).build()).collect(BindingMap.toOrderedMap()))
                .setAttack(status.attacks().stream().map(attack -> new AttackBuilder(Fields.of(attack)).build())
                    .collect(BindingMap.toOrderedMap()))
                .build());
        }
        written = leading ? status : null;
    }

    private static Service service(Status.OfService service) {
        return new ServiceBuilder().setName(service.name())
            .setCondition(Service.Condition.ofName(Names.of(service.condition())))
            .setSynRate(Uint64.valueOf(service.synRate())).setNormalRate(Uint64.valueOf(service.normalRate()))
            .setThreshold(Uint64.valueOf(service.threshold()))
            .setSynLimitDropped(Uint64.valueOf(service.synLimitDropped())).build();
    }

    private static Switch device(Status.OfSwitch device) {
        return new SwitchBuilder().setId(device.id()).setStatus(Switch.Status.ofName(Names.of(device.progress())))
            .setError(device.error()).setMethod(Names.of(device.method()))
            .setSwitchedOff(new LinkedHashSet<>(device.switchedOff())).build();
    }
}
