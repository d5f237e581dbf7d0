package org.oko.plugin.odl.restconf;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import javax.servlet.http.HttpServletResponse;

/** Answers with an error in RESTCONF's form. */
public final class Refusal {
    private Refusal() {
    }

    public static void refuse(HttpServletResponse response, int status, String tag, String message)
            throws IOException {
        ObjectNode body = JsonNodeFactory.instance.objectNode();
        body.putObject("errors").putArray("error").addObject().put("error-type", "protocol").put("error-tag", tag)
            .put("error-message", message);
        byte[] bytes = (body + "\n").getBytes(StandardCharsets.UTF_8);
        response.setStatus(status);
        response.setContentLength(bytes.length);
        response.setContentType("application/yang-data+json");
        response.getOutputStream().write(bytes);
    }
}
