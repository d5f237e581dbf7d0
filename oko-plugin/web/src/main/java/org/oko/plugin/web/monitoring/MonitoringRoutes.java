package org.oko.plugin.web.monitoring;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.function.Supplier;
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
    private record Page(int status, String type, String body) { }

    private static final class PageServlet extends HttpServlet {
        private static final long serialVersionUID = 1L;

        private final transient Supplier<Page> source;

        PageServlet(Supplier<Page> source) {
            this.source = source;
        }

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            Page page = source.get();
            response.setStatus(page.status());
            response.setContentType(page.type());
            response.getOutputStream().write(page.body().getBytes(StandardCharsets.UTF_8));
        }
    }

    private final Registration healthRoute;
    private final Registration metricsRoute;

    @Activate
    public MonitoringRoutes(@Reference WebServer server, @Reference WebContextSecurer securer,
            @Reference SystemReadyMonitor monitor, @Reference Metrics metrics) throws ServletException {
        WebContext.Builder secured =
            route("metrics", () -> new Page(200, "text/plain; version=0.0.4; charset=utf-8", metrics.text()));
        securer.requireAuthentication(secured, "/*");
        metricsRoute = server.registerWebContext(secured.build());
        healthRoute = server.registerWebContext(route("health", () -> health(monitor.getSystemState())).build());
    }

    @Deactivate
    void close() {
        healthRoute.close();
        metricsRoute.close();
    }

    private static Page health(SystemState state) {
        String status = switch (state) {
            case ACTIVE -> "ready";
            case BOOTING -> "starting";
            case FAILURE -> "failed";
        };
        return new Page(state == SystemState.ACTIVE ? 200 : 503, "application/json",
            "{\"status\":\"" + status + "\"}\n");
    }

    private static WebContext.Builder route(String name, Supplier<Page> source) {
        return WebContext.builder().name("oko-" + name).contextPath("/" + name).supportsSessions(false)
            .addServlet(ServletDetails.builder().servlet(new PageServlet(source)).addUrlPattern("/*").build());
    }
}
