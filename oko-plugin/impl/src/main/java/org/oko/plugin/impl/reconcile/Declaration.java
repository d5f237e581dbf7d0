package org.oko.plugin.impl.reconcile;

import com.google.common.math.LongMath;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.bpf.Target;
import org.oko.pipeline.Action;
import org.oko.pipeline.Capabilities.Feature;
import org.oko.pipeline.Field;
import org.oko.pipeline.Next;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.openflow.wire.Dialect;

/** A stage's spec, checked against what one switch can do. */
public record Declaration(StageSpec spec, List<Instance> instances) {
    /** The SEND_MAPS action has a bit for each of the first 32 maps. */
    private static final int MAX_PUSHED_MAPS = Integer.SIZE;

    /**
     * Checks a spec.
     *
     * @throws SwitchException if the switch would refuse it, or take it and then misbehave
     */
    public static Declaration of(StageDefinition stage, StageSpec spec, Profile profile) {
        Target target = profile.capabilities().target();
        Map<String, Instance> byName = new HashMap<>();
        Map<String, String> firstUser = new HashMap<>();
        List<Instance> instances =
            spec.instances().stream().map(each -> Instance.of(stage, each, profile)).toList();
        checkBudget(stage, spec, instances);
        for (Instance instance : instances) {
            byName.put(instance.name(), instance);
            checkSize(instance, profile);
            checkSharing(instance, firstUser, profile);
        }
        for (Rule rule : spec.rules()) {
            if (rule.actions().contains(new Action.Output(Action.Output.HOLD))
                    && !profile.has(Feature.HOLD_FRAGMENTS)) {
                throw unsupported("rule '" + rule.name() + "' holds fragments, which this switch cannot do");
            }
            if ((rule.match().has(Field.IP_LENGTH) || rule.match().has(Field.IP_TTL))
                    && !profile.has(Feature.LENGTH_AND_TTL)) {
                throw unsupported("rule '" + rule.name() + "' matches on length or TTL, which this switch cannot do");
            }
            if (rule.instance() != null) {
                checkPushes(rule, byName.get(rule.instance()));
                if (target == Target.UPSTREAM) {
                    checkForUpstream(rule, spec.rules());
                }
            }
        }
        return new Declaration(spec, instances);
    }

    /**
     * The steps from the situation to this declaration.
     *
     * @param freeIds gives an id for each program that has to be loaded
     * @throws SwitchException if there is no safe way
     */
    public Plan plan(Situation situation, IntSupplier freeIds) {
        Plan plan = new Plan();
        new ProgramPlanner(situation, plan).plan(spec, instances, freeIds);
        new RulePlanner(situation, plan).plan(spec.rules());
        return plan;
    }

    /** The steps that take back a failed plan when no earlier declaration is known. The rules in force stay. */
    public static Plan abandon(Situation situation, Set<Integer> loaded) {
        Plan plan = new Plan();
        new RulePlanner(situation, plan).clearIdleBanks();
        new ProgramPlanner(situation, plan).retireUnused(loaded);
        if (!situation.place().hasOwnTables()) {
            plan.switchOver.addAll(TableLayout.whileVacant(situation.place(), situation.snapshot()));
        }
        return plan;
    }

    private static void checkBudget(StageDefinition stage, StageSpec spec, List<Instance> instances) {
        Map<Object, Long> mapBytes = new HashMap<>();
        for (Instance instance : instances) {
            for (int id = 0; id < instance.maps().size(); id++) {
                MapDef map = instance.maps().get(id);
                mapBytes.put(instance.binding(id).map(Object.class::cast).orElse(List.of(instance.name(), id)),
                    map.type() == MapType.PREFIX ? spec.prefixes(instance.declared(), map.name()).memory()
                        : map.maxEntries() * ((long) map.keySize() + map.valueSize()));
            }
        }
        checkBudget(stage, "rules", spec.rules().size(), stage.budget().rules());
        checkBudget(stage, "programs", instances.size(), stage.budget().programs());
        checkBudget(stage, "bytes of maps", mapBytes.values().stream().reduce(0L, LongMath::saturatedAdd),
            stage.budget().mapBytes());
    }

    private static void checkBudget(StageDefinition stage, String what, long asked, long allowed) {
        if (asked > allowed) {
            throw new SwitchException(SwitchException.Reason.REFUSED,
                "stage '" + stage.id() + "' may hold " + allowed + " " + what + ", not " + asked);
        }
    }

    private static void checkSize(Instance instance, Profile profile) {
        int size = instance.object().elf().length;
        if (size > Dialect.LoadProgram.MAX_ELF && !profile.has(Feature.LARGE_PROGRAMS)) {
            throw unsupported("program '" + instance.name() + "' has " + size + " bytes, and this switch takes at most "
                + Dialect.LoadProgram.MAX_ELF);
        }
    }

    private static void checkSharing(Instance instance, Map<String, String> firstUser, Profile profile) {
        for (String shared : instance.declared().sharedMaps().values()) {
            String other = firstUser.putIfAbsent(shared, instance.name());
            if (other != null && !profile.has(Feature.SHARED_MAPS)) {
                throw unsupported("programs '" + other + "' and '" + instance.name() + "' share the map '" + shared
                    + "', which this switch cannot do");
            }
        }
    }

    private static void checkPushes(Rule rule, Instance instance) {
        for (Action action : rule.actions()) {
            for (String map : action instanceof Action.SendMaps(List<String> maps) ? maps : List.<String>of()) {
                if (instance.object().findMap(map).isEmpty() || instance.object().mapId(map) >= MAX_PUSHED_MAPS) {
                    throw new SwitchException(SwitchException.Reason.REFUSED, "rule '" + rule.name() + "' sends '" + map
                        + "', which is not among the first " + MAX_PUSHED_MAPS + " maps of '" + instance.name() + "'");
                }
            }
        }
    }

    private static void checkForUpstream(Rule rule, List<Rule> rules) {
        // The length prologue trusts the IP header, which the switch checks only for rules that match the protocol.
        if (!rule.match().has(Field.IP_PROTO)) {
            throw unsupported("rule '" + rule.name() + "' has a program, so on this switch it must match an IP "
                + "protocol: only then can the program know the packet's length");
        }
        boolean samples = rule.actions().stream().anyMatch(Action.Controller.class::isInstance);
        if (samples && !(rule.next() instanceof Next.Drop)) {
            rules.stream().filter(other -> other.instance() != null && other.table() == rule.table()
                && other.priority() > rule.priority() && other.match().overlaps(rule.match())).findFirst()
                .ifPresent(other -> {
                    throw unsupported("rule '" + rule.name() + "' sends to the controller after the program of rule '"
                        + other.name() + "' has missed, and this switch would drop those packets; put it first");
                });
        }
    }

    private static SwitchException unsupported(String message) {
        return new SwitchException(SwitchException.Reason.UNSUPPORTED, message);
    }
}
