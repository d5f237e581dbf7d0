package org.oko.antiddos.core.stage;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;
import org.oko.bpf.Target;
import org.oko.pipeline.MapEntry;

/** The programs that the build compiles from {@code src/main/bpf}. */
enum Program {
    SAMPLER, RING_SAMPLER, REPLIES, KNOWN, POLICE, MATCHER;

    private final Map<Target, BpfObject> objects = new ConcurrentHashMap<>();

    byte[] elf(Target target) {
        return object(target).elf();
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
