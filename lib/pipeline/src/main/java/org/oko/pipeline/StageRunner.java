package org.oko.pipeline;

import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfMap;
import org.oko.bpf.MapType;
import org.oko.pipeline.classify.Classifier;
import org.oko.pipeline.classify.FlowKey;

/**
 * Runs one stage on frames, offline, with the switch's own classifier and VM. Everything happens on the caller's
 * thread: listeners are called from {@link #process}, and the futures of {@link #map} are complete on return. There are
 * no ports, so an output does nothing.
 */
public final class StageRunner {
    private static final class Counter {
        private long packets;
        private long bytes;
    }

    private record Entry(Rule rule, @Nullable LocalInstance instance, Action[] actions, long deadline,
            Counter counter) { }

    private record Table(Classifier classifier, Entry[] entries) { }

    private final LongSupplier clock;
    private final long[] key = FlowKey.create();
    private final Edits edits = new Edits();
    private final @Nullable Rule[] matched = new Rule[Stage.TABLES];
    private Map<String, LocalInstance> instances = Map.of();
    private Map<String, BpfMap> sharedMaps = Map.of();
    private Map<Rule, Counter> counters = Map.of();
    private Table[] tables;
    private @Nullable Rule lastMatched;
    private @Nullable Consumer<PacketIn> packetListener;
    private @Nullable Consumer<MapPush> pushListener;

    /**
     * Loads the programs and rules.
     *
     * @param clock nanoseconds since the epoch, for helper 5 and for expiry
     * @throws IllegalArgumentException if the verifier refuses a program, or an entry does not fit its map
     */
    public StageRunner(StageSpec spec, LongSupplier clock) {
        this.clock = clock;
        declare(spec);
    }

