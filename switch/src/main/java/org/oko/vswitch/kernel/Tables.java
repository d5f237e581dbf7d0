package org.oko.vswitch.kernel;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowAction;
import org.oko.vswitch.flow.Instructions;
import org.oko.vswitch.kernel.sys.MapHandle;

/** The committed rules as steps, with a kernel hash map for each large step. Unchanged tables are carried over. */
final class Tables {
    static final int MAX_STEPS = 4096;
    /** The offsets in a hashed rule's value. */
    static final int SLOT = 0;
    static final int EFFECT = 4;
    static final int FLOW_ID = 8;
    static final int METADATA = 16;

    private static final int VALUE_SIZE = 24;
    /** Comparing with this many rules costs about as much as one hash lookup. */
    private static final int COMPARED_RULES = 48;
    /** A kernel program can refer to 64 maps. */
    private static final int HASHED_STEPS = 56;

    /** What rules that can share their code have in common: all but their counters and the metadata that they write. */
    record Effect(int program, List<FlowAction> actions, long metadataMask, int nextTable) {
        static Effect of(Flow flow) {
            Instructions instructions = flow.instructions();
            return new Effect(flow.program(), instructions.actions(), instructions.metadataMask(),
                instructions.nextTable());
        }
    }

    private final Map<Integer, List<Flow>> flows;
    private final NavigableMap<Integer, List<Step>> steps = new TreeMap<>();
    private final Map<Step, MapHandle> hashed = new IdentityHashMap<>();

    Tables() {
        flows = Map.of();
    }

    /** Plans the rules. Nothing is in the kernel before {@link #fill}. */
    Tables(Map<Integer, List<Flow>> flows, Tables previous) {
        this.flows = Map.copyOf(flows);
        flows.forEach((table, rules) -> steps.put(table,
            rules.equals(previous.flows.get(table)) ? previous.steps.get(table) : Step.plan(rules, MAX_STEPS)));
    }

    void fill(Tables previous, Counters counters) {
        allSteps().filter(step -> step.flows().size() > COMPARED_RULES)
            .sorted(Comparator.comparingInt(step -> -step.flows().size())).limit(HASHED_STEPS).forEach(step -> {
                if (previous.hashed.containsKey(step)) {
                    hashed.put(step, previous.hashed.get(step));
                } else {
                    hash(step, counters);
                }
            });
    }

    boolean holds(Map<Integer, List<Flow>> rules) {
        return flows.equals(rules);
    }

    /** Lets go of the maps that the other tables do not use. */
    void closeExcept(Tables kept) {
        hashed.entrySet().stream().filter(entry -> !kept.hashed.containsKey(entry.getKey()))
            .forEach(entry -> entry.getValue().close());
    }

    NavigableMap<Integer, List<Step>> steps() {
        return steps;
    }

    Stream<Step> allSteps() {
        return steps.values().stream().flatMap(List::stream);
    }

    Stream<Flow> allFlows() {
        return flows.values().stream().flatMap(List::stream);
    }

    Optional<MapHandle> mapOf(Step step) {
        return Optional.ofNullable(hashed.get(step));
    }

    /** The different effects of a step's rules, each with its number. */
    static Map<Effect, Integer> effects(Step step) {
        Map<Effect, Integer> effects = new LinkedHashMap<>();
        step.flows().forEach(flow -> effects.putIfAbsent(Effect.of(flow), effects.size()));
        return effects;
    }

    static long metadata(Flow flow) {
        return flow.instructions().metadata() & flow.instructions().metadataMask();
    }

    private void hash(Step step, Counters counters) {
        int[] words = step.usedWords();
        int count = step.flows().size();
        Map<Effect, Integer> effects = effects(step);
        ByteBuffer keys = ByteBuffer.allocate(count * words.length * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        ByteBuffer values = ByteBuffer.allocate(count * VALUE_SIZE).order(ByteOrder.LITTLE_ENDIAN);
        for (Flow flow : step.flows()) {
            IntStream.of(words).forEach(word -> keys.putLong(flow.match().valueWord(word) & step.mask(word)));
            values.putInt(counters.slot(flow.id())).putInt(effects.get(Effect.of(flow))).putLong(flow.id())
                .putLong(metadata(flow));
        }
        MapHandle map = MapHandle.create("oko_table_" + step.flows().getFirst().table(),
            new MapHandle.Shape(MapHandle.HASH, words.length * Long.BYTES, VALUE_SIZE, count, 0));
        hashed.put(step, map);
        map.putAll(keys.array(), values.array());
    }
}
