package org.oko.plugin.api;

import java.util.Locale;

/** A switch, by its unsigned OpenFlow datapath id. Prints as OpenDaylight names it: {@code openflow:1}. */
public record SwitchId(long datapathId) implements Comparable<SwitchId> {
    private static final String PREFIX = "openflow:";

    /**
     * Reads {@code openflow:1} or a bare {@code 1}.
     *
     * @throws IllegalArgumentException for anything else
     */
    public static SwitchId parse(String text) {
        String clean = text.strip().toLowerCase(Locale.ROOT);
        try {
            return new SwitchId(Long.parseUnsignedLong(
                clean.startsWith(PREFIX) ? clean.substring(PREFIX.length()) : clean));
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("'" + text + "' is not a switch: expected a name such as openflow:1", e);
        }
    }

    @Override
    public int compareTo(SwitchId other) {
        return Long.compareUnsigned(datapathId, other.datapathId);
    }

    @Override
    public String toString() {
        return PREFIX + Long.toUnsignedString(datapathId);
    }
}
