package org.oko.plugin.web.monitoring;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import javax.servlet.http.HttpServletResponse;

/**
 * What {@code /health/} says.
 *
 * @param reason a sentence for the operator, or empty if the status says it all
 */
public record Health(String status, String reason) {
    public static final Health READY = new Health("ready", "");
    public static final Health STARTING = new Health("starting", "");
    public static final Health STOPPING = new Health("stopping", "");
    public static final Health FAILED = new Health("failed", "");
    public static final String RETRY_SECONDS = "5";

    public void answer(HttpServletResponse response) throws IOException {
        ObjectNode body = JsonNodeFactory.instance.objectNode().put("status", status);
        if (!reason.isEmpty()) {
            body.put("reason", reason);
        }
        if (!equals(READY)) {
            response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
            response.setHeader("Retry-After", RETRY_SECONDS);
        }
        response.setContentType("application/json");
        response.getOutputStream().write((body + "\n").getBytes(StandardCharsets.UTF_8));
    }
}
