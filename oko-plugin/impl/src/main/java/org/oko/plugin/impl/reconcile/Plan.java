package org.oko.plugin.impl.reconcile;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oko.bpf.MapDef;
import org.oko.packet.PrefixTable;
import org.oko.pipeline.MapEntry;
import org.oko.plugin.api.Changes;
import org.oko.plugin.openflow.wire.Extension;
import org.oko.plugin.openflow.wire.Request;

/**
 * The steps that bring one stage to its declaration, in the order in which they must be done. Packets see nothing of
 * them before {@link #switchOver()}, except new prefixes and entries in maps that are in use. Stopping after any
 * message leaves a state from which the next plan converges.
 */
public final class Plan {
    /** Notes that maps are about to change, and the removal of what an interrupted plan left. */
    public final List<Change> opening = new ArrayList<>();
    public final List<Running> loads = new ArrayList<>();
    /** They change as one, and before any entry does. */
    final List<Prefixes> prefixes = new ArrayList<>();
    public final List<Copy> copies = new ArrayList<>();
    /** Removals that must come first, because the map has no room for both old and new entries. */
    public final List<Removal> earlyRemovals = new ArrayList<>();
    public final List<Write> writes = new ArrayList<>();
    /** Rules that no packet reaches yet. */
    public final List<Change> staging = new ArrayList<>();
    final List<Request> stageChanges = new ArrayList<>();
    final List<Change> switchOver = new ArrayList<>();
    public final List<Removal> removals = new ArrayList<>();
    public final List<Change> closing = new ArrayList<>();
    public final List<Integer> unloads = new ArrayList<>();

    /** What is known of configured entries while the plan runs, and once it has, by storage. */
    public final Map<Long, Written> writtenMeanwhile = new HashMap<>();
    public final Map<Long, Written> writtenAfter = new HashMap<>();
    /** Every declared instance by name, and every declared rule's name by cookie. */
    public final Map<String, Running> running = new HashMap<>();
    public final Map<Long, String> ruleNames = new HashMap<>();

    final List<String> retired = new ArrayList<>();
    final List<String> rulesAdded = new ArrayList<>();
    int rulesRemoved;
    boolean atomic;

    /** Copies a map's contents, except some keys. */
    public record Copy(MapRef from, MapRef to, Set<ByteBuffer> except) { }

    record Prefixes(MapRef map, PrefixTable contents, PrefixTransfer transfer) { }

    public record Write(MapRef map, List<MapEntry> entries) { }

    /** Takes out these keys, or if {@code allOthers} is set every key but these. */
    public record Removal(MapRef map, Set<ByteBuffer> keys, boolean allOthers) { }

    /** The change that packets see. */
    public Step switchOver() {
        return new Step(atomic, stageChanges, switchOver);
    }

    /** Whether the switch already is as declared. */
    public boolean isEmpty() {
        return Stream.of(opening, loads, prefixes, copies, earlyRemovals, writes, staging, stageChanges, switchOver,
            removals, closing, unloads).allMatch(List::isEmpty);
    }

    /** The maps that the plan's loads would allocate, each with its shared name or an empty one. */
    public List<Map.Entry<MapDef, String>> newMaps() {
        return loads.stream().map(Running::instance).flatMap(instance -> IntStream.range(0, instance.maps().size())
            .mapToObj(map -> Map.entry(instance.maps().get(map), instance.binding(map).orElse("")))).toList();
    }

    /** The parts of the message that changes the prefix maps. Each is made when it is asked for. */
    public List<Extension> prefixMessages() {
        return Extension.setPrefixes(prefixes.stream().map(change -> new Extension.Prefixes(change.map().program(),
            change.map().map(), change.transfer().isDifference(), change.transfer().bytes(),
            change.contents().digest())).toList());
    }

    /** What the new contents of prefix maps take. */
    public long prefixBytes() {
        return prefixes.stream().mapToLong(change -> change.contents().memory()).sum();
    }

    public Changes changes() {
        return new Changes(loads.stream().map(load -> load.instance().name()).toList(), retired,
            writes.stream().mapToInt(write -> write.entries().size()).sum()
                + prefixes.stream().mapToInt(change -> change.transfer().written()).sum(),
            Stream.concat(earlyRemovals.stream(), removals.stream()).filter(removal -> !removal.allOthers())
                .mapToInt(removal -> removal.keys().size()).sum()
                + prefixes.stream().mapToInt(change -> change.transfer().deleted()).sum(),
            rulesAdded, rulesRemoved);
    }
}
