package org.oko.plugin.impl.session;

import org.oko.plugin.api.Datastore;
import org.oko.plugin.api.Members;
import org.oko.plugin.api.Metrics;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.api.Stages;
import org.oko.plugin.impl.cluster.ClusterMembers;
import org.oko.plugin.impl.cluster.Peers;
import org.oko.plugin.openflow.Southbound;
import org.opendaylight.infrautils.diagstatus.DiagStatusService;
import org.opendaylight.infrautils.diagstatus.ServiceDescriptor;
import org.opendaylight.infrautils.diagstatus.ServiceState;
import org.opendaylight.yangtools.concepts.Registration;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Runs the {@link Fleet} on openflowplugin's switches, and publishes its services. */
@Component(service = {})
public final class FleetComponent {
    private static final String DIAGNOSTIC_NAME = "OKO";

    private final Fleet fleet;
    private final StageSources sources;
    private final Registration watch;
    private final ServiceRegistration<OkoService> service;
    private final ServiceRegistration<Stages> stages;
    private final StageRollout rollout;
    private final org.opendaylight.infrautils.diagstatus.ServiceRegistration diagnostics;
    private final ClusterMembers members;
    private final ServiceRegistration<Members> questions;

    @Activate
    public FleetComponent(@Reference Southbound southbound, @Reference Metrics metrics, @Reference Peers peers,
            @Reference Datastore datastore, @Reference DiagStatusService diagStatus, BundleContext context) {
        fleet = new Fleet(southbound.port(), metrics, peers, Timing.DEFAULT);
        members = new ClusterMembers(peers, fleet);
        sources = new StageSources(context, datastore, fleet.catalog());
        rollout = new StageRollout(peers, members, fleet.catalog());
        questions = context.registerService(Members.class, members, null);
        stages = context.registerService(Stages.class, fleet, null);
        service = context.registerService(OkoService.class, fleet, null);
        watch = southbound.watch(fleet);
        diagnostics = diagStatus.register(DIAGNOSTIC_NAME);
        diagnostics.report(new ServiceDescriptor(DIAGNOSTIC_NAME, ServiceState.OPERATIONAL,
            "Oko switches connect to port " + southbound.port()));
    }

    @Deactivate
    void close() {
        diagnostics.close();
        watch.close();
        // First, so that no switch follows the stages that the apps give up as their services go.
        fleet.close();
        service.unregister();
        stages.unregister();
        questions.unregister();
        rollout.close();
        sources.close();
        members.close();
    }
}