    /** Changes to another spec. Unchanged instances, shared maps and the counters of unchanged rules are kept. */
    public void declare(StageSpec spec) {
        Map<String, BpfMap> shared = new HashMap<>(sharedMaps);
        Map<String, LocalInstance> loaded = new HashMap<>();
        try {
            for (ProgramInstance instance : spec.instances()) {
                loaded.put(instance.name(),
                    LocalInstance.load(instance, instances.get(instance.name()), shared, clock));
            }
            spec.rules().forEach(rule -> requirePushedMaps(rule, loaded));
            Map<BpfMap, PrefixContents> prefixes = new HashMap<>();
            loaded.values().forEach(instance -> prefixes.putAll(instance.prefixesIn(spec)));
            loaded.forEach((name, instance) -> instance.configure(instances.get(name)));
            prefixes.forEach((map, contents) -> contents.fill(map));
        } catch (BpfException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        Set<String> bound = spec.instances().stream().flatMap(instance -> instance.sharedMaps().values().stream())
            .collect(Collectors.toSet());
        shared.keySet().retainAll(bound);
        sharedMaps = shared;
        instances = loaded;
        Map<Rule, Counter> before = counters;
        counters = spec.rules().stream()
            .collect(Collectors.toMap(rule -> rule, rule -> before.getOrDefault(rule, new Counter())));
        tables = new Table[Stage.TABLES];
        Arrays.setAll(tables, number -> buildTable(spec, number));
    }

    private static void requirePushedMaps(Rule rule, Map<String, LocalInstance> loaded) {
        for (Action action : rule.actions()) {
            if (action instanceof Action.SendMaps(List<String> maps)) {
                maps.forEach(loaded.get(rule.instance())::map);
            }
        }
    }

    private Table buildTable(StageSpec spec, int number) {
        List<Rule> rules = spec.rules().stream().filter(rule -> rule.table() == number)
            .sorted(Comparator.comparingInt(Rule::priority).reversed()).toList();
        return new Table(new Classifier(rules.stream().map(Rule::match).toList()), rules.stream()
            .map(rule -> new Entry(rule, instances.get(rule.instance()), rule.actions().toArray(Action[]::new),
                deadline(rule.expiry()), counters.get(rule)))
            .toArray(Entry[]::new));
    }

    private static long deadline(@Nullable Instant expiry) {
        return expiry == null || expiry.getEpochSecond() >= Long.MAX_VALUE / 1_000_000_000 ? Long.MAX_VALUE
            : expiry.getEpochSecond() * 1_000_000_000 + expiry.getNano();
    }

    /** Returns whether the frame goes on to the next stage. Allocates nothing unless a listener is called. */
    public boolean process(int inPort, byte[] arrived, int start, int size) {
        byte[] frame = arrived;
        int offset = start;
        int length = size;
        edits.clear();
        FlowKey.extract(key, inPort, frame, offset, length);
        Arrays.fill(matched, null);
        lastMatched = null;
        int table = 0;
        while (true) {
            Entry entry = find(tables[table], frame, offset, length);
            if (entry == null) {
                return true;
            }
            LocalInstance instance = entry.instance();
            if (instance != null && edits.take(instance.program().draft(), frame, offset, length)) {
                frame = edits.frame();
                offset = Edits.START;
                length = edits.frameLength();
                FlowKey.extractAgain(key, inPort, frame, offset, length);
            }
            lastMatched = entry.rule();
            matched[table] = entry.rule();
            entry.counter().packets++;
            entry.counter().bytes += length;
            for (Action action : entry.actions()) {
                apply(entry, action, frame, offset, length);
            }
            if (!(entry.rule().next() instanceof Next.Goto jump)) {
                return entry.rule().next() instanceof Next.Pass;
            }
            table = jump.table();
        }
    }

    public boolean process(byte[] frame) {
        return process(1, frame, 0, frame.length);
    }

    private @Nullable Entry find(Table table, byte[] frame, int offset, int length) {
        Classifier classifier = table.classifier();
        for (int rank = classifier.first(key); rank != Classifier.NONE; rank = classifier.next(key, rank)) {
            Entry entry = table.entries()[rank];
            LocalInstance instance = entry.instance();
            if ((entry.deadline() == Long.MAX_VALUE || clock.getAsLong() < entry.deadline())
                    && (instance == null
                        || instance.program().run(frame, offset, length, FlowKey.get(key, Field.METADATA)) == 1)) {
                return entry;
            }
        }
        return null;
    }

    private void apply(Entry entry, Action action, byte[] frame, int offset, int length) {
        if (action instanceof Action.WriteMetadata write) {
            FlowKey.writeMetadata(key, write.value(), write.mask());
        } else if (action instanceof Action.Controller controller && packetListener != null) {
            byte[] start = Arrays.copyOfRange(frame, offset, offset + Math.min(length, controller.maxLength()));
            packetListener.accept(
                new PacketIn(entry.rule().name(), (int) FlowKey.get(key, Field.IN_PORT), start, length));
        } else if (action instanceof Action.SendMaps send && pushListener != null) {
            send.maps().forEach(name -> push(instances.get(entry.rule().instance()), name, pushListener));
        }
    }

    private static void push(LocalInstance instance, String name, Consumer<MapPush> listener) {
        LocalMap map = instance.map(name);
        boolean queue = map.def().type() == MapType.QUEUE;
        if (!queue || map.map().size() > 0) {
            listener.accept(new MapPush(instance.spec().name(), name, map.read(queue)));
        }
    }

    /** The rule that the last frame matched in a table, or null after a miss or if it never got there. */
    public @Nullable Rule matched(int table) {
        return matched[table];
    }

    /** The last rule that the last frame matched. */
    public @Nullable Rule lastMatched() {
        return lastMatched;
    }

    /** What a switch would send back for the last frame. */
    public Optional<byte[]> answer() {
        return edits.answerLength() == 0 ? Optional.empty()
            : Optional.of(Arrays.copyOf(edits.answer(), edits.answerLength()));
    }

    /** The last frame as the programs left it, if they changed it. The bytes given to the runner never change. */
    public Optional<byte[]> changed() {
        return edits.frameLength() == 0 ? Optional.empty()
            : Optional.of(Arrays.copyOfRange(edits.frame(), Edits.START, Edits.START + edits.frameLength()));
    }

    /** The map as it is bound now: ask again after declaring another program under this name. */
    public MapAccess map(String instance, String map) {
        LocalInstance loaded = instances.get(instance);
        if (loaded == null || loaded.object().findMap(map).isEmpty()) {
            throw new IllegalArgumentException("There is no instance '" + instance + "' with a map '" + map + "'");
        }
        return loaded.map(map);
    }

    /** The counters by rule name. */
    public Map<String, RuleStats> ruleStats() {
        Map<String, RuleStats> stats = new TreeMap<>();
        counters.forEach(
            (rule, counter) -> stats.merge(rule.name(), new RuleStats(counter.packets, counter.bytes),
                RuleStats::plus));
        return stats;
    }

    public void onPacketIn(Consumer<PacketIn> listener) {
        packetListener = listener;
    }

    /** Unlike a switch, the runner pushes at every SEND_MAPS action, with no rate limit. */
    public void onPush(Consumer<MapPush> listener) {
        pushListener = listener;
    }
}
