package org.oko.antiddos.core.model;

import java.util.Objects;
import java.util.Optional;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.pattern.Pattern;
import org.oko.antiddos.core.pattern.Term.Key;
import org.oko.antiddos.core.pattern.VectorNames;
import org.oko.app.Names;
import org.oko.p0f.Signature;
import org.oko.packet.IpPrefix;

/**
 * Which packets to stop, and how.
 *
 * @param signature canonical text, in p0f's form or of a {@link Pattern}; null for every packet of the kind
 * @param os p0f's name for the sender
 * @param rateLimit packets a second that may pass, or 0 to drop all
 * @param collateral the share of normal packets that the signature hits, from 0 to 1
 * @param scope the destinations that it covers; the first release stored none, and meant all
 */
public record Remedy(Kind kind, @Nullable String signature, @Nullable String os, long rateLimit, double collateral,
        String reason, Scope scope, Tactic tactic) {
    /** The most that the compiler takes. */
    public static final long MAX_RATE = 10_000_000;

    public Remedy {
        boolean p0f = signature != null && !Pattern.isPattern(signature);
        if (kind == null || signature == null && (kind == Kind.SYN || kind == Kind.CONNECTION)) {
            throw new IllegalArgumentException("A mitigation of SYNs or connections needs a signature");
        }
        if (p0f && kind != Kind.SYN) {
            throw new IllegalArgumentException("Only SYNs have a signature in p0f's form");
        }
        if (rateLimit < 0 || rateLimit > MAX_RATE) {
            throw new IllegalArgumentException("A rate limit is from 1 to " + MAX_RATE + " packets a second");
        }
        signature = signature == null ? null : (p0f ? Signature.parse(signature) : Pattern.parse(signature)).toString();
        scope = Objects.requireNonNullElse(scope, Scope.ALL);
        tactic = Objects.requireNonNullElse(tactic, Tactic.NONE);
    }

    public Remedy(Kind kind, @Nullable String signature, @Nullable String os, long rateLimit, double collateral,
            String reason) {
        this(kind, signature, os, rateLimit, collateral, reason, Scope.ALL, Tactic.NONE);
    }

    public static Remedy of(Pattern pattern, long rateLimit, double collateral, String reason, Tactic tactic) {
        return new Remedy(Kind.of(pattern), pattern.toString(), null, rateLimit, collateral, reason,
            new Scope(pattern.prefix(Key.TO).stream().map(IpPrefix::toString).toList(),
                pattern.only(Key.PORT).stream().toList()), tactic);
    }

    public Remedy within(Scope other) {
        return new Remedy(kind, signature, os, rateLimit, collateral, reason, other, tactic);
    }

    public Remedy with(Tactic other, String why) {
        return new Remedy(kind, signature, os, rateLimit, collateral, why, scope, other);
    }

    public boolean drops() {
        return rateLimit == 0;
    }

    /** Whether its signature is p0f's. */
    public boolean isP0f() {
        return signature != null && !Pattern.isPattern(signature);
    }

    public Optional<Pattern> pattern() {
        return signature == null || isP0f() ? Optional.empty() : Optional.of(Pattern.parse(signature));
    }

    /** Its pattern, or the one for every packet of its kind. Not for p0f's signatures. */
    public Pattern packets() {
        return pattern().orElseGet(() -> Pattern.parse(kind == Kind.ACK ? "tcp"
            : kind == Kind.FRAGMENT ? "fragment=any" : Names.of(kind)));
    }

    public boolean isOutbound() {
        return signature != null && signature.startsWith("outbound");
    }

    /** The name of its flood. */
    public String vector() {
        return isP0f() ? VectorNames.SYN_FLOOD
            : kind == Kind.ACK && signature == null ? "ACK flood" : VectorNames.of(packets(), tactic.frameBytes());
    }

    /** The packets that it is about, for people. */
    public String subject() {
        return signature == null ? Names.of(kind) + " packets"
            : isP0f() ? signature + (os == null ? "" : " (" + os + ")") + scope.describe() : signature;
    }

    /** One sentence for people. */
    public String describe() {
        return (drops() ? "Drop " + subject() : "Rate-limit " + subject() + " to " + rateLimit + " a second") + ": "
            + reason;
    }
}
