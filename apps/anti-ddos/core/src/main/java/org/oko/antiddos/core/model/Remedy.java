package org.oko.antiddos.core.model;

import org.eclipse.jdt.annotation.Nullable;

/**
 * Which packets to stop, and how.
 *
 * @param signature canonical p0f text; only for SYNs
 * @param os p0f's name for the sender
 * @param rateLimit packets a second that may pass, or 0 to drop all
 * @param collateral the share of normal SYNs that the signature hits, from 0 to 1
 */
public record Remedy(Kind kind, @Nullable String signature, @Nullable String os, long rateLimit, double collateral,
        String reason) {
    public boolean drops() {
        return rateLimit == 0;
    }

    /** One sentence for people. */
    public String describe() {
        String what = signature == null ? Names.of(kind) + " packets" : signature + (os == null ? "" : " (" + os + ")");
        return (drops() ? "Drop " + what : "Rate-limit " + what + " to " + rateLimit + " a second") + ": " + reason;
    }
}
