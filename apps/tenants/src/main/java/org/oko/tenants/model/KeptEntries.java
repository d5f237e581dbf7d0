package org.oko.tenants.model;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.app.Json;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.pipeline.ConfiguredEntries;
import org.oko.pipeline.MapEntry;

/** The entries that every switch gets with one program, by the name of the map, as the bulk store holds them. */
public record KeptEntries(Map<String, OfMap> maps) {
    public static final KeptEntries NONE = new KeptEntries(Map.of());

    private static final int MAX_ENTRIES = 10_000;
    private static final int MAX_BYTES = 256 << 10;

    /** There is at least one entry. */
    public record OfMap(MapType type, List<MapEntry> entries) {
        public OfMap {
            entries = List.copyOf(entries);
        }

        boolean hasShapeOf(MapDef map) {
            MapEntry first = entries.getFirst();
            return map.type() == type && map.keySize() == first.key().length && map.valueSize() == first.value().length;
        }
    }

    public KeptEntries {
        maps = Collections.unmodifiableMap(new TreeMap<>(maps));
    }

    public static KeptEntries of(TenantProgram program, Function<String, byte[]> contents) {
        String id = program.kept();
        return id == null ? NONE : Json.FIELDS.read(contents.apply(id), KeptEntries.class);
    }

    /** Empty if there are none. */
    public Optional<byte[]> content() {
        return maps.isEmpty() ? Optional.empty() : Optional.of(Json.FIELDS.bytes(this));
    }

    /** By map, for the maps of the object that have the name and shape that they were written to. */
    public Map<String, List<MapEntry>> forObject(BpfObject object) {
        return object.maps().stream()
            .filter(map -> maps.containsKey(map.name()) && maps.get(map.name()).hasShapeOf(map))
            .collect(Collectors.toMap(MapDef::name, this::in));
    }

    /** Those that go on to a new object. Refuses one that has no room for them, or would lose some unasked. */
    public KeptEntries carriedTo(BpfObject object, boolean mayDrop) {
        Map<String, List<MapEntry>> fitting = forObject(object);
        maps.forEach((name, kept) -> {
            if (!mayDrop && !fitting.containsKey(name)) {
                throw new IllegalArgumentException("map '" + name + "' has kept entries (" + kept.entries().size()
                    + "), and the new program has no map of that name, type and size of key and value; give "
                    + "'drop-kept' to load it without them");
            }
        });
        KeptEntries carried = NONE;
        for (Map.Entry<String, List<MapEntry>> kept : fitting.entrySet()) {
            carried = carried.replacing(object.map(kept.getKey()), kept.getValue());
        }
        return carried;
    }

    public Set<ByteBuffer> keysIn(MapDef map) {
        return in(map).stream().map(entry -> ByteBuffer.wrap(entry.key())).collect(Collectors.toSet());
    }

    public KeptEntries with(MapDef map, List<MapEntry> written) {
        Map<ByteBuffer, MapEntry> byKey = new LinkedHashMap<>();
        Stream.concat(in(map).stream(), written.stream())
            .forEach(entry -> byKey.put(ByteBuffer.wrap(entry.key()), entry));
        return replacing(map, List.copyOf(byKey.values()));
    }

    public KeptEntries without(MapDef map, List<byte[]> keys) {
        Set<ByteBuffer> gone = keys.stream().map(ByteBuffer::wrap).collect(Collectors.toSet());
        return replacing(map, in(map).stream().filter(entry -> !gone.contains(ByteBuffer.wrap(entry.key()))).toList());
    }

    public int size() {
        return maps.values().stream().mapToInt(map -> map.entries().size()).sum();
    }

    private List<MapEntry> in(MapDef map) {
        OfMap kept = maps.get(map.name());
        return kept == null ? List.of() : kept.entries();
    }

    private KeptEntries replacing(MapDef map, List<MapEntry> entries) {
        try {
            ConfiguredEntries.requireTakenBy(map);
            ConfiguredEntries.requireRoom(map, entries);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("the kept entries of map '" + map.name() + "': " + e.getMessage(), e);
        }
        Map<String, OfMap> changed = new TreeMap<>(maps);
        changed.compute(map.name(), (name, old) -> entries.isEmpty() ? null : new OfMap(map.type(), entries));
        KeptEntries next = new KeptEntries(changed);
        long bytes = changed.values().stream().flatMap(one -> one.entries().stream())
            .mapToLong(entry -> entry.key().length + entry.value().length).sum();
        if (next.size() > MAX_ENTRIES || bytes > MAX_BYTES) {
            throw new IllegalArgumentException("a program may keep " + MAX_ENTRIES + " entries and " + MAX_BYTES
                + " bytes of keys and values, and these would be " + next.size() + " and " + bytes);
        }
        return next;
    }
}
