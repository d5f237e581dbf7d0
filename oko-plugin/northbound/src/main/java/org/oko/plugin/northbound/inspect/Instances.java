package org.oko.plugin.northbound.inspect;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.NoSuchElementException;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.northbound.model.Names;

/** Reads the objects of the instances that are in force. Each is parsed once. */
public final class Instances {
    private final Cache<ProgramInstance, BpfObject> parsed = CacheBuilder.newBuilder().weakKeys().maximumSize(256)
        .build();

    BpfObject object(ProgramInstance instance) {
        return parsed.asMap().computeIfAbsent(instance, key -> BpfObject.parse(key.elf()));
    }

    /** The definition of a map, or a refusal that lists what there is instead. */
    MapDef map(OkoSwitch device, Stage stage, String instance, String map) {
        StageSpec spec = device.inForce(stage).orElse(StageSpec.EMPTY);
        BpfObject object = object(spec.instance(instance).orElseThrow(() -> new NoSuchElementException(device.id()
            + " has no instance '" + instance + "' in the " + Names.of(stage) + " stage; it has "
            + spec.instances().stream().map(ProgramInstance::name).toList())));
        return object.findMap(map).orElseThrow(() -> new NoSuchElementException("instance '" + instance
            + "' has no map '" + map + "'; it has " + object.maps().stream().map(MapDef::name).toList()));
    }
}
