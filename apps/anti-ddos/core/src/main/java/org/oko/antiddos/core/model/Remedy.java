package org.oko.antiddos.core.model;

import java.util.Objects;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Names;
import org.oko.p0f.Signature;

/**
 * Which packets to stop, and how.
 *
 * @param signature canonical p0f text; only for SYNs
 * @param os p0f's name for the sender
 * @param rateLimit packets a second that may pass, or 0 to drop all
 * @param collateral the share of normal SYNs that the signature hits, from 0 to 1
 * @param scope the destinations that it covers; the first release stored none, and meant all
 */
public record Remedy(Kind kind, @Nullable String signature, @Nullable String os, long rateLimit, double collateral,
        String reason, Scope scope) {
    /** The most that the compiler takes. */
    public static final long MAX_RATE = 10_000_000;

    public Remedy {
        if (kind == null || kind == Kind.SYN == (signature == null)) {
            throw new IllegalArgumentException(signature == null ? "A SYN mitigation needs a signature"
                : "Only SYNs have a signature");
        }
        if (rateLimit < 0 || rateLimit > MAX_RATE) {
            throw new IllegalArgumentException("A rate limit is from 1 to " + MAX_RATE + " packets a second");
        }
        signature = signature == null ? null : Signature.parse(signature).toString();
        scope = Objects.requireNonNullElse(scope, Scope.ALL);
    }

    public Remedy(Kind kind, @Nullable String signature, @Nullable String os, long rateLimit, double collateral,
            String reason) {
        this(kind, signature, os, rateLimit, collateral, reason, Scope.ALL);
    }

    public Remedy within(Scope other) {
        return new Remedy(kind, signature, os, rateLimit, collateral, reason, other);
    }

    public boolean drops() {
        return rateLimit == 0;
    }

    /** One sentence for people. */
    public String describe() {
        String what = signature == null ? Names.of(kind) + " packets" : signature + (os == null ? "" : " (" + os + ")");
        what += scope.describe();
        return (drops() ? "Drop " + what : "Rate-limit " + what + " to " + rateLimit + " a second") + ": " + reason;
    }
}
