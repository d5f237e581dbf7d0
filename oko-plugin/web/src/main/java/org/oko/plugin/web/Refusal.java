package org.oko.plugin.web;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import javax.servlet.http.HttpServletResponse;

/** Answers with an error in RESTCONF's form. */
final class Refusal {
    private Refusal() {
    }

    static void refuse(HttpServletResponse response, int status, String tag, String message) throws IOException {
        ObjectNode body = JsonNodeFactory.instance.objectNode();
        body.putObject("errors").putArray("error").addObject().put("error-type", "protocol").put("error-tag", tag)
            .put("error-message", message);
        response.setStatus(status);
        response.setContentType("application/yang-data+json");
        response.getOutputStream().write((body + "\n").getBytes(StandardCharsets.UTF_8));
    }
}
