package org.oko.plugin.impl.reconcile;

import java.util.Optional;
import org.oko.pipeline.Stage;
import org.oko.plugin.openflow.wire.Wire;

/**
 * The cookie of one of the plugin's rules. It holds a digest of the whole rule, so comparing cookies compares rules,
 * however a switch chooses to print their matches.
 *
 * <pre>16 bits "OK" | 3 bits slot | 3 bits kind | 42 bits digest</pre>
 *
 * @param slot the ordinal of a built-in stage; the three above are for registered stages
 */
public record Cookie(int slot, Kind kind, long digest) {
    public static final long SLOT_MASK = -1L << 45;
    public static final int FORWARDING = Stage.FORWARDING.ordinal();

    static final int FIRST_REGISTERED = FORWARDING + 1;
    static final int SLOTS = 8;
    static final long KIND_MASK = -1L << 42;
    static final long DIGEST_MASK = ~KIND_MASK;

    private static final Kind[] KINDS = Kind.values();

    /** What a rule is for. The order is stored on switches. */
    public enum Kind {
        /** A bypass, an exemption, or a rule that leads to the stages or forwards. */
        FRAME,
        /** The gate's last rule, leading past the stage or into one of its banks. A shut gate has the first kind. */
        ENTRY_PAST, ENTRY_A, ENTRY_B,
        /** A declared rule or a table miss, in one of the banks. */
        BANK_A, BANK_B,
        /** Never matches. Says which instance a program is, on a switch that cannot list its programs. */
        PROGRAM_NOTE,
        /** Never matches. Says which configured entries a map holds. */
        ENTRIES_NOTE;

        boolean isEntry() {
            return this == ENTRY_PAST || this == ENTRY_A || this == ENTRY_B;
        }

        boolean isBank() {
            return this == BANK_A || this == BANK_B;
        }

        boolean isNote() {
            return this == PROGRAM_NOTE || this == ENTRIES_NOTE;
        }
    }

    public Cookie {
        digest &= DIGEST_MASK;
    }

    /** Empty for a rule of somebody else's. */
    public static Optional<Cookie> parse(long bits) {
        return Wire.isOwnCookie(bits)
            ? Optional.of(new Cookie((int) (bits >>> 45) & 7, KINDS[(int) (bits >>> 42) & 7], bits)) : Optional.empty();
    }

    /** The bits under {@link #SLOT_MASK}. */
    public static long of(int slot) {
        return Wire.OWN_COOKIE | (long) slot << 45;
    }

    public long bits() {
        return of(slot) | (long) kind.ordinal() << 42 | digest;
    }
}
