package org.oko.firewall.core.stage;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Layout;
import org.oko.bpf.MapDef;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.policy.Tracking;
import org.oko.firewall.core.policy.Zone;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.ProgramInstance;

/** The program instances of one zone, with their settings. */
final class Instances {
    /** Goes up when a map's layout changes its meaning, so that an upgrade does not read old entries anew. */
    private static final int LAYOUT_VERSION = 1;
    private static final byte[] EARLY = Programs.EARLY.elf();

    private final Tracking tracking;
    private final Zone zone;
    private final Profile profile;
    private final boolean logOnly;
    private final boolean holds;
    private final byte[] tracker;
    private final byte[] resumer;

    Instances(Policy policy, Zone zone, Profile profile, boolean logOnly, boolean holds) {
        this.tracking = policy.tracking();
        this.zone = zone;
        this.profile = profile;
        this.logOnly = logOnly;
        this.holds = holds;
        boolean full = profile == Profile.FULL;
        tracker = full ? Programs.sized(Programs.TRACK, zone.maxConnections()) : Programs.COMPACT.elf();
        resumer = full ? Programs.sized(Programs.RESUME, zone.maxConnections()) : new byte[0];
    }

    static String resumer(Zone zone) {
        return zone.name() + ".resume";
    }

    static String compactTracker(Zone zone) {
        return zone.name() + ".track";
    }

    List<ProgramInstance> with(int stamp, boolean trace) {
        if (profile == Profile.COMPACT) {
            byte[] row = Arrays.copyOf(settings(PacketClass.OPENS_OR_REPLIES, 0, false),
                Programs.COMPACT.map(Programs.ROWS).valueSize());
            return List.of(ProgramInstance.of(compactTracker(zone), tracker).withEntries(Programs.ROWS, first(row)));
        }
        List<ProgramInstance> instances = new ArrayList<>();
        for (PacketClass packets : PacketClass.values()) {
            instances.add(instance(packets.instance(zone.name()), tracker, Programs.TRACK,
                settings(packets, stamp, trace)));
        }
        instances.add(instance(resumer(zone), resumer, Programs.RESUME, settings(PacketClass.DENIED, stamp, trace)));
        if (holds) {
            instances.add(shared(ProgramInstance.of(FragmentRules.instance(zone), EARLY), Programs.EARLY));
        }
        return instances;
    }

    private ProgramInstance instance(String name, byte[] elf, BpfObject program, byte[] settings) {
        return shared(ProgramInstance.of(name, elf).withEntries(Programs.SETTINGS, first(settings)), program);
    }

    private ProgramInstance shared(ProgramInstance own, BpfObject program) {
        ProgramInstance instance = own;
        for (MapDef map : program.maps()) {
            if (!map.name().equals(Programs.SETTINGS)) {
                // A table of another size is another table, and its counts and its pick-up start afresh with it.
                instance = instance.sharing(map.name(),
                    zone.name() + "/" + map.name() + "/" + zone.maxConnections() + "/v" + LAYOUT_VERSION);
            }
        }
        return instance;
    }

    private static List<MapEntry> first(byte[] value) {
        return List.of(new MapEntry(Programs.index(0), value));
    }

    private byte[] settings(PacketClass packets, int stamp, boolean trace) {
        Layout layout = Programs.map(Programs.SETTINGS).value();
        byte[] value = new byte[layout.size()];
        layout.field("stamp").set(value, stamp);
        layout.field("may_open").set(value, bit(packets.mayOpen()));
        layout.field("may_reply").set(value, bit(packets.mayReply()));
        layout.field("loose").set(value, bit(tracking.loose()));
        layout.field("log_only").set(value, bit(logOnly));
        layout.field("fragments").set(value, bit(tracking.fragments()));
        layout.field("extension_headers").set(value, bit(tracking.extensionHeaders()));
        layout.field("trace").set(value, bit(trace));
        layout.field("pick_up_seconds").set(value, tracking.pickUpSeconds());
        TableSizes sizes = new TableSizes(zone.maxConnections());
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
