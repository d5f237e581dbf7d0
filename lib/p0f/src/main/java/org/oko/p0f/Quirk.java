package org.oko.p0f;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;

/** The oddities that a signature lists, in the order in which p0f prints them. */
public enum Quirk {
    DONT_FRAGMENT("df", 4),
    ID_WITH_DF("id+", 4),
    ZERO_ID("id-", 4),
    ECN("ecn", Signature.ANY),
    RESERVED_BIT("0+", 4),
    FLOW_LABEL("flow", 6),
    ZERO_SEQUENCE("seq-", Signature.ANY),
    STRAY_ACK("ack+", Signature.ANY),
    ZERO_ACK("ack-", Signature.ANY),
    STRAY_URGENT("uptr+", Signature.ANY),
    URGENT("urgf+", Signature.ANY),
    PUSH("pushf+", Signature.ANY),
    ZERO_TIMESTAMP("ts1-", Signature.ANY),
    TIMESTAMP_ECHO("ts2+", Signature.ANY),
    DATA_AFTER_EOL("opt+", Signature.ANY),
    EXCESSIVE_SCALE("exws", Signature.ANY),
    BAD_OPTIONS("bad", Signature.ANY);

    private final String token;
    private final int version;

    Quirk(String token, int version) {
        this.token = token;
        this.version = version;
    }

    public String token() {
        return token;
    }

    public boolean occursIn(int ipVersion) {
        return version == Signature.ANY || ipVersion == Signature.ANY || version == ipVersion;
    }

    /** The set as {@code oko_p0f.h} holds it: one bit a quirk, by ordinal. */
    public static int bits(Set<Quirk> quirks) {
        return quirks.stream().mapToInt(quirk -> 1 << quirk.ordinal()).sum();
    }

    static Set<Quirk> copy(Set<Quirk> quirks) {
        return Collections.unmodifiableSet(quirks.isEmpty() ? EnumSet.noneOf(Quirk.class) : EnumSet.copyOf(quirks));
    }

    static String format(Set<Quirk> quirks) {
        return String.join(",", quirks.stream().map(Quirk::token).toList());
    }
}
