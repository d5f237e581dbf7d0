package org.oko.plugin.web.access;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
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
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;
import org.osgi.util.tracker.BundleTracker;
import org.osgi.util.tracker.ServiceTracker;

/**
 * Answers every request with 503 while the controller starts or stops. Jetty listens long before RESTCONF and our users
 * are there, and would say 404 and 401 to requests that are right. Pax Web restarts Jetty for each new handler, so this
 * bundle starts before it, and the gate waits for nothing that comes on another thread, as a component and its
 * configuration do. It is offered once Pax Web's Jetty bundle is active: Pax Web fails on a handler that comes earlier.
 */
public final class StartGate extends AbstractHandler implements BundleActivator {
    private static final String JETTY = "org.ops4j.pax.web.pax-web-jetty";
    /** It reloads by script, because a Refresh header does nothing to an address with a fragment. */
    private static final String WAITING_PAGE = """
        <!doctype html>
        <html lang="en">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <meta name="color-scheme" content="light dark">
        <title>Oko</title>
        <link rel="icon" href="data:,">
        <main style="max-width: 40em; margin: 4em auto; padding: 1em; font-family: system-ui, sans-serif">
        <h1>The controller STATE</h1>
        <p>Switches keep their last rules meanwhile. This page loads the dashboard when the controller is ready.</p>
        </main>
        <script>setTimeout(() => location.reload(), 2000)</script>
        """;

    private final List<Runnable> closers = new ArrayList<>();
    private volatile Supplier<Optional<Health>> obstacle = Optional::empty;

    @Override
    public void start(BundleContext context) {
        Path security = Path.of(System.getProperty("karaf.etc", "etc"), "org.oko.security.cfg");
        if (!Files.exists(security)) {
            return;
        }
        Bundle framework = context.getBundle(Constants.SYSTEM_BUNDLE_ID);
        var users = new ServiceTracker<AccessControl, AccessControl>(context, AccessControl.class, null);
        var monitor = new ServiceTracker<SystemReadyMonitor, SystemReadyMonitor>(context, SystemReadyMonitor.class,
            null);
        obstacle = () -> obstacle(framework, monitor.getService(), !users.isEmpty() || !Files.exists(security));
        var jetty = new BundleTracker<ServiceRegistration<Handler>>(context, Bundle.ACTIVE, null) {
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
        closers.addAll(List.of(jetty::close, users::close, monitor::close));
        users.open();
        monitor.open();
        jetty.open();
    }

    @Override
    public void stop(BundleContext context) {
        closers.forEach(Runnable::run);
    }

    private static Optional<Health> obstacle(Bundle framework, @Nullable SystemReadyMonitor boot, boolean hasUsers) {
        SystemState state = boot == null ? SystemState.BOOTING : boot.getSystemState();
        if (framework.getState() == Bundle.STOPPING) {
            return Optional.of(Health.STOPPING);
        }
        return hasUsers && state != SystemState.BOOTING ? Optional.empty()
            : Optional.of(state == SystemState.FAILURE ? Health.FAILED : Health.STARTING);
    }

    @Override
    public void handle(String target, Request base, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        Health health = obstacle.get().orElse(null);
        if (health == null) {
            return;
        }
        base.setHandled(true);
        if (target.matches("/health(/.*)?")) {
            health.answer(response);
        } else if (target.matches("/oko(/|/index\\.html)?")) {
            showWaitingPage(health, response);
        } else {
            response.setHeader("Retry-After", Health.RETRY_SECONDS);
            Refusal.refuse(response, HttpServletResponse.SC_SERVICE_UNAVAILABLE, "resource-denied",
                "The controller is not ready: " + health.status());
        }
    }

    /** The dashboard's bundle may not be there yet, and a browser would show RESTCONF's error as bare JSON. */
    private static void showWaitingPage(Health health, HttpServletResponse response) throws IOException {
        String state = health.equals(Health.STARTING) ? "is restarting"
            : health.equals(Health.STOPPING) ? "is stopping or restarting" : "has failed to start";
        response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
        response.setHeader("Retry-After", Health.RETRY_SECONDS);
        response.setHeader("Cache-Control", "no-store");
        response.setContentType("text/html; charset=utf-8");
        response.getOutputStream().write(WAITING_PAGE.replace("STATE", state).getBytes(StandardCharsets.UTF_8));
    }
}
