package org.oko.firewall.core.state;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.oko.bpf.Field;
import org.oko.bpf.Layout;
import org.oko.bpf.MapDef;
import org.oko.firewall.core.stage.PacketClass;
import org.oko.firewall.core.stage.Part;
import org.oko.firewall.core.stage.Programs;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.MapEntry;

/** The maps that the trackers of one zone share, on a switch or offline. */
public final class ZoneMaps {
    private static final Layout LOAD = Programs.map(Programs.LOADS).value();
    private static final MapDef KILLED = Programs.map(Programs.KILLED);

    /** Where connections are counted against an address's limit. */
    private record Cell(long bucket, long index, long until) {
    }

    /** What becomes of the further segments of a TCP connection that is removed. */
    public enum Aftermath {
        /** They are judged as those of any unknown connection, and so may be picked up. */
        NONE,
        DENIED,
        /** The next one, from either end, makes a reset for both. */
        RESET
    }

    private static final class Removal {
        private final List<byte[]> keys = new ArrayList<>();
        private final List<MapEntry> marks = new ArrayList<>();
        private final Aftermath aftermath;
        private final Map<Cell, Integer> charges = new HashMap<>();

        Removal(Aftermath aftermath) {
            this.aftermath = aftermath;
        }

        void add(Connection connection) {
            keys.add(connection.entry().key());
            if (aftermath != Aftermath.NONE && Connection.isTcp(keys.getLast()) && marks.size() < KILLED.maxEntries()) {
                byte[] mark = new byte[KILLED.valueSize()];
                KILLED.value().field("deadline").set(mark, connection.number("deadline"));
                KILLED.value().field("resets").set(mark, aftermath == Aftermath.RESET ? 1 : 0);
                marks.add(new MapEntry(keys.getLast(), mark));
            }
            long until = connection.number("charge.until");
            if (until != 0) {
                for (String end : List.of("charge.low_bucket", "charge.high_bucket")) {
                    charges.merge(new Cell(connection.number(end), connection.cell(), until), 1, Integer::sum);
                }
            }
        }
    }

    private final String zone;
    private final BiFunction<String, String, MapAccess> maps;

    /** The function finds a map by the names of an instance and of the map. */
    public ZoneMaps(String zone, BiFunction<String, String, MapAccess> maps) {
        this.zone = zone;
        this.maps = maps;
    }

    public String zone() {
        return zone;
    }

    public CompletableFuture<Void> forEach(Consumer<Connection> visitor) {
        return map(Programs.CONNECTIONS).dump(
            part -> part.forEach(entry -> visitor.accept(new Connection(zone, entry))));
    }

    /** Removes the connections that fit, and returns how many there were. */
    public CompletableFuture<Integer> kill(Predicate<Connection> doomed) {
        return kill(doomed, Aftermath.NONE);
    }

    public CompletableFuture<Integer> kill(Predicate<Connection> doomed, Aftermath aftermath) {
        Removal removal = new Removal(aftermath);
        return forEach(connection -> {
            if (doomed.test(connection)) {
                removal.add(connection);
            }
        }).thenCompose(listed -> remove(removal));
    }

    /** The same for connections that have just been read. */
    CompletableFuture<Integer> kill(List<Connection> doomed) {
        Removal removal = new Removal(Aftermath.NONE);
        doomed.forEach(removal::add);
        return remove(removal);
    }

    /** The connections of those of these keys that are in the table. */
    CompletableFuture<List<Connection>> find(List<byte[]> keys) {
        return keys.isEmpty() ? CompletableFuture.completedFuture(List.of()) : map(Programs.CONNECTIONS).lookup(keys)
            .thenApply(entries -> entries.stream().map(entry -> new Connection(zone, entry)).toList());
    }

    public CompletableFuture<Tally> tally() {
        CompletableFuture<byte[]> crowd = only(Programs.CROWDS);
        CompletableFuture<byte[]> further = only(Programs.FURTHER_TALLIES);
        return only(Programs.TALLIES).thenCompose(
            tally -> crowd.thenCombine(further, (evictions, more) -> Tally.of(tally, evictions, more)));
    }

    /** Takes the queued records out of the switch. */
    public CompletableFuture<List<Judgement>> drainRecords() {
        return map(Programs.RECORDS).drain()
            .thenApply(entries -> entries.stream().map(entry -> Judgement.of(entry.value())).toList());
    }

    private CompletableFuture<Integer> remove(Removal removal) {
        return removal.keys.isEmpty() ? CompletableFuture.completedFuture(0)
            : mark(removal.marks).thenCompose(marked -> map(Programs.CONNECTIONS).delete(removal.keys))
                .thenCompose(deleted -> release(removal.charges)).thenApply(done -> removal.keys.size());
    }

    /** If the map is full, the earlier marks make room. */
    private CompletableFuture<Void> mark(List<MapEntry> marks) {
        MapAccess killed = map(Programs.KILLED);
        return marks.isEmpty() ? CompletableFuture.completedFuture(null)
            : killed.update(marks)
                .exceptionallyCompose(full -> killed.drain().thenCompose(old -> killed.update(marks)));
    }

    CompletableFuture<byte[]> only(String array) {
        return map(array).lookup(List.of(Programs.index(0))).thenApply(entries -> entries.getFirst().value());
    }

    /** Without this, killed connections would count against their addresses until their timeouts had passed. */
    private CompletableFuture<Void> release(Map<Cell, Integer> charges) {
        if (charges.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        List<Long> buckets = charges.keySet().stream().map(Cell::bucket).distinct().toList();
        MapAccess loads = map(Programs.LOADS);
        return loads.lookup(buckets.stream().map(Programs::index).toList()).thenCompose(entries -> {
            Map<Long, MapEntry> changed = new HashMap<>();
            for (int at = 0; at < buckets.size(); at++) {
                changed.put(buckets.get(at), new MapEntry(entries.get(at).key(), entries.get(at).value().clone()));
            }
            charges.forEach((cell, released) -> {
                byte[] load = changed.get(cell.bucket).value();
                if (LOAD.field("until[" + cell.index + "]").get(load) == cell.until) {
                    Field count = LOAD.field("count[" + cell.index + "]");
                    count.set(load, Math.max(0, count.get(load) - released));
                }
            });
            return loads.update(List.copyOf(changed.values()));
        });
    }

    MapAccess copies(boolean ofTcp) {
        return maps.apply(Part.RECALL.instance(zone), ofTcp ? Programs.TCP_COPIES : Programs.FLOW_COPIES);
    }

    MapAccess map(String name) {
        return maps.apply(PacketClass.OPENS.instance(zone), name);
    }
}
