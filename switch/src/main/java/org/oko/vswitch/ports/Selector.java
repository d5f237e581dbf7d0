package org.oko.vswitch.ports;

import java.nio.charset.StandardCharsets;

/** The name of an interface, or a pattern in which {@code *} stands for any characters and {@code ?} for one. */
public record Selector(String text) {
    private static final int MAX_NAME_BYTES = 15;
    private static final int MAX_PATTERN_BYTES = 32;

    public Selector {
        int bytes = text.getBytes(StandardCharsets.UTF_8).length;
        if (bytes == 0 || bytes > (isPattern(text) ? MAX_PATTERN_BYTES : MAX_NAME_BYTES)
                || !text.matches("[^\\s/\\p{Cc}]*")) {
            throw new IllegalArgumentException(
                "'" + text + "' is no interface name: it must have 1 to 15 bytes, and no space or '/'");
        }
    }

    public boolean isPattern() {
        return isPattern(text);
    }

    private static boolean isPattern(String text) {
        return text.contains("*") || text.contains("?");
    }

    boolean matches(String name) {
        return matches(0, name, 0);
    }

    private boolean matches(int at, String name, int nameAt) {
        if (at == text.length()) {
            return nameAt == name.length();
        }
        boolean more = nameAt < name.length();
        if (text.charAt(at) == '*') {
            return matches(at + 1, name, nameAt)
                || more && !text.startsWith("**", at) && matches(at, name, nameAt + 1);
        }
        return more && (text.charAt(at) == '?' || text.charAt(at) == name.charAt(nameAt))
            && matches(at + 1, name, nameAt + 1);
    }

    @Override
    public String toString() {
        return text;
    }
}
