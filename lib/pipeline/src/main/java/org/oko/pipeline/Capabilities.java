package org.oko.pipeline;

import java.util.Comparator;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Helper;
import org.oko.bpf.Target;

/**
 * What a switch can do. Apps ask this, and never which kind of switch it is.
 *
 * @param target what its programs must be compiled for
 * @param staleVerdicts whether a packet can skip a program and get an earlier packet's verdict
 * @param ruleBudget how many more rules with programs it takes
 * @param maxDumpBytes the most that {@code 20 + Σ(16 + entries × (key + value))} may be in a dump
 */
public record Capabilities(Set<Feature> features, Target target, boolean staleVerdicts, int ruleBudget,
        long maxDumpBytes) {
    /** Our own switch. */
    public static final Capabilities EXTENDED = new Capabilities(EnumSet.allOf(Feature.class), Target.EXTENDED, false,
        Integer.MAX_VALUE, Long.MAX_VALUE);
    /** Upstream Oko, freshly started. */
    public static final Capabilities UPSTREAM = new Capabilities(Set.of(), Target.UPSTREAM, true, 255, 65_535);

    /** The extensions. The ordinal is the bit in the capabilities reply. */
    public enum Feature {
        SEND_MAPS,
        /** Dumps of any size, and dump and clear in one step. */
        LARGE_DUMPS,
        MAP_LOOKUP_DELETE,
        /** Unloading, and the list of loaded programs. */
        UNLOAD,
        ERROR_TEXT,
        SHARED_MAPS,
        EXPIRING_MAPS,
        QUEUE_MAPS,
        ATOMIC_BATCHES,
        BOUNDED_LOOPS,
        LARGE_PROGRAMS,
        SEVERAL_MAPS,
        /** Stages with tables of their own, apart from OpenFlow's. */
        STAGES,
        /** Says whether maps would fit, without allocating them. */
        CHECK_MAPS,
        /** Longest-prefix maps, which {@link ProgramInstance#withPrefixes} fills. */
        PREFIX_MAPS,
        /** Programs that answer or change their packet, and every helper that is not {@link Helper#isBasic basic}. */
        ANSWERS,
        /** The port {@link Action.Output#HOLD}. */
        HOLD_FRAGMENTS,
        /** The fields {@link Field#IP_LENGTH} and {@link Field#IP_TTL}. */
        LENGTH_AND_TTL,
        /** Stages with a {@link Tenancy}. */
        TENANTS
    }

    public Capabilities {
        features = Set.copyOf(features);
    }

    public boolean has(Feature feature) {
        return features.contains(feature);
    }

    /** Why the switch cannot run a program, if that calls a helper which it lacks. */
    public Optional<String> lacksHelperOf(BpfObject object) {
        return has(Feature.ANSWERS) ? Optional.empty() : object.helpers().filter(helper -> !helper.isBasic())
            .max(Comparator.comparing(Helper::sends)).map(helper -> "it calls oko_" + helper.label()
                + ", and this switch has no programs that answer; upstream Oko and older releases of ours lack them");
    }

    public Capabilities without(Feature lacking) {
        return new Capabilities(features.stream().filter(feature -> feature != lacking).collect(Collectors.toSet()),
            target, staleVerdicts, ruleBudget, maxDumpBytes);
    }

    public Capabilities withRuleBudget(int rules) {
        return new Capabilities(features, target, staleVerdicts, rules, maxDumpBytes);
    }
}
