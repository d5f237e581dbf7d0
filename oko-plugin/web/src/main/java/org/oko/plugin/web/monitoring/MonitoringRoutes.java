package org.oko.plugin.web.monitoring;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import javax.servlet.ServletException;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.oko.plugin.api.Metrics;
import org.opendaylight.aaa.web.ServletDetails;
import org.opendaylight.aaa.web.WebContext;
import org.opendaylight.aaa.web.WebContextSecurer;
import org.opendaylight.aaa.web.WebServer;
import org.opendaylight.infrautils.ready.SystemReadyMonitor;
import org.opendaylight.infrautils.ready.SystemState;
import org.opendaylight.yangtools.concepts.Registration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Serves {@code /health/} to anyone and {@code /metrics/} to users. */
@Component(service = { })
public final class MonitoringRoutes {
    private interface Page {
        void write(HttpServletResponse response) throws IOException;
    }

    private static final class PageServlet extends HttpServlet {
        private static final long serialVersionUID = 1L;

        private final transient Page page;

        PageServlet(Page page) {
            this.page = page;
        }

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            page.write(response);
        }
    }

    private final Registration healthRoute;
    private final Registration metricsRoute;

    @Activate
    public MonitoringRoutes(@Reference WebServer server, @Reference WebContextSecurer securer,
            @Reference SystemReadyMonitor monitor, @Reference Metrics metrics, @Reference DiskWatch disk)
            throws ServletException {
        WebContext.Builder secured = route("metrics", response -> {
            response.setContentType("text/plain; version=0.0.4; charset=utf-8");
            response.getOutputStream().write(metrics.text().getBytes(StandardCharsets.UTF_8));
        });
        securer.requireAuthentication(secured, "/*");
        metricsRoute = server.registerWebContext(secured.build());
        healthRoute = server.registerWebContext(
            route("health", response -> health(monitor.getSystemState(), disk).answer(response)).build());
    }

    @Deactivate
    void close() {
        healthRoute.close();
        metricsRoute.close();
    }

    private static Health health(SystemState state, DiskWatch disk) {
        return switch (state) {
            case ACTIVE -> disk.health();
            case BOOTING -> Health.STARTING;
            case FAILURE -> Health.FAILED;
        };
    }

    private static WebContext.Builder route(String name, Page page) {
        return WebContext.builder().name("oko-" + name).contextPath("/" + name).supportsSessions(false)
            .addServlet(ServletDetails.builder().servlet(new PageServlet(page)).addUrlPattern("/*").build());
    }
}
