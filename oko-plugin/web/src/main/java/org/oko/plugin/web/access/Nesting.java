package org.oko.plugin.web.access;

/** Measures how deep a document nests, in one pass and without parsing it. */
final class Nesting {
    private Nesting() {
    }

    static int ofJson(byte[] text) {
        int deepest = 0;
        int depth = 0;
        boolean quoted = false;
        for (int i = 0; i < text.length; i++) {
            byte next = text[i];
            if (next == '"') {
                quoted = !quoted;
            } else if (quoted) {
                i += next == '\\' ? 1 : 0;
            } else if (next == '{' || next == '[') {
                deepest = Math.max(deepest, ++depth);
            } else if (next == '}' || next == ']') {
                depth--;
            }
        }
        return deepest;
    }

    static int ofXml(byte[] text) {
        int deepest = 0;
        int depth = 0;
        for (int i = 0; i + 1 < text.length; i++) {
            if (startsWith(text, i, "<![CDATA[")) {
                i = find(text, i, "]]>");
            } else if (startsWith(text, i, "<!--")) {
                i = find(text, i, "-->");
            } else if (startsWith(text, i, "</") || startsWith(text, i, "/>")) {
                depth = Math.max(0, depth - 1);
            } else if (text[i] == '<' && text[i + 1] != '?' && text[i + 1] != '!') {
                deepest = Math.max(deepest, ++depth);
            }
        }
        return deepest;
    }

    private static int find(byte[] text, int from, String end) {
        int at = from;
        while (at < text.length && !startsWith(text, at, end)) {
            at++;
        }
        return at;
    }

    private static boolean startsWith(byte[] text, int at, String prefix) {
        for (int i = 0; i < prefix.length(); i++) {
            if (at + i >= text.length || text[at + i] != prefix.charAt(i)) {
                return false;
            }
        }
        return true;
    }
}
