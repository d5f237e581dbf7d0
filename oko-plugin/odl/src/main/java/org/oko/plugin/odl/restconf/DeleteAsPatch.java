package org.oko.plugin.odl.restconf;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import javax.servlet.FilterChain;
import javax.servlet.ServletException;
import javax.servlet.ServletOutputStream;
import javax.servlet.WriteListener;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletRequestWrapper;
import javax.servlet.http.HttpServletResponse;
import javax.servlet.http.HttpServletResponseWrapper;

/**
 * Makes a refused DELETE of Oko's config say why. OpenDaylight answers one with 500 and drops the validator's message,
 * but keeps it for a YANG Patch. So the DELETE is carried out as the same patch, and answered as a DELETE.
 */
public final class DeleteAsPatch {
    private static final String DATA = "/rests/data";
    private static final String JSON_TYPE = "application/yang-data+json";
    private static final Pattern OKO_CONFIG = Pattern.compile(DATA + "/oko(-[a-z-]+)?(:|%3[aA])[!#-\\[\\]-~]+");

    private DeleteAsPatch() {
    }

    /** Passes any other request on as it is. */
    public static void pass(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (!request.getMethod().equals("DELETE") || !OKO_CONFIG.matcher(request.getRequestURI()).matches()) {
            chain.doFilter(request, response);
            return;
        }
        byte[] patch = """
            {"ietf-yang-patch:yang-patch":{"patch-id":"delete","edit":[
              {"edit-id":"1","operation":"delete","target":"%s"}]}}"""
            .formatted(request.getRequestURI().substring(DATA.length())).getBytes(StandardCharsets.UTF_8);
        chain.doFilter(new Patch(new BufferedRequest(request, patch)), new Answer(response));
    }

    private static final class Patch extends HttpServletRequestWrapper {
        private static final Map<String, String> HEADERS =
            Map.of("content-type", "application/yang-patch+json", "accept", JSON_TYPE);

        Patch(HttpServletRequest request) {
            super(request);
        }

        @Override
        public String getMethod() {
            return "PATCH";
        }

        @Override
        public String getRequestURI() {
            return DATA;
        }

        @Override
        public StringBuffer getRequestURL() {
            StringBuffer url = super.getRequestURL();
            return url.delete(url.indexOf(DATA + "/") + DATA.length(), url.length());
        }

        @Override
        public Enumeration<String> getHeaderNames() {
            return Collections.enumeration(HEADERS.keySet());
        }

        @Override
        public Enumeration<String> getHeaders(String name) {
            String value = HEADERS.get(name.toLowerCase(Locale.ROOT));
            return value == null ? super.getHeaders(name) : Collections.enumeration(List.of(value));
        }
    }

    /** Turns 200 into 204, and the patch's status into the plain list of errors inside it. */
    private static final class Answer extends HttpServletResponseWrapper {
        private static final ObjectMapper JSON = new ObjectMapper();

        private final ByteArrayOutputStream received = new ByteArrayOutputStream();

        Answer(HttpServletResponse response) {
            super(response);
        }

        @Override
        public void setStatus(int status) {
            super.setStatus(status == SC_OK ? SC_NO_CONTENT : status);
        }

        @Override
        @SuppressWarnings("deprecation")
        public void setStatus(int status, String reason) {
            setStatus(status);
        }

        @Override
        public void setContentLength(int length) {
            // The body that goes out is another one.
        }

        @Override
        public ServletOutputStream getOutputStream() {
            return new ServletOutputStream() {
                @Override
                public void write(int value) throws IOException {
                    write(new byte[] {(byte) value}, 0, 1);
                }

                @Override
                public void write(byte[] bytes, int offset, int length) throws IOException {
                    received.write(bytes, offset, length);
                    sendErrorsOnceWhole();
                }

                @Override
                public boolean isReady() {
                    return true;
                }

                @Override
                public void setWriteListener(WriteListener listener) {
                    throw new IllegalStateException("only blocking writes are supported");
                }
            };
        }

        /** RESTCONF does not close the stream, so only the JSON itself shows where the body ends. */
        private void sendErrorsOnceWhole() throws IOException {
            JsonNode errors;
            try {
                errors = JSON.readTree(received.toByteArray()).findValue("errors");
            } catch (JsonProcessingException incomplete) {
                return;
            }
            if (errors != null) {
                received.reset();
                super.getOutputStream().write(JSON.writeValueAsBytes(Map.of("errors", errors)));
            }
        }
    }
}
