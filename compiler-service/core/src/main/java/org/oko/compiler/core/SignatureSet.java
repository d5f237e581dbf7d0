package org.oko.compiler.core;

import java.util.List;
import org.oko.p0f.Signature;

/**
 * What one signature program matches. A packet belongs to the first rule that it fits.
 *
 * @param synAck whether the program looks at SYN+ACKs instead of SYNs
 */
public record SignatureSet(List<Rule> rules, boolean synAck) {
    public static final int MAX_RULES = 256;
    public static final int MAX_LIMIT = 10_000_000;
    /** A rate limit lets a burst of this much of its rate through at once. */
    public static final int BURST_NANOS = 100_000_000;
    /** No limiter is ever this far ahead, unless the clock was set back. */
    public static final int HORIZON_NANOS = 2_000_000_000;

    /**
     * One signature.
     *
     * @param limitPerSecond 0 makes the program match every such packet; otherwise it matches only the excess
     */
    public record Rule(Signature signature, int limitPerSecond) {
        public Rule {
            if (limitPerSecond < 0 || limitPerSecond > MAX_LIMIT) {
                throw new IllegalArgumentException("a rate limit is from 0 to " + MAX_LIMIT + " packets a second, not "
                    + limitPerSecond);
            }
        }

        /** Between two packets that pass, or 0 if none does. */
        public int intervalNanos() {
            return limitPerSecond == 0 ? 0 : Math.ceilDiv(1_000_000_000, limitPerSecond);
        }
    }

    public SignatureSet {
        rules = List.copyOf(rules);
        if (rules.isEmpty() || rules.size() > MAX_RULES) {
            throw new IllegalArgumentException("a program takes 1 to " + MAX_RULES + " signatures, not "
                + rules.size());
        }
    }

    /** Signatures without rate limits. */
    public static SignatureSet of(List<Signature> signatures, boolean synAck) {
        return new SignatureSet(signatures.stream().map(signature -> new Rule(signature, 0)).toList(), synAck);
    }
}
