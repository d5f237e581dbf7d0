package org.oko.vswitch.kernel;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.oko.bpf.BpfException;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;
import org.oko.vswitch.flow.Flow;

/**
 * Rules of one table that have the same mask and different values, so that a packet matches at most one. A table is a
 * list of steps that are tried in turn.
 */
final class Step {
    private final List<Long> mask;
    private final List<Flow> flows = new ArrayList<>();
    /** The rules' values under each mask that they have been compared by. */
    private final Map<List<Long>, Set<List<Long>>> views = new HashMap<>();

    private Step(List<Long> mask) {
        this.mask = mask;
    }

    /** Puts each rule in the latest step of its mask, unless that would take it past a rule that it overlaps. */
    static List<Step> plan(List<Flow> table, int maxSteps) {
        List<Step> steps = new ArrayList<>();
        Map<List<Long>, Integer> latest = new HashMap<>();
        for (Flow flow : table) {
            List<Long> mask = maskOf(flow.match());
            Integer index = latest.get(mask);
            if (index == null || steps.subList(index, steps.size()).stream().anyMatch(step -> step.overlaps(flow))) {
                if (steps.size() == maxSteps) {
                    throw new BpfException("Table " + flow.table() + " has too many kinds of match for the kernel "
                        + "datapath: it would take more than " + maxSteps + " steps to search");
                }
                index = steps.size();
                latest.put(mask, index);
                steps.add(new Step(mask));
            }
            steps.get(index).add(flow);
        }
        steps.forEach(step -> step.views.clear());
        return steps;
    }

    static List<Long> maskOf(Match match) {
        return words(match::maskWord);
    }

    List<Flow> flows() {
        return flows;
    }

    long mask(int word) {
        return mask.get(word);
    }

    /** The words of the key that the rules look at. */
    int[] usedWords() {
        return IntStream.range(0, Field.KEY_WORDS).filter(word -> mask.get(word) != 0).toArray();
    }

    private void add(Flow flow) {
        flows.add(flow);
        views.forEach((common, values) -> values.add(under(flow, common)));
    }

    private boolean overlaps(Flow flow) {
        if (flows.size() < 8) {
            return flows.stream().anyMatch(other -> other.match().overlaps(flow.match()));
        }
        List<Long> common = words(word -> mask.get(word) & flow.match().maskWord(word));
        return views.computeIfAbsent(common, key -> flows.stream().map(other -> under(other, key))
            .collect(Collectors.toCollection(HashSet::new))).contains(under(flow, common));
    }

    /** The words are stirred, since rules often differ in a way that a list's hash code would cancel. */
    private static List<Long> under(Flow flow, List<Long> mask) {
        return words(word -> (flow.match().valueWord(word) & mask.get(word)) * 0x9e3779b97f4a7c15L);
    }

    private static List<Long> words(IntFunction<Long> word) {
        return IntStream.range(0, Field.KEY_WORDS).mapToObj(word).toList();
    }
}
