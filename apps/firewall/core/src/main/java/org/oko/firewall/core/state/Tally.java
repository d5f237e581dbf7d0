package org.oko.firewall.core.state;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.oko.bpf.Field;
import org.oko.bpf.Layout;
import org.oko.firewall.core.stage.Programs;

/**
 * The tracker's counters in one zone.
 *
 * @param denied packets by reason
 * @param evicted unproven entries that made room for new ones
 * @param oneWay connections whose client went on after an answer that the switch never saw
 * @param strayAnswers SYN+ACKs to a SYN that the switch never saw
 * @param crowdedOut fragmented datagrams that were forgotten within a second, unfinished, to make room for others
 */
public record Tally(long opened, Map<String, Long> denied, long evicted, long handshakes, long oneWay,
        long strayAnswers, long crowdedOut) {
    private static final Layout LAYOUT = Programs.map(Programs.TALLIES).value();
    private static final Field EVICTED = Programs.map(Programs.CROWDS).value().field("evicted");
    private static final String DENIED = "denied.";
    /** As in tally.h. */
    private static final int FURTHER_VERDICTS = 192;
    private static final Layout FURTHER = Programs.map(Programs.FURTHER_TALLIES).value();
    private static final Map<Integer, Field> BY_OFFSET = new TreeMap<>();

    static {
        LAYOUT.fields().forEach(field -> BY_OFFSET.put(field.offset(), field));
        FURTHER.fields().forEach(field -> BY_OFFSET.put(FURTHER_VERDICTS + field.offset(), field));
    }

    static Tally of(byte[] value, byte[] crowd, byte[] further) {
        Map<String, Long> denied = new LinkedHashMap<>();
        BY_OFFSET.forEach((verdict, field) -> {
            if (isDenial(verdict)) {
                denied.put(reason(verdict), field.get(verdict < FURTHER_VERDICTS ? value : further));
            }
        });
        return new Tally(LAYOUT.field("passed.opened").get(value), denied, EVICTED.get(crowd),
            LAYOUT.field("handshakes").get(value), LAYOUT.field("one_way").get(value),
            LAYOUT.field("stray_answers").get(value), FURTHER.field("crowded_out").get(further));
    }

    /** The tracker's verdicts are the offsets of their counters. */
    static String reason(int verdict) {
        String name = BY_OFFSET.get(verdict).name();
        return name.substring(name.indexOf('.') + 1).replace('_', '-');
    }

    static boolean isDenial(int verdict) {
        return BY_OFFSET.get(verdict).name().startsWith(DENIED);
    }
}
