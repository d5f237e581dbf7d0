package org.oko.plugin.impl.reconcile;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.bpf.Target;
import org.oko.bpf.Verifier;
import org.oko.pipeline.Capabilities.Feature;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageId;
import org.oko.plugin.api.SwitchException;

/**
 * A declared instance, read and checked.
 *
 * @param object what is sent to the switch
 * @param sha256 of the declared ELF
 * @param fingerprint the same exactly when a loaded program can stand for this instance
 */
public record Instance(StageId stage, String owner, ProgramInstance declared, BpfObject object, String sha256,
        long fingerprint) {
    private static final long CACHE_BYTES = 16 << 20;
    /** One program often goes to hundreds of switches, and every audit plans it again. */
    private static final Cache<Source, BpfObject> OBJECTS = CacheBuilder.newBuilder().maximumWeight(CACHE_BYTES)
        .weigher((Source source, BpfObject object) -> object.elf().length).build();

    private record Source(String sha256, Target target) { }

    /**
     * Reads an instance. For the upstream target it applies the work-arounds, and refuses what would crash there.
     *
     * @throws SwitchException if the program or its configured entries are unfit
     */
    static Instance of(StageDefinition definition, ProgramInstance declared, Profile profile) {
        StageId stage = definition.id();
        String sha256 = BpfObject.hash(declared.elf());
        try {
            if (!profile.has(Feature.PREFIX_MAPS)) {
                requireNoPrefixMap(read(new Source(sha256, Target.EXTENDED), declared.elf()));
            }
            if (!profile.has(Feature.ANSWERS)) {
                profile.capabilities().lacksHelperOf(read(new Source(sha256, Target.EXTENDED), declared.elf()))
                    .ifPresent(why -> {
                        throw new SwitchException(SwitchException.Reason.UNSUPPORTED, why);
                    });
            }
            BpfObject object = read(new Source(sha256, profile.capabilities().target()), declared.elf());
            declared.requirePrefixesFit(object);
            declared.sharedMaps().keySet().forEach(object::mapId);
            declared.entries().forEach((map, entries) -> requireFit(object.map(map), entries));
            return new Instance(stage, definition.owner(), declared, object, sha256,
                Digests.of(Placement.token(stage), declared.name(), sha256, new TreeMap<>(declared.sharedMaps())));
        } catch (BpfException | SwitchException e) {
            throw refusal(declared.name(), e);
        }
    }

    private static void requireNoPrefixMap(BpfObject object) {
        for (MapDef map : object.maps()) {
            if (map.type() == MapType.PREFIX) {
                throw new SwitchException(SwitchException.Reason.UNSUPPORTED, "map '" + map.name()
                    + "' is a prefix map, and this switch has none; upstream Oko and older releases of ours lack them");
            }
        }
    }

    private static BpfObject read(Source source, byte[] elf) {
        BpfObject object = OBJECTS.getIfPresent(source);
        if (object == null) {
            object = BpfObject.parse(elf);
            if (source.target() == Target.UPSTREAM) {
                object = Verifier.prepare(object, Target.UPSTREAM);
            }
            OBJECTS.put(source, object);
        }
        return object;
    }

    /** Refuses entries whose sizes are not the map's. */
    public static void requireFit(MapDef map, List<MapEntry> entries) {
        for (MapEntry entry : entries) {
            if (entry.key().length != map.keySize() || entry.value().length != map.valueSize()) {
                throw new SwitchException(SwitchException.Reason.REFUSED, "map '" + map.name() + "' has keys of "
                    + map.keySize() + " bytes and values of " + map.valueSize() + ", not " + entry.key().length
                    + " and " + entry.value().length);
            }
        }
    }

    /** For a dry run, in which the switch's own verifier has no say. */
    public void verify() {
        try {
            Verifier.verify(object).orThrow();
        } catch (BpfException e) {
            throw refusal(name(), e);
        }
    }

    private static SwitchException refusal(String name, RuntimeException cause) {
        return new SwitchException(cause instanceof SwitchException known ? known.reason()
            : SwitchException.Reason.REFUSED, "program '" + name + "': " + cause.getMessage(), cause);
    }

    public String name() {
        return declared.name();
    }

    public List<MapDef> maps() {
        return object.maps();
    }

    /** What a switch that lists its programs gives back. */
    public String label() {
        return InstalledProgram.labelPrefix(stage) + Long.toHexString(fingerprint) + ":" + name();
    }

    /** The switch's names of the shared maps, by map id. */
    public Map<Integer, String> bindings() {
        Map<Integer, String> bindings = new HashMap<>();
        for (int map = 0; map < maps().size(); map++) {
            int id = map;
            binding(map).ifPresent(name -> bindings.put(id, name));
        }
        return bindings;
    }

    /** The shape is part of the name, so a map whose shape changes is a new one. The capacity comes last. */
    Optional<String> binding(int mapId) {
        MapDef map = maps().get(mapId);
        return Optional.ofNullable(declared.sharedMaps().get(map.name())).map(shared ->
            (shared.startsWith(ProgramInstance.ACROSS_STAGES) ? "oko:/" + owner + ":"
                : InstalledProgram.labelPrefix(stage)) + shared + ":" + map.type().id() + ":" + map.keySize() + ":"
                + map.valueSize() + ":" + map.maxEntries());
    }

    List<MapEntry> entries(int mapId) {
        return declared.entries().getOrDefault(maps().get(mapId).name(), List.of());
    }
}
