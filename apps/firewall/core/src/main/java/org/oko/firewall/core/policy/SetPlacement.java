package org.oko.firewall.core.policy;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.packet.PrefixSet;

/**
 * Decides which rules look their sets up in maps, and writes out the sets of the others. It refuses a policy that is
 * then too large, by the rule that takes the most.
 */
final class SetPlacement {
    /**
     * A rule with sets runs a program for a packet and another for its mirror image, and Linux lets a packet meet 32
     * programs and stages. This leaves half of them to the tracker and to other apps.
     */
    static final int MAX_MAPPED_RULES_A_PACKET = 8;
    /** Each pair of a source and a destination set is two programs for the switch to load. */
    static final int MAX_MAPPED_PAIRS = 64;

    private static final String NO_MAP = "one packet may fit the other conditions of " + MAX_MAPPED_RULES_A_PACKET
        + " rules with maps, and a policy has maps for " + MAX_MAPPED_PAIRS + " pairs of source and destination sets";

    /** No two rules of a layer overlap, so a packet meets at most one of each. */
    private final List<List<Ace>> layers =
        Stream.<List<Ace>>generate(ArrayList::new).limit(MAX_MAPPED_RULES_A_PACKET).toList();
    private final Set<Ends> pairs = new HashSet<>();

    private SetPlacement() {
    }

    /** For a switch with prefix maps. Shared sets come first, as they may grow to any size, and then the largest. */
    static List<Ace> inMaps(List<Ace> aces, Map<SetName, PrefixSet> own) {
        Expansion expansion = new Expansion(own);
        Map<String, Long> matches = new HashMap<>();
        aces.forEach(ace -> matches.put(ace.name(), namesShared(ace) ? Long.MAX_VALUE : expansion.matches(ace)));
        SetPlacement placement = new SetPlacement();
        Set<String> mapped = new HashSet<>();
        for (Ace ace : aces.stream().filter(ace -> !ace.ends().isAny() && !ace.boxes().isEmpty())
                .sorted(Comparator.comparing((Ace each) -> matches.get(each.name())).reversed()).toList()) {
            if (placement.admit(ace)) {
                mapped.add(ace.name());
                matches.put(ace.name(), ace.boxes().stream().mapToLong(Box::masks).sum() * ace.traits().masks());
            } else if (namesShared(ace)) {
                throw refuse(ace, "a shared set needs a map, and none is left: " + NO_MAP);
            }
        }
        requireRoom(aces, matches, mapped, "no map is left: " + NO_MAP);
        return aces.stream().map(ace -> mapped.contains(ace.name()) ? ace : expansion.of(ace)).toList();
    }

    /** For a switch without them. */
    static List<Ace> inRules(List<Ace> aces, Map<SetName, PrefixSet> sets) {
        Expansion expansion = new Expansion(sets);
        requireRoom(aces, aces.stream().collect(Collectors.toMap(Ace::name, expansion::matches)), Set.of(),
            "this switch has no prefix maps");
        return aces.stream().map(expansion::of).toList();
    }

    private boolean admit(Ace ace) {
        if (pairs.size() == MAX_MAPPED_PAIRS && !pairs.contains(ace.ends())) {
            return false;
        }
        for (List<Ace> layer : layers) {
            if (layer.stream().noneMatch(ace::overlaps)) {
                layer.add(ace);
                pairs.add(ace.ends());
                return true;
            }
        }
        return false;
    }

    private static boolean namesShared(Ace ace) {
        return ace.ends().sets().anyMatch(SetName::isShared);
    }

    private static void requireRoom(List<Ace> aces, Map<String, Long> matches, Set<String> mapped, String whyNoMap) {
        // In floating point, because products of large sets could overflow the sum.
        if (matches.values().stream().mapToDouble(Long::doubleValue).sum() <= Policy.MAX_MATCHES) {
            return;
        }
        Ace largest = aces.stream().max(Comparator.comparing(ace -> matches.get(ace.name()))).orElseThrow();
        String sets = largest.ends().sets().distinct().map(SetName::toString).collect(Collectors.joining(" and "));
        throw refuse(largest, "the policy expands to more than " + Policy.MAX_MATCHES + " OpenFlow matches, and this "
            + "rule to the most, " + matches.get(largest.name()) + ". A rule takes sources x destinations x port masks"
            + (largest.traits().masks() > 1 ? " x length and TTL masks" : "")
            + (sets.isEmpty() || mapped.contains(largest.name()) ? ""
                : ", and each prefix of " + sets + " counts, because " + whyNoMap));
    }

    private static PolicyException refuse(Ace ace, String why) {
        return new PolicyException(List.of("aces", "ace", ace.name()), "rule '" + ace.name() + "': " + why);
    }
}
