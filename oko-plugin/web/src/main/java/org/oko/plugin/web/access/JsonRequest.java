package org.oko.plugin.web.access;

import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletRequestWrapper;
import org.eclipse.jdt.annotation.Nullable;

/** A request with the headers of a JSON body that has taken the place of its own. */
final class JsonRequest extends HttpServletRequestWrapper {
    private static final String TYPE = "application/yang-data+json";

    private final Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final int length;

    JsonRequest(HttpServletRequest request, int length) {
        super(request);
        this.length = length;
        Collections.list(request.getHeaderNames())
            .forEach(name -> headers.put(name, Collections.list(request.getHeaders(name))));
        headers.remove("Transfer-Encoding");
        headers.remove("Content-Encoding");
        headers.put("Content-Type", List.of(TYPE));
        headers.put("Content-Length", List.of(Integer.toString(length)));
    }

    @Override
    public String getContentType() {
        return TYPE;
    }

    @Override
    public int getContentLength() {
        return length;
    }

    @Override
    public long getContentLengthLong() {
        return length;
    }

    @Override
    public @Nullable String getHeader(String name) {
        return headers.getOrDefault(name, List.of()).stream().findFirst().orElse(null);
    }

    @Override
    public Enumeration<String> getHeaders(String name) {
        return Collections.enumeration(headers.getOrDefault(name, List.of()));
    }

    @Override
    public Enumeration<String> getHeaderNames() {
        return Collections.enumeration(headers.keySet());
    }
}
