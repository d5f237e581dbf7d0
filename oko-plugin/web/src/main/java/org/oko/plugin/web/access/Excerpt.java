package org.oko.plugin.web.access;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The start of a request's body on one line, for the audit log. */
final class Excerpt {
    private static final int BYTES = 1000;
    /** Webhooks and feeds keep their keys in a URL's user, path or query. JSON may write a slash as {@code \\/}. */
    private static final Pattern URL =
        Pattern.compile("(?i)(https?:)(?:\\\\?/){2}(?:[^/\"<\\s]*@)?([^/\\\\?#@\"<\\s]*)[^\"<]*");
    private static final Pattern TOKEN = Pattern.compile("oko_[0-9a-f]{64}");
    private static final Pattern CREDENTIALS = Pattern.compile("oko[-:]user|[\"<:]password(-hash)?[\">]");
    /** A password may stand under a misspelled name, so of a body about users only what is known is shown. */
    private static final Pattern HARMLESS =
        Pattern.compile("[\"<:](name|role|tenant|id|expires-in)(?:\"\\s*:\\s*\"?|>)([\\w.-]{1,64})(?![\\w.-])");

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
        if (CREDENTIALS.matcher(decoded(path) + " " + start).find()) {
            return HARMLESS.matcher(start).results().limit(10).map(leaf -> leaf.group(1) + "=" + leaf.group(2) + " ")
                .collect(Collectors.joining("", "", size));
        }
        String line = TOKEN.matcher(URL.matcher(start).replaceAll("$1//$2/***")).replaceAll("oko_***")
            .replaceAll("\\s+", " ");
        return line.length() <= BYTES && body.length <= 4 * BYTES ? line
            : line.substring(0, Math.min(BYTES, line.length())) + size;
    }

    private static String decoded(String path) {
        return URLDecoder.decode(path.replaceAll("%(?!\\p{XDigit}{2})", ""), StandardCharsets.UTF_8);
    }
}
