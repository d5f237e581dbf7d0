package org.oko.plugin.web.access;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import javax.servlet.ServletException;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.opendaylight.aaa.web.ServletDetails;
import org.opendaylight.aaa.web.WebContext;
import org.opendaylight.aaa.web.WebContextSecurer;
import org.opendaylight.aaa.web.WebServer;
import org.opendaylight.yangtools.concepts.Registration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Serves {@code /whoami/}. Where access control is off, a caller has no name here, and Oko refuses it nothing. */
@Component(service = { })
public final class WhoAmI {
    private final Registration route;

    private static final class Answer extends HttpServlet {
        private static final long serialVersionUID = 1L;

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            ObjectNode answer = JsonNodeFactory.instance.objectNode();
            LoginFilter.caller(request).ifPresentOrElse(user -> answer.put("name", user.name())
                .put("role", user.role().name().toLowerCase(Locale.ROOT)).put("tenant", user.tenant()).removeNulls(),
                () -> answer.put("role", "administrator"));
            response.setContentType("application/json");
            response.setHeader("Cache-Control", "no-store");
            response.getOutputStream().write((answer + "\n").getBytes(StandardCharsets.UTF_8));
        }
    }

    @Activate
    public WhoAmI(@Reference WebServer server, @Reference WebContextSecurer securer) throws ServletException {
        WebContext.Builder context = WebContext.builder().name("oko-whoami").contextPath("/whoami")
            .supportsSessions(false)
            .addServlet(ServletDetails.builder().servlet(new Answer()).addUrlPattern("/*").build());
        securer.requireAuthentication(context, "/*");
        route = server.registerWebContext(context.build());
    }

    @Deactivate
    void close() {
        route.close();
    }
}
