package org.oko.dashboard;

import javax.servlet.ServletException;
import org.opendaylight.aaa.web.ServletDetails;
import org.opendaylight.aaa.web.WebContext;
import org.opendaylight.aaa.web.WebContextSecurer;
import org.opendaylight.aaa.web.WebServer;
import org.opendaylight.yangtools.concepts.Registration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Puts the dashboard at {@code /oko/}, behind the controller's login. */
@Component(service = { })
public final class Dashboard {
    private final Registration route;

    @Activate
    public Dashboard(@Reference WebServer server, @Reference WebContextSecurer securer) throws ServletException {
        WebContext.Builder context = WebContext.builder().name("oko-dashboard").contextPath("/oko")
            .supportsSessions(false)
            .addServlet(ServletDetails.builder().servlet(new FileServlet()).addUrlPattern("/*").build());
        securer.requireAuthentication(context, "/*");
        route = server.registerWebContext(context.build());
    }

    @Deactivate
    void close() {
        route.close();
    }
}
