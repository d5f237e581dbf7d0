package org.oko.plugin.impl.session;

import org.oko.plugin.api.Metrics;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.impl.cluster.Quorum;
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

/** Runs the {@link Fleet} on openflowplugin's switches, and publishes it as the {@link OkoService}. */
@Component(service = {})
public final class FleetComponent {
    private static final String DIAGNOSTIC_NAME = "OKO";

    private final Fleet fleet;
    private final Registration watch;
    private final ServiceRegistration<OkoService> service;
    private final org.opendaylight.infrautils.diagstatus.ServiceRegistration diagnostics;

    @Activate
    public FleetComponent(@Reference Southbound southbound, @Reference Metrics metrics, @Reference Quorum quorum,
            @Reference DiagStatusService diagStatus, BundleContext context) {
        fleet = new Fleet(southbound.port(), metrics, quorum, Timing.DEFAULT);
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
        service.unregister();
        fleet.close();
    }
}
