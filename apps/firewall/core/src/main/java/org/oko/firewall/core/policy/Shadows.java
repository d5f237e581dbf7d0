package org.oko.firewall.core.policy;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.IpPrefix;

/**
 * Finds the rules that can never decide, because earlier ones take all their packets, alone or together. The search
 * for each rule is bounded, so an intricate cover may go unreported; what is reported is always true, whatever
 * the shared sets hold.
 */
public final class Shadows {
    private static final int STEPS_A_BOX = 500;
    /** A rule is written out if that takes no more boxes, so that parts of its sets can add up to a cover. */
    private static final int FEW_BOXES = 32;
    /** For the whole policy: how many boxes are looked at to try the prefixes of larger sets one by one. */
    private static final int LOOKS_FOR_PIECES = 1_000_000;

    /** A rule that never decides, and the earlier ones that take its packets. None do if it matches nothing. */
    public record Shadow(String name, List<String> shadowedBy) {
    }

    private final BoxIndex earlier = new BoxIndex();
    private final NavigableSet<IpPrefix> sources = new TreeSet<>();
    private final NavigableSet<IpPrefix> destinations = new TreeSet<>();
    private final Policy policy;
    private final Expansion expansion;
    private int steps;
    private long looks;
    private long looksForPieces;

    private Shadows(Policy policy) {
        this.policy = policy;
        expansion = new Expansion(policy.sets());
    }

    public static List<Shadow> in(Policy policy) {
        return new Shadows(policy).search(policy.aces());
    }

    private List<Shadow> search(List<Ace> aces) {
        List<Shadow> shadows = new ArrayList<>();
        for (int place = 0; place < aces.size(); place++) {
            Ace ace = simplified(aces.get(place));
            Set<Integer> by = new TreeSet<>();
            if (ace.boxes().stream().allMatch(box -> isCovered(ace, box, by))) {
                shadows.add(new Shadow(ace.name(), by.stream().map(at -> aces.get(at).name()).toList()));
                continue;
            }
            earlier.add(place, ace);
            for (Box box : ace.boxes()) {
                sources.add(box.source());
                destinations.add(box.destination());
            }
        }
        return shadows;
    }

    private Ace simplified(Ace ace) {
        return ace.ends().sets().noneMatch(SetName::isShared) && expansion.boxes(ace) <= FEW_BOXES ? expansion.of(ace)
            : ace;
    }

    /** Tries the rule's sources as a whole, and then each by itself. */
    private boolean isCovered(Ace ace, Box box, Set<Integer> by) {
        return isCoveredFrom(ace, box, box.source(), by) || allPieces(ace.ends().source(), box.source(), by,
            (source, used) -> isCoveredFrom(ace, box, source, used));
    }

    private boolean isCoveredFrom(Ace ace, Box box, IpPrefix source, Set<Integer> by) {
        BiPredicate<IpPrefix, Set<Integer>> covered = (destination, used) -> {
            steps = STEPS_A_BOX;
            return covers(ace, box, source, destination, used);
        };
        return covered.test(box.destination(), by)
            || allPieces(ace.ends().destination(), box.destination(), by, covered);
    }

    private boolean allPieces(@Nullable SetName set, IpPrefix family, Set<Integer> by,
            BiPredicate<IpPrefix, Set<Integer>> covered) {
        Set<Integer> used = new TreeSet<>();
        boolean all = set != null && !set.isShared() && expansion.prefixes(set, family).allMatch(piece -> {
            long before = looks;
            boolean isCovered = looksForPieces < LOOKS_FOR_PIECES && covered.test(piece, used);
            looksForPieces += looks - before;
            return isCovered;
        });
        if (all) {
            by.addAll(used);
        }
        return all;
    }

    private boolean covers(Ace ace, Box box, IpPrefix source, IpPrefix destination, Set<Integer> by) {
        if (steps-- <= 0) {
            return false;
        }
        List<BoxIndex.Entry> candidates = new ArrayList<>();
        earlier.containing(source, destination, entries -> {
            looks += entries.size();
            entries.stream().filter(entry -> applies(entry, ace, box)
                && holds(entry.ace().ends().source(), ace.ends().source(), source)
                && holds(entry.ace().ends().destination(), ace.ends().destination(), destination))
                .forEach(candidates::add);
        });
        candidates.sort(Comparator.comparingInt(BoxIndex.Entry::place));
        Set<Integer> used = new TreeSet<>();
        boolean covered = coversPorts(candidates, box.first(), box.second(), used);
        if (!covered) {
            used.clear();
            covered = splits(sources, source)
                && halves(source).stream().allMatch(half -> covers(ace, box, half, destination, used));
        }
        if (!covered) {
            used.clear();
            covered = splits(destinations, destination)
                && halves(destination).stream().allMatch(half -> covers(ace, box, source, half, used));
        }
        if (covered) {
            by.addAll(used);
        }
        return covered;
    }

    private static boolean applies(BoxIndex.Entry entry, Ace ace, Box box) {
        Box other = entry.box();
        return other.second().overlaps(box.second()) && other.first().overlaps(box.first())
            && (other.protocol() == Protocols.ANY || other.protocol() == box.protocol())
            && entry.ace().traits().includes(ace.traits())
            && (entry.ace().zone() == null || Objects.equals(entry.ace().zone(), ace.zone()))
            && (entry.ace().ingressPort() == null || Objects.equals(entry.ace().ingressPort(), ace.ingressPort()));
    }

    /** Whether an earlier rule's set holds all that a later rule's set has within the prefix. */
    private boolean holds(@Nullable SetName set, @Nullable SetName later, IpPrefix prefix) {
        return set == null || later != null && set.includes(later)
            || !set.isShared() && policy.set(set).contains(prefix);
    }

    /** Cuts the first candidate that holds the rectangle's corner out of it, and goes on with what is left. */
    private boolean coversPorts(List<BoxIndex.Entry> candidates, Range first, Range second, Set<Integer> by) {
        if (first.low() > first.high() || second.low() > second.high()) {
            return true;
        }
        BoxIndex.Entry corner = candidates.stream()
            .filter(entry -> entry.box().first().contains(first.low()) && entry.box().second().contains(second.low()))
            .findFirst().orElse(null);
        if (corner == null || steps-- <= 0) {
            return false;
        }
        by.add(corner.place());
        int firstEnd = Math.min(first.high(), corner.box().first().high());
        return coversPorts(candidates, new Range(first.low(), firstEnd),
                new Range(corner.box().second().high() + 1, second.high()), by)
            && coversPorts(candidates, new Range(firstEnd + 1, first.high()), second, by);
    }

    /** Looking at the halves helps only if earlier rules name something within each. */
    private static boolean splits(NavigableSet<IpPrefix> named, IpPrefix prefix) {
        return !prefix.isHost() && halves(prefix).stream().allMatch(half -> {
            IpPrefix next = named.ceiling(half);
            return next != null && half.contains(next);
        });
    }

    private static List<IpPrefix> halves(IpPrefix prefix) {
        int length = prefix.length() + 1;
        return List.of(new IpPrefix(prefix.address(), length), new IpPrefix(prefix.last(), length));
    }
}
