package org.oko.plugin.admin.maps;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.NoSuchElementException;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.StageId;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.OkoSwitch;

/** Reads the objects of the instances that are in force. Each is parsed once. */
public final class Instances {
    private final Cache<ProgramInstance, BpfObject> parsed = CacheBuilder.newBuilder().weakKeys().maximumSize(256)
        .build();

    public BpfObject object(ProgramInstance instance) {
        return parsed.asMap().computeIfAbsent(instance, key -> BpfObject.parse(key.elf()));
    }

    /** The definition of a map, or a refusal that lists what there is instead. */
    public MapDef map(OkoSwitch device, StageId stage, String instance, String map) {
        StageSpec spec = device.stage(stage).inForce().orElse(StageSpec.EMPTY);
        BpfObject object = object(spec.instance(instance).orElseThrow(() -> new NoSuchElementException(device.id()
            + " has no instance '" + instance + "' in the " + stage + " stage; it has "
            + spec.instances().stream().map(ProgramInstance::name).toList())));
        return object.findMap(map).orElseThrow(() -> new NoSuchElementException("instance '" + instance
            + "' has no map '" + map + "'; it has " + object.maps().stream().map(MapDef::name).toList()));
    }
}
