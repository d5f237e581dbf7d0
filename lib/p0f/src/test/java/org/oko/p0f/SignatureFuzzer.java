package org.oko.p0f;

import java.nio.charset.StandardCharsets;

/** The Jazzer target for the signature parser. */
public final class SignatureFuzzer {
    private SignatureFuzzer() {
    }

    public static void fuzzerTestOneInput(byte[] input) {
        check(new String(input, StandardCharsets.UTF_8));
    }

    /** Any text is refused at a column that it has, or means a signature whose own text means the same. */
    static void check(String text) {
        Signature signature;
        try {
            signature = Signature.parse(text);
        } catch (SignatureException e) {
            if (e.column() < 1 || e.column() > text.length() + 1) {
                throw new AssertionError("no such column in '" + text + "'", e);
            }
            return;
        }
        if (!Signature.parse(signature.toString()).equals(signature)) {
            throw new AssertionError("'" + text + "' does not survive a round trip");
        }
    }
}
