package org.oko.deployments.rules;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Layout;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.bpf.Target;
import org.oko.deployments.library.Variants;
import org.oko.deployments.model.Deployment;
import org.oko.deployments.model.RuleConfig;
import org.oko.pipeline.Action;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.ConfiguredEntries;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageId;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.admin.maps.BadInput;
import org.oko.plugin.admin.maps.MapText;

/** Turns releases into what their stage should hold. One translation serves every switch of a target. */
public final class Specs {
    private record Key(String digest, Target target) {
    }

    private final Variants variants;
    private final Cache<Key, StageSpec> translated = CacheBuilder.newBuilder().maximumSize(1024).softValues().build();

    public Specs(Variants variants) {
        this.variants = variants;
    }

    /** Of those releases that are in the stage. */
    public StageSpec of(StageId stage, Collection<Release> releases, Capabilities capabilities) {
        List<StageSpec> parts = releases.stream().filter(release -> release.deployment().stage().equals(stage))
            .map(release -> of(release, capabilities)).toList();
        return new StageSpec(parts.stream().flatMap(part -> part.instances().stream()).toList(),
            parts.stream().flatMap(part -> part.rules().stream()).toList());
    }

    /** Refuses a release that this switch cannot run, or whose sets are missing. */
    public StageSpec of(Release release, Capabilities capabilities) {
        if (release.deployment().runsEarly() && !capabilities.has(Capabilities.Feature.STAGES)) {
            throw new IllegalArgumentException("this switch has no place for a stage before the firewall, which "
                + "'before-firewall' needs");
        }
        return SetBinding.bind(of(release, capabilities.target()), release.deployment(), release.sets(), capabilities);
    }

    /** Without its sets. Refuses a release that no switch of the target can run. */
    StageSpec of(Release release, Target target) {
        Key key = new Key(release.digest(), target);
        StageSpec spec = translated.getIfPresent(key);
        if (spec == null) {
            spec = translate(release, target);
            translated.put(key, spec);
        }
        return spec;
    }

    private StageSpec translate(Release release, Target target) {
        Deployment deployment = release.deployment();
        if (deployment.rules().isEmpty()) {
            throw new IllegalArgumentException("needs at least one rule");
        }
        Map<String, Deployment.Instance> instances = new TreeMap<>();
        deployment.instances().forEach(instance -> instances.put(instance.name(), instance));
        for (RuleConfig rule : deployment.rules()) {
            Rules.instance(rule).filter(name -> !instances.containsKey(name)).ifPresent(name -> {
                if (!name.equals(Deployment.MAIN)) {
                    throw new IllegalArgumentException("rule '" + rule.name() + "' names the instance '" + name
                        + "', which is not in the list 'instance'");
                }
                instances.put(name, new Deployment.Instance(name, List.of(), List.of()));
            });
        }
        byte[] elf = release.program().elf(target);
        List<Rule> rules = Rules.read(deployment);
        return new StageSpec(instances.values().stream().map(instance ->
            BadInput.in("instance '" + instance.name() + "'", () ->
                instance(deployment, instance, variants.prepare(elf, target, instance.parameters()), rules)))
            .toList(), rules);
    }

    private static ProgramInstance instance(Deployment deployment, Deployment.Instance config, BpfObject object,
            List<Rule> rules) {
        String name = Deployment.qualify(deployment.name(), config.name());
        Map<String, List<MapEntry>> entries = new HashMap<>();
        Map<String, String> shared = new HashMap<>();
        object.maps().forEach(map -> shared.put(map.name(), sharedName(name, deployment.program(), map)));
        for (Deployment.MapConfig map : config.maps()) {
            MapDef definition = object.map(map.name());
            if (Boolean.FALSE.equals(map.carryOver())) {
                shared.remove(map.name());
            }
            if (map.set() != null && definition.type() != MapType.PREFIX) {
                throw new IllegalArgumentException("map '" + map.name() + "' is no prefix map, and takes no set");
            }
            if (!map.entries().isEmpty()) {
                entries.put(map.name(), BadInput.in("map '" + map.name() + "'", () -> entries(definition, map)));
            }
        }
        rules.stream().filter(rule -> name.equals(rule.instance())).flatMap(Specs::pushedMaps).forEach(map -> {
            if (object.map(map).type().isSketch()) {
                throw new IllegalArgumentException("map '" + map + "' keeps no keys, so it cannot be sent");
            }
        });
        return new ProgramInstance(name, object.elf(), entries, shared);
    }

    /** The maps that the rule's actions push. */
    public static Stream<String> pushedMaps(Rule rule) {
        return rule.actions().stream()
            .flatMap(action -> action instanceof Action.SendMaps send ? send.maps().stream() : Stream.empty());
    }

    /** The name changes with the map's definition, so that a new version never reads bytes of another layout. */
    private static String sharedName(String instance, String program, MapDef map) {
        return Release.digestOf(List.of(instance, program, map.name(), map.type().id(), map.maxEntries(),
            map.hashFunctions(), describe(map.key()), describe(map.value())));
    }

    private static String describe(Layout layout) {
        return layout.size() + layout.fields().stream()
            .map(field -> field.name() + "@" + field.offset() + "+" + field.size()).toList().toString();
    }

    private static List<MapEntry> entries(MapDef map, Deployment.MapConfig config) {
        if (map.type() == MapType.PREFIX) {
            throw new IllegalArgumentException("a prefix map takes a 'set', and no entries");
        }
        ConfiguredEntries.requireTakenBy(map);
        List<MapEntry> entries = new MapText(map.key(), map.value()).entries(config.entries());
        ConfiguredEntries.requireRoom(map, entries);
        return entries;
    }
}
