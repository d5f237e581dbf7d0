package org.oko.antiddos.core.stage;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Tactic.Sparing;
import org.oko.antiddos.core.pattern.Family;
import org.oko.antiddos.core.pattern.Pattern;
import org.oko.antiddos.core.pattern.Term;
import org.oko.antiddos.core.pattern.Term.Key;
import org.oko.app.Names;
import org.oko.packet.Headers;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.ProgramInstance;

/** Writes patterns into the map of {@code patterns.c}. */
final class PatternSlots {
    static final String MAP = "patterns";

    // The bits of shape_of().
    private static final int PROTOCOL = 16;
    private static final int FRAGMENT = 24;
    private static final int LATER_FRAGMENT = 25;
    private static final int OTHER = 26;
    private static final int ICMP = 27;
    private static final int SYN = 28;
    private static final List<Key> SIZES = List.of(Key.SOURCE_PORT, Key.PORT, Key.LENGTH, Key.TTL);

    private final Map<String, Long> fields = new HashMap<>(Map.of("highest", -1L));

    /** A mitigation in a slot, with how many milliseconds ago its flood began. */
    record Slot(Mitigation mitigation, long age) {
    }

    private PatternSlots() {
    }

    /** Free slots are null. */
    static ProgramInstance instance(String name, List<@Nullable Slot> slots) {
        List<MapEntry> entries = new ArrayList<>();
        for (Slot slot : slots) {
            entries.add(Program.PATTERNS.entry(MAP, entries.size(), slot == null ? Map.of()
                : new PatternSlots().fill(slot)));
        }
        return Program.PATTERNS.sharing(name).withEntries(MAP, entries);
    }

    private Map<String, Long> fill(Slot slot) {
        Remedy remedy = slot.mitigation().remedy();
        Pattern pattern = remedy.packets();
        pattern.terms().forEach(this::put);
        if (!pattern.takesSyns()) {
            shape(SYN, 0, 1);
        }
        if (pattern.needsTransport()) {
            shape(LATER_FRAGMENT, 0, 1);
        }
        // Reflectors are real, and come back as a client would. An operator's figure means what it says.
        boolean retries = !slot.mitigation().manual() && (!remedy.drops() || remedy.tactic().sparing() != Sparing.KNOWN
            && !pattern.has(Key.SOURCE_PORT) && !pattern.has(Key.FRAGMENT) && !pattern.isOutbound());
        fields.putAll(Map.of("id", Program.tag(slot.mitigation()), "gap", Program.gap(remedy.rateLimit()),
            "sparing", (long) remedy.tactic().sparing().ordinal(), "takes_retries", retries ? 1L : 0,
            "age", TimeUnit.MILLISECONDS.toNanos(slot.age())));
        return fields;
    }

    private void put(Term term) {
        switch (term) {
            case Term.Outbound outbound -> fields.put("direction", 1L);
            case Term.Of(Family family) when family == Family.TCP || family == Family.UDP ->
                shape(PROTOCOL, family == Family.TCP ? Headers.TCP : Headers.UDP, 0xff);
            case Term.Of(Family family) -> shape(family == Family.ICMP ? ICMP : OTHER, 1, 1);
            case Term.Fragment(boolean onlyLater) -> shape(onlyLater ? LATER_FRAGMENT : FRAGMENT, 1, 1);
            case Term.Flags(int bits) -> shape(0, bits, Term.Flags.MASK);
            case Term.Type(int type, int code) ->
                shape(0, type << Byte.SIZE | Math.max(code, 0), code < 0 ? 0xff00 : 0xffff);
            case Term.Prefix(Key key, IpPrefix prefix) -> Program.putPrefix(fields, Names.of(key), prefix);
            case Term.Span span when span.key() == Key.PROTOCOL -> shape(PROTOCOL, span.low(), 0xff);
            case Term.Span(Key key, int low, int high) -> {
                int shift = Short.SIZE * SIZES.indexOf(key);
                set("lowest", (long) low << shift);
                fields.merge("highest", ~((long) (0xffff ^ high) << shift), (one, other) -> one & other);
            }
            case Term.Payload payload -> payload(payload);
            case Term.Zone(List<String> labels) -> zone(labels);
            case Term.Idle(int connections) -> fields.put("idle", (long) connections);
        }
    }

    private void shape(int shift, long value, long mask) {
        set("shape", value << shift);
        set("shape_mask", mask << shift);
    }

    private void payload(Term.Payload payload) {
        boolean wanted = payload.key() == Key.PAYLOAD;
        for (int index = 0; index < payload.size(); index++) {
            if (payload.byteAt(index) >= 0) {
                int shift = index % Long.BYTES * Byte.SIZE;
                set(wanted ? "payload" + index / Long.BYTES : "other_than", (long) payload.byteAt(index) << shift);
                set(wanted ? "payload_mask" + index / Long.BYTES : "other_than_mask", 0xffL << shift);
            }
        }
        set("least_payload", wanted ? payload.size() : 0);
    }

    /** As {@code name_tag()} hashes the zone's bytes on the wire: by words, from the end. */
    private void zone(List<String> labels) {
        byte[] wire = (labels.stream().map(label -> (char) label.length() + label).collect(Collectors.joining()) + '\0')
            .getBytes(StandardCharsets.US_ASCII);
        long tag = 0;
        for (int end = wire.length; end > 0; end -= Long.BYTES) {
            long word = 0;
            for (int at = end - 1; at >= Math.max(0, end - Long.BYTES); at--) {
                word = word << Byte.SIZE | Byte.toUnsignedInt(wire[at]) | 0x20;
            }
            long product = (tag ^ word) * 0x9e3779b97f4a7c15L;
            tag = (product ^ product >>> Integer.SIZE) * 0xd1342543de82ef95L;
        }
        fields.put("zone", tag);
        fields.put("zone_size", (long) wire.length);
    }

    private void set(String field, long bits) {
        fields.merge(field, bits, (one, other) -> one | other);
    }
}
