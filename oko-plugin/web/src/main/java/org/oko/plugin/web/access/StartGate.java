package org.oko.plugin.web.access;

import java.io.IOException;
import java.util.Map;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jdt.annotation.Nullable;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.handler.AbstractHandler;
import org.oko.plugin.odl.restconf.Refusal;
import org.oko.plugin.web.monitoring.Health;
import org.opendaylight.infrautils.ready.SystemReadyMonitor;
import org.opendaylight.infrautils.ready.SystemState;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.ConfigurationPolicy;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.util.tracker.BundleTracker;

/**
 * Answers every request with 503 while the controller starts or stops. Jetty listens long before RESTCONF and our users
 * are there, and would say 404 and 401 to requests that are right. Pax Web restarts Jetty for each new handler, so this
 * bundle starts before it, and the gate waits for no service. It is offered once Pax Web's Jetty bundle is active:
 * Pax Web fails on a handler that comes earlier.
 */
@Component(service = {}, immediate = true, configurationPid = "org.oko.security",
    configurationPolicy = ConfigurationPolicy.REQUIRE)
public final class StartGate extends AbstractHandler {
    private static final String JETTY = "org.ops4j.pax.web.pax-web-jetty";

    private final Bundle framework;
    private final BundleTracker<ServiceRegistration<Handler>> jetty;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL)
    volatile @Nullable AccessControl users;
    @Reference(cardinality = ReferenceCardinality.OPTIONAL)
    volatile @Nullable SystemReadyMonitor monitor;

    @Activate
    public StartGate(BundleContext context) {
        framework = context.getBundle(Constants.SYSTEM_BUNDLE_ID);
        jetty = new BundleTracker<>(context, Bundle.ACTIVE, null) {
            @Override
            public @Nullable ServiceRegistration<Handler> addingBundle(Bundle bundle, @Nullable BundleEvent event) {
                return JETTY.equals(bundle.getSymbolicName()) ? context.registerService(Handler.class, StartGate.this,
                    FrameworkUtil.asDictionary(Map.of(Constants.SERVICE_RANKING, 1))) : null;
            }

            @Override
            public void removedBundle(Bundle bundle, @Nullable BundleEvent event, ServiceRegistration<Handler> gate) {
                gate.unregister();
            }
        };
    }

    @Activate
    void open() {
        jetty.open();
    }

    @Deactivate
    void close() {
        jetty.close();
    }

    @Override
    public void handle(String target, Request base, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        SystemReadyMonitor boot = monitor;
        SystemState state = boot == null ? SystemState.BOOTING : boot.getSystemState();
        boolean stopping = framework.getState() == Bundle.STOPPING;
        if (!stopping && users != null && state != SystemState.BOOTING) {
            return;
        }
        Health health = stopping ? Health.STOPPING : state == SystemState.FAILURE ? Health.FAILED : Health.STARTING;
        base.setHandled(true);
        if (target.matches("/health(/.*)?")) {
            health.answer(response);
        } else {
            response.setHeader("Retry-After", Health.RETRY_SECONDS);
            Refusal.refuse(response, HttpServletResponse.SC_SERVICE_UNAVAILABLE, "resource-denied",
                "The controller is not ready: " + health.status());
        }
    }
}
