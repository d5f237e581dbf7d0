package org.oko.plugin.web.access;

import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/** The start of a request's body on one line, for the audit log. */
final class Excerpt {
    private static final int BYTES = 1000;
    /** Webhooks and feeds keep their keys in a URL's user, path or query. JSON may write a slash as {@code \\/}. */
    private static final Pattern URL =
        Pattern.compile("(?i)(https?:)(?:\\\\?/){2}(?:[^/\"<\\s]*@)?([^/\\\\?#@\"<\\s]*)[^\"<]*");

    private Excerpt() {
    }

    static String of(String path, byte[] body) {
        String size = "... (" + body.length + " bytes)";
        if (path.endsWith("send-part")) {
            // A piece of a config folder, with its secrets filled in.
            return size;
        }
        // A URL is masked before it is cut, or its password could pass for a host.
        String start = new String(body, 0, Math.min(4 * BYTES, body.length), StandardCharsets.UTF_8);
        String line = URL.matcher(start).replaceAll("$1//$2/***").replaceAll("\\s+", " ");
        return line.length() <= BYTES && body.length <= 4 * BYTES ? line
            : line.substring(0, Math.min(BYTES, line.length())) + size;
    }
}
