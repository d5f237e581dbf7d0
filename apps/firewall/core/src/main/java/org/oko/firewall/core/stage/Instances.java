package org.oko.firewall.core.stage;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Layout;
import org.oko.bpf.MapDef;
import org.oko.firewall.core.policy.Handling;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.policy.RuleIds;
import org.oko.firewall.core.policy.Tracking;
import org.oko.firewall.core.policy.Zone;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.ProgramInstance;

/** The program instances of one zone, with their settings. */
final class Instances {
    /** Goes up when a map's layout changes its meaning, so that an upgrade does not read old entries anew. */
    private static final int LAYOUT_VERSION = 1;

    private final Policy policy;
    private final Zone zone;
    private final Variant variant;
    private final TableSizes sizes;
    private final BpfObject trackerProgram;
    private final byte[] tracker;
    private final Map<Part, byte[]> parts = new EnumMap<>(Part.class);
    private final List<MapEntry> limits;
    private final boolean judgesUnanswered;

    Instances(Policy policy, Zone zone, Variant variant, RuleIds ids) {
        this.policy = policy;
        this.zone = zone;
        this.variant = variant;
        sizes = new TableSizes(zone.maxConnections(), policy.has(Handling::limitsConnections), shares());
        limits = policy.aces().stream().filter(ace -> ace.handling().isLimited())
            .map(ace -> limitsOf(ids.of(ace.name()), ace.handling())).toList();
        judgesUnanswered = policy.matchesTraits() || policy.has(Handling::limitsRate);
        if (variant.profile() == Profile.COMPACT) {
            trackerProgram = Programs.COMPACT;
            tracker = trackerProgram.elf();
            return;
        }
        trackerProgram = variant.informs() ? Programs.TRACK : Programs.load("track_basic.extended.o");
        tracker = Programs.sized(trackerProgram, sizes.byMap());
        Stream.of(Part.values()).filter(this::needs)
            .forEach(part -> parts.put(part, Programs.sized(part.program(), sizes.byMap())));
    }

    static String compactTracker(Zone zone) {
        return zone.name() + ".track";
    }

    Zone zone() {
        return zone;
    }

    boolean shares() {
        return variant.informs() && zone.shareGroup().isPresent();
    }

    boolean has(Part part) {
        return parts.containsKey(part);
    }

    private boolean needs(Part part) {
        return switch (part) {
            case RESUME -> true;
            case EARLY -> variant.holds();
            case RECALL -> shares() || policy.matchesTraits();
            case METER -> !limits.isEmpty();
            case REJECT -> !variant.logOnly() && policy.has(Handling::rejects);
            case RESET -> !variant.logOnly() && variant.informs();
        };
    }

    List<ProgramInstance> with(int stamp, boolean trace) {
        if (variant.profile() == Profile.COMPACT) {
            byte[] row = Arrays.copyOf(settings(PacketClass.OPENS_OR_REPLIES, 0, false),
                Programs.COMPACT.map(Programs.ROWS).valueSize());
            return List.of(ProgramInstance.of(compactTracker(zone), tracker).withEntries(Programs.ROWS, first(row)));
        }
        List<ProgramInstance> instances = new ArrayList<>();
        for (PacketClass packets : PacketClass.values()) {
            instances.add(bind(ProgramInstance.of(packets.instance(zone.name()), tracker), trackerProgram,
                settings(packets, stamp, trace)));
        }
        parts.forEach((part, elf) -> instances.add(bind(ProgramInstance.of(part.instance(zone.name()), elf),
            part.program(), settings(PacketClass.DENIED, part == Part.RESUME ? stamp : 0, trace))));
        return instances;
    }

    private ProgramInstance bind(ProgramInstance unbound, BpfObject program, byte[] settings) {
        ProgramInstance instance = unbound;
        Map<String, Integer> entries = sizes.byMap();
        for (MapDef map : program.maps()) {
            if (map.name().equals(Programs.SETTINGS)) {
                instance = instance.withEntries(map.name(), first(settings));
            } else if (map.name().equals(Programs.LIMITS)) {
                instance = instance.withEntries(map.name(), limits);
            } else if (entries.getOrDefault(map.name(), 0) != 1) {
                // A table of another size is another table, and its counts and its pick-up start afresh with it. A map
                // of one entry only stands in for one that the policy does not need.
                instance = instance.sharing(map.name(),
                    zone.name() + "/" + map.name() + "/" + zone.maxConnections() + "/v" + LAYOUT_VERSION);
            }
        }
        return instance;
    }

    private static MapEntry limitsOf(int rule, Handling handling) {
        MapDef map = Part.METER.program().map(Programs.LIMITS);
        byte[] key = new byte[map.keySize()];
        map.key().fields().getFirst().set(key, rule);
        byte[] value = new byte[map.valueSize()];
        Map.of("all.", handling.limit(), "each.", handling.perSource()).forEach((whose, limit) -> {
            map.value().field(whose + "interval").set(value, limit.interval());
            map.value().field(whose + "depth").set(value, limit.interval() * limit.burst());
            map.value().field(whose + "connections").set(value, limit.connections());
        });
        return new MapEntry(key, value);
    }

    private static List<MapEntry> first(byte[] value) {
        return List.of(new MapEntry(Programs.index(0), value));
    }

    private byte[] settings(PacketClass packets, int stamp, boolean trace) {
        Tracking tracking = policy.tracking();
        Layout layout = Programs.map(Programs.SETTINGS).value();
        byte[] value = new byte[layout.size()];
        layout.field("stamp").set(value, stamp);
        layout.field("may_open").set(value, bit(packets.mayOpen()));
        layout.field("may_reply").set(value, bit(packets.mayReply()));
        layout.field("loose").set(value, bit(tracking.loose()));
        layout.field("log_only").set(value, bit(variant.logOnly()));
        layout.field("fragments").set(value, bit(tracking.fragments()));
        layout.field("extension_headers").set(value, bit(tracking.extensionHeaders()));
        layout.field("trace").set(value, bit(trace));
        layout.field("pick_up_seconds").set(value, tracking.pickUpSeconds());
        layout.field("judges_unanswered").set(value, bit(judgesUnanswered));
        layout.field("shares").set(value, bit(shares()));
        layout.field("rejects_per_second").set(value, tracking.rejectsPerSecond());
        layout.field("source_rows").set(value, sizes.sourceRows());
        layout.field("seat_rows").set(value, sizes.seatRows());
        layout.field("pick_up_budget").set(value, sizes.pickUpBudget());
        layout.field("queue_length").set(value, sizes.queueLength());
        layout.field("stack_depth").set(value, sizes.stackDepth());
        layout.field("address_limit").set(value, tracking.maxPercentPerAddress() == 100 ? 0
            : Math.max(1, (long) zone.maxConnections() * tracking.maxPercentPerAddress() / 100));
        layout.field("records_per_second").set(value, tracking.denialsLoggedPerSecond());
        tracking.timeouts().forEach(
            (timeout, seconds) -> layout.field("timeouts." + timeout.leaf().replace('-', '_')).set(value, seconds));
        return value;
    }

    private static int bit(boolean flag) {
        return flag ? 1 : 0;
    }
}
