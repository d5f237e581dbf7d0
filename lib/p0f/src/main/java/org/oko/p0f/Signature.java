package org.oko.p0f;

import java.util.EnumSet;
import java.util.Set;

/**
 * A p0f TCP signature, {@code ver:ittl:olen:mss:wsize,scale:olayout:quirks:pclass}. {@link #toString} gives the
 * canonical text.
 *
 * @param version 4, 6 or {@link #ANY}
 * @param mss a value, where 0 also stands for an absent option, or {@link #ANY}
 * @param scale likewise
 * @param payload 0 for none, 1 for some, or {@link #ANY}
 */
public record Signature(int version, Ttl ttl, int ipOptions, int mss, Window window, int scale, OptionLayout layout,
        Set<Quirk> quirks, int payload) {
    public static final int ANY = -1;

    public Signature {
        quirks = Quirk.copy(quirks);
    }

    /**
     * Reads the database form or a {@code raw_sig}, as people paste it.
     *
     * @throws SignatureException with the field, the column and what was expected
     */
    public static Signature parse(String text) {
        return new SignatureParser(text).parse();
    }

    /** p0f's exact matching, which unlike p0f also holds the packet to {@code ver}. */
    public boolean matches(Fingerprint packet) {
        return matchesApartFromTtlAndQuirks(packet) && ttl.matches(packet.ttl())
            && quirksFor(packet.version()).equals(packet.quirks());
    }

    boolean matchesApartFromTtlAndQuirks(Fingerprint packet) {
        return fits(version, packet.version()) && ipOptions == packet.ipOptions() && fits(mss, packet.mss())
            && fits(scale, packet.scale()) && fits(payload, packet.hasPayload() ? 1 : 0) && window.matches(packet)
            && layout.equals(packet.layout());
    }

    /** The quirks that a packet of this IP version must have. As in p0f, {@code 0+} still rules out IPv6. */
    public Set<Quirk> quirksFor(int ipVersion) {
        Set<Quirk> wanted = EnumSet.noneOf(Quirk.class);
        for (Quirk quirk : quirks) {
            if (quirk.occursIn(ipVersion) || quirk == Quirk.RESERVED_BIT) {
                wanted.add(quirk);
            }
        }
        return wanted;
    }

    public Signature withTtl(Ttl other) {
        return new Signature(version, other, ipOptions, mss, window, scale, layout, quirks, payload);
    }

    public Signature withMss(int other) {
        return new Signature(version, ttl, ipOptions, other, window, scale, layout, quirks, payload);
    }

    public Signature withWindow(Window other) {
        return new Signature(version, ttl, ipOptions, mss, other, scale, layout, quirks, payload);
    }

    public Signature withScale(int other) {
        return new Signature(version, ttl, ipOptions, mss, window, other, layout, quirks, payload);
    }

    private static boolean fits(int wanted, int actual) {
        return wanted == ANY || wanted == actual;
    }

    private static String format(int value) {
        return value == ANY ? "*" : Integer.toString(value);
    }

    @Override
    public String toString() {
        return format(ttl.toString());
    }

    String format(String ttlText) {
        return format(version) + ":" + ttlText + ":" + ipOptions + ":" + format(mss) + ":" + window + ","
            + format(scale) + ":" + layout + ":" + Quirk.format(quirks) + ":" + (payload == 1 ? "+" : format(payload));
    }
}
