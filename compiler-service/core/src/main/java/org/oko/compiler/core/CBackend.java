package org.oko.compiler.core;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.oko.p0f.Quirk;
import org.oko.p0f.Signature;

/**
 * Writes signatures as C. The program takes the packet's whole fingerprint and then compares it, which shares no logic
 * with the direct back end's decision tree, so each checks the other.
 */
public final class CBackend {
    private static final String PROGRAM = """
        #define OKO_P0F_OPTIONS %d
        #include "oko_p0f.h"

        #ifdef OKO_UPSTREAM
        /* One branch a signature, because that verifier walks every path. */
        #define REQUIRE_ZERO(value) differs = oko_opaque(differs | (value))
        #else
        #define REQUIRE_ZERO(value) do { if (value) { return 0; } } while (0)
        #endif
        #define REQUIRE_EQUAL(a, b) REQUIRE_ZERO((a) ^ (b))

        struct rule { u32 signature; };
        struct counters { u64 matched, dropped, next_ns; };
        OKO_HASH(hits, struct rule, struct counters, %d);
        %s
        /* Lets one packet pass each `interval` nanoseconds, and a short burst. */
        OKO_INLINE int is_within_limit(struct counters *counters, u64 interval)
        {
            u64 now = oko_now(), ahead = counters->next_ns - now;
            if (ahead > %d) {
                ahead = 0;
            } else if (ahead > %d) {
                return 0;
            }
            counters->next_ns = now + ahead + interval;
            return 1;
        }

        u64 entry(void *frame, u64 length)
        {
            struct oko_packet packet;
            struct oko_tcp tcp;
            struct oko_p0f syn;
            if (!oko_parse(&packet, frame, length) || !oko_parse_tcp(&packet, &tcp) || %s(tcp.flags & OKO_ACK)
                    || !oko_p0f(&packet, &tcp, &syn)) {
                return OKO_NO_MATCH;
            }

            struct rule rule;
            u64 interval;
            %s{
                return OKO_NO_MATCH;
            }

            struct counters *counters = oko_lookup(hits, &rule);
            if (!counters) {
                struct counters none = { 0 };
                oko_update(hits, &rule, &none);
                counters = oko_lookup(hits, &rule);
                if (!counters) {
                    return OKO_MATCH;
                }
            }
            oko_count(&counters->matched, 1);
            if (interval && is_within_limit(counters, interval)) {
                return OKO_NO_MATCH;
            }
            oko_count(&counters->dropped, 1);
            return OKO_MATCH;
        }
        """;
    private static final String TEST = """

        /* %s */
        OKO_INLINE int is_signature_%d(const struct oko_p0f *syn)
        {
            u64 differs = 0;
        %s    return !differs;
        }
        """;
    private static final String CHOICE = """
        if (is_signature_%1$d(&syn)) {
                rule.signature = %1$d;
                interval = %2$d;
            } else\s""";

    private CBackend() {
    }

    public static String write(SignatureSet set) {
        var tests = new StringBuilder();
        var choices = new StringBuilder();
        int options = 1;
        for (int i = 0; i < set.rules().size(); i++) {
            SignatureSet.Rule rule = set.rules().get(i);
            tests.append(format(TEST, rule.signature(), i, String.join("", checks(rule.signature()))));
            choices.append(format(CHOICE, i, rule.intervalNanos()));
            // With one more, a longer layout is told from a malformed one.
            boolean bad = rule.signature().quirks().contains(Quirk.BAD_OPTIONS);
            options = Math.max(options, Math.min(24, rule.signature().layout().kinds().size() + (bad ? 1 : 0)));
        }
        return format(PROGRAM, options, set.rules().size(), tests, SignatureSet.HORIZON_NANOS, SignatureSet.BURST_NANOS,
            set.synAck() ? "!" : "", choices);
    }

    private static List<String> checks(Signature signature) {
        List<String> checks = new ArrayList<>();
        equal(checks, "version", signature.version());
        List<Integer> kinds = signature.layout().kinds().reversed();
        equal(checks, "option_count", kinds.size());
        for (int word = 0; word * 8 < kinds.size(); word++) {
            long packed = 0;
            for (int kind : kinds.subList(word * 8, Math.min(kinds.size(), word * 8 + 8)).reversed()) {
                packed = packed << 8 | kind;
            }
            equal(checks, "layout[" + word + "]", "OKO_U64(0x" + Long.toHexString(packed) + ")");
        }
        equal(checks, "padding", signature.layout().padding());
        String four = quirks(signature.quirksFor(4));
        String six = quirks(signature.quirksFor(6));
        equal(checks, "quirks", signature.version() != Signature.ANY || four.equals(six) ? quirks(signature.quirks())
            : "oko_select(oko_equal(syn->version, 4), " + four + ", " + six + ")");
        checks.add("    REQUIRE_ZERO(oko_less(syn->ttl, " + signature.ttl().lowest() + ") | oko_less("
            + signature.ttl().value() + ", syn->ttl));\n");
        equal(checks, "ip_options", signature.ipOptions());
        equal(checks, "mss", signature.mss());
        equal(checks, "scale", signature.scale());
        equal(checks, "has_payload", signature.payload());
        int window = signature.window().value();
        switch (signature.window().kind()) {
            case EXACT -> equal(checks, "window", window);
            case MODULO -> checks.add("    REQUIRE_ZERO(oko_remainder(syn->window, " + window + "));\n");
            case MSS -> equal(checks, "window_multiple", "OKO_P0F_MSS_TIMES(" + window + ")");
            case MTU -> equal(checks, "window_multiple", "OKO_P0F_MTU_TIMES(" + window + ")");
            case ANY -> checks.add("    /* Any window. */\n");
        }
        return checks;
    }

    private static void equal(List<String> checks, String field, int value) {
        if (value != Signature.ANY) {
            equal(checks, field, Integer.toString(value));
        }
    }

    private static void equal(List<String> checks, String field, String value) {
        checks.add("    REQUIRE_EQUAL(syn->" + field + ", " + value + ");\n");
    }

    private static String quirks(Set<Quirk> quirks) {
        return quirks.isEmpty() ? "0"
            : quirks.stream().map(quirk -> "OKO_P0F_" + quirk.name()).collect(Collectors.joining(" | "));
    }

    private static String format(String template, Object... values) {
        return String.format(Locale.ROOT, template, values);
    }
}
