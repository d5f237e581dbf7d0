package org.oko.antiddos.core.stage;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.oko.app.Futures;
import org.oko.app.stage.StageHandle;
import org.oko.bpf.MapDef;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.MapEntry;

/** Carries proxied connections from the map of one switch to the copies of another. Its calls block. */
public final class ProxyCopies {
    private static final String OWN = "proxied";
    private static final String COPIES = "copies";
    private static final MapDef DEF = Program.TO_CLIENT.map(OWN);
    private static final int SIZE = DEF.keySize() + DEF.valueSize();
    /** The name under which the copies are kept that a switch had when it connected. */
    private static final String EARLIER = "";
    /** A sender that is silent has failed, and its connections move only when they next speak. */
    private static final Duration MEMORY = Duration.ofDays(5);

    private final StageHandle stage;
    private final Map<String, Sent> bySender = new TreeMap<>();
    private Map<ByteBuffer, ByteBuffer> written = Map.of();

    private record Sent(Map<ByteBuffer, ByteBuffer> connections, long time) {
    }

    public ProxyCopies(StageHandle stage) {
        this.stage = stage;
    }

    /** The switch's open connections, each a key and a value, without what changes from packet to packet. */
    public byte[] read() {
        List<MapEntry> open = Futures.await(stage.map(ProxyStages.TRANSLATOR, OWN).dump()).stream()
            .filter(entry -> DEF.value().field("is_open").get(entry.value()) != 0)
            .sorted(Comparator.comparing(MapEntry::key, Arrays::compare)).toList();
        ByteBuffer all = ByteBuffer.allocate(open.size() * SIZE);
        for (MapEntry entry : open) {
            byte[] value = entry.value().clone();
            List.of("deadline", "acknowledged", "closed").forEach(field -> DEF.value().field(field).set(value, 0));
            all.put(entry.key()).put(value);
        }
        return all.array();
    }

    /** Takes all that another switch has, as {@link #read} gave it, and writes the difference. */
    public synchronized void take(String sender, byte[] connections, long now) {
        MapAccess copies = stage.map(ProxyStages.TRANSLATOR, COPIES);
        if (bySender.isEmpty()) {
            written = Futures.await(copies.dump()).stream().collect(
                Collectors.toMap(entry -> ByteBuffer.wrap(entry.key()), entry -> ByteBuffer.wrap(entry.value())));
            bySender.put(EARLIER, new Sent(new HashMap<>(written), now));
        }
        Map<ByteBuffer, ByteBuffer> sent = parse(connections);
        Optional.ofNullable(bySender.get(EARLIER)).ifPresent(old -> old.connections.keySet().removeAll(sent.keySet()));
        bySender.put(sender, new Sent(sent, now));
        bySender.values().removeIf(old -> now - old.time > MEMORY.toMillis());
        Map<ByteBuffer, ByteBuffer> wanted = new HashMap<>();
        bySender.values().stream().sorted(Comparator.comparingLong(Sent::time).reversed())
            .flatMap(one -> one.connections.entrySet().stream()).takeWhile(more -> wanted.size() < DEF.maxEntries())
            .forEach(connection -> wanted.putIfAbsent(connection.getKey(), connection.getValue()));
        Futures.await(copies.delete(written.keySet().stream().filter(key -> !wanted.containsKey(key))
            .map(ByteBuffer::array).toList()));
        Futures.await(copies.update(wanted.entrySet().stream()
            .filter(connection -> !connection.getValue().equals(written.get(connection.getKey())))
            .map(connection -> new MapEntry(connection.getKey().array(), connection.getValue().array())).toList()));
        written = wanted;
    }

    private static Map<ByteBuffer, ByteBuffer> parse(byte[] connections) {
        Map<ByteBuffer, ByteBuffer> parsed = new HashMap<>();
        for (int at = 0; at + SIZE <= connections.length; at += SIZE) {
            int value = at + DEF.keySize();
            parsed.put(ByteBuffer.wrap(Arrays.copyOfRange(connections, at, value)),
                ByteBuffer.wrap(Arrays.copyOfRange(connections, value, value + DEF.valueSize())));
        }
        return parsed;
    }
}
