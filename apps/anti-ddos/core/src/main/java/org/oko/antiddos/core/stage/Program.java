package org.oko.antiddos.core.stage;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Layout;
import org.oko.bpf.MapDef;
import org.oko.bpf.Target;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.ProgramInstance;

/** The programs that the build compiles from {@code src/main/bpf}. */
enum Program {
    SAMPLER, RING_SAMPLER, REPLIES, KNOWN, POLICE, MATCHER, OUTBOUND, PATTERNS, PRESSURE, COOKIES, TRUNCATE, LISTENING,
    FROM_CLIENT, CLIENT_ERRORS, TO_CLIENT;

    /** What every program of the stage that has such a map shares, and what the proxy's stages share with it. */
    private static final Set<String> OF_THE_STAGE = Set.of("clients", "connections", "awaited", "talks", "heard",
        "trains", "sampled", "peers", "real_names", "asked_names", "refused", "silent", "idlers", "reply_caps");
    private static final Set<String> OF_THE_APP = Set.of("listeners", "proxy_state", "proven", "proxied", "copies");

    private final Map<Target, BpfObject> objects = new ConcurrentHashMap<>();

    byte[] elf(Target target) {
        return object(target).elf();
    }

    /** An instance for our own switch, with its maps shared. */
    ProgramInstance sharing(String name) {
        Map<String, String> shared = new HashMap<>();
        for (MapDef map : object(Target.EXTENDED).maps()) {
            if (OF_THE_STAGE.contains(map.name())) {
                shared.put(map.name(), map.name());
            } else if (OF_THE_APP.contains(map.name())) {
                shared.put(map.name(), ProgramInstance.ACROSS_STAGES + map.name());
            }
        }
        return new ProgramInstance(name, elf(Target.EXTENDED), Map.of(), shared);
    }

    /** Both targets lay out a map alike. */
    MapDef map(String name) {
        return object(Target.EXTENDED).map(name);
    }

    /** An entry of a map with numbers for keys. Fields that are not given are zero. */
    MapEntry entry(String map, long index, Map<String, Long> fields) {
        MapDef def = map(map);
        byte[] key = new byte[def.keySize()];
        byte[] value = new byte[def.valueSize()];
        def.key().fields().getFirst().set(key, index);
        fields.forEach((field, number) -> def.value().field(field).set(value, number));
        return new MapEntry(key, value);
    }

    /** Sets the four fields in which a program has a prefix: {@code to0}, {@code to_mask0} and so on. */
    static void putPrefix(Map<String, Long> fields, String name, IpPrefix prefix) {
        int length = prefix.mappedLength();
        fields.put(name + "0", Long.reverseBytes(prefix.address().high()));
        fields.put(name + "1", Long.reverseBytes(prefix.address().low()));
        fields.put(name + "_mask0", Long.reverseBytes(topBits(length)));
        fields.put(name + "_mask1", Long.reverseBytes(topBits(length - Long.SIZE)));
    }

    private static long topBits(int count) {
        return count <= 0 ? 0 : -1L << Long.SIZE - Math.min(count, Long.SIZE);
    }

    /** What the slots of these mitigations have dropped, by mitigation id. */
    Map<String, Long> drops(String map, List<MapEntry> entries, List<Mitigation> mitigations) {
        Layout layout = map(map).value();
        Map<String, Long> drops = new HashMap<>();
        for (MapEntry entry : entries) {
            mitigations.stream().filter(mitigation -> tag(mitigation) == layout.field("id").get(entry.value()))
                .forEach(mitigation -> drops.put(mitigation.id(), layout.field("dropped").get(entry.value())));
        }
        return drops;
    }

    /** Stands for a mitigation in a slot. It is positive. */
    static long tag(Mitigation mitigation) {
        return (mitigation.created() << 32 | Integer.toUnsignedLong(mitigation.id().hashCode())) & Long.MAX_VALUE;
    }

    /** Nanoseconds between packets, as {@code admit()} takes a rate. */
    static long gap(long packetsPerSecond) {
        return packetsPerSecond == 0 ? 0 : 1_000_000_000L / packetsPerSecond;
    }

    private BpfObject object(Target target) {
        return objects.computeIfAbsent(target, absent -> {
            String resource = "/bpf/" + name().toLowerCase(Locale.ROOT) + "." + target.label() + ".o";
            try (InputStream in = Program.class.getResourceAsStream(resource)) {
                if (in == null) {
                    throw new IOException(resource + " is not in this build");
                }
                return BpfObject.parse(in.readAllBytes());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }
}
