package org.oko.dapper.core.program;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Layout;
import org.oko.bpf.Target;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.Match;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageSpec;

/** The compiled program, and the stage that runs it on a switch with several maps. */
public final class DapperProgram {
    public static final String INSTANCE = "dapper";
    /** The connections in full tracking. */
    public static final String TRACKED = "tracked";
    /** The connections that have only counters. */
    public static final String COUNTED = "counted";
    public static final String TOTALS = "totals";
    public static final List<String> TABLES = List.of(TRACKED, COUNTED);
    /** In the order in which one connection can use them. */
    public static final List<String> QUEUES = List.of("summaries", "records");
    public static final BpfObject EXTENDED = load("dapper", Target.EXTENDED);

    private static final int GRE = 47;
    private static final int VXLAN_PORT = 4789;

    private DapperProgram() {
    }

    /** What the program could not do. */
    public record Totals(long untrackedPackets, long refusedPromotions, long lostRecords, long unreportedOpenings) {
        public static final Totals NONE = new Totals(0, 0, 0, 0);

        public static Totals of(byte[] value) {
            Layout layout = EXTENDED.map(TOTALS).value();
            return new Totals(layout.field("untracked_packets").get(value),
                layout.field("refused_promotions").get(value), layout.field("lost_records").get(value),
                layout.field("unreported_openings").get(value));
        }
    }

    static BpfObject load(String program, Target target) {
        String name = "/bpf/" + program + "." + target.label() + ".o";
        try (InputStream stream = DapperProgram.class.getResourceAsStream(name)) {
            if (stream == null) {
                throw new IllegalStateException("The build left out " + name);
            }
            return BpfObject.parse(stream.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static int capacity() {
        return TABLES.stream().mapToInt(table -> EXTENDED.map(table).maxEntries()).sum();
    }

    public static StageSpec stage(Settings settings) {
        List<Rule> rules = new ArrayList<>();
        for (Match ip : List.of(Match.ANY.ipv4(), Match.ANY.ipv6())) {
            rules.add(watching("watch-tcp", ip.tcp()));
            // The switch gives no protocol to a packet that a mirror has cut, or whose length is 0.
            rules.add(watching("watch-cut", ip.protocol(0)));
            rules.add(watching("watch-tunnels", ip.protocol(GRE)));
            rules.add(watching("watch-tunnels", ip.udp().destinationPort(VXLAN_PORT)));
        }
        return new StageSpec(List.of(new ProgramInstance(INSTANCE, EXTENDED.elf(), entries(settings), Map.of())),
            rules);
    }

    private static Rule watching(String name, Match match) {
        return Rule.named(name).match(match).program(INSTANCE).sendMaps(QUEUES.toArray(String[]::new)).pass();
    }

    /** The configured entries by map. The keys never change, so new settings need no new rules. */
    public static Map<String, List<MapEntry>> entries(Settings settings) {
        Layout layout = EXTENDED.map("settings").value();
        byte[] value = new byte[layout.size()];
        layout.field("interval_ns").set(value, settings.interval().toNanos());
        layout.field("chosen_interval_ns").set(value, settings.chosenInterval().toNanos());
        layout.field("idle_timeout_ns").set(value, settings.idleTimeout().toNanos());
        layout.field("brief_timeout_ns").set(value, Settings.LINGER.toNanos());
        layout.field("promote_after_bytes").set(value, settings.promoteAfterBytes());
        layout.field("chosen_count").set(value, settings.chosen().size());
        layout.field("slow_below_bytes").set(value, settings.slowBelowBps() / 8);
        layout.field("most_changes").set(value, settings.changesPerSecond());
        layout.field("most_openings").set(value, settings.openingsPerSecond());
        Map<String, List<MapEntry>> entries = new HashMap<>();
        entries.put("settings", List.of(new MapEntry(index(0), value)));
        List<MapEntry> chosen = new ArrayList<>();
        for (int i = 0; i < Settings.MAX_CHOSEN; i++) {
            IpPrefix prefix = i < settings.chosen().size() ? settings.chosen().get(i) : IpPrefix.ANY_V6;
            chosen.add(new MapEntry(index(i), encode(prefix)));
        }
        entries.put("chosen", chosen);
        return entries;
    }

    private static byte[] encode(IpPrefix prefix) {
        Layout layout = EXTENDED.map("chosen").value();
        byte[] mask = new byte[16];
        for (int bit = 0; bit < prefix.mappedLength(); bit++) {
            mask[bit / 8] |= (byte) (0x80 >> bit % 8);
        }
        byte[] value = new byte[layout.size()];
        layout.field("address").setBytes(value, prefix.address().mappedBytes());
        layout.field("mask").setBytes(value, mask);
        return value;
    }

    /** The key of an array's element. */
    public static byte[] index(int index) {
        return ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(index).array();
    }
}
