package org.oko.antiddos.core.history;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.oko.antiddos.core.detect.Baseline;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.AttackQuery;
import org.oko.app.Json;
import org.oko.app.history.History;
import org.oko.app.history.Notes;
import org.oko.app.history.Period;
import org.oko.app.history.RecordFormat;
import org.oko.app.history.Retention;
import org.oko.packet.IpPrefix;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's attacks, sample captures and baselines. It is for one thread, and leaves its writes to another: a slow or
 * full disk costs history, never a mitigation.
 */
public final class AttackStore implements AutoCloseable {
    public static final int MAX_ATTACKS = 1000;

    private static final Logger LOG = LoggerFactory.getLogger(AttackStore.class);
    private static final Retention RETENTION = new Retention(Duration.ofDays(3650), 64 << 20);

    private final History<Attack> history;
    private final History<Capture> captures;
    private final Notes<Baseline.Snapshot> notes;
    private final Executor disk;
    private final Map<String, Attack> attacks = new HashMap<>();
    private final Map<String, Baseline.Snapshot> baselines = new HashMap<>();
    private final Map<String, Capture> unwritten = new ConcurrentHashMap<>();

    record Capture(String attack, long time, byte[] pcap) {
    }

    /** Each version of an attack, or of its capture, replaces the one before. */
    private record Format<T>(Class<T> type, Function<T, String> attack, ToLongFunction<T> start, ToLongFunction<T> end,
            BiPredicate<T, IpPrefix> about) implements RecordFormat<T> {
        @Override
        public byte[] write(T record) {
            return Json.FIELDS.bytes(record);
        }

        @Override
        public T read(ByteBuffer stored) {
            return Json.FIELDS.read(stored.array(), type);
        }

        @Override
        public long startMillis(T record) {
            return start.applyAsLong(record);
        }

        @Override
        public long endMillis(T record) {
            return end.applyAsLong(record);
        }

        @Override
        public boolean concerns(T record, IpPrefix prefix) {
            return about.test(record, prefix);
        }

        @Override
        public OptionalLong id(T record) {
            return OptionalLong.of(number(attack.apply(record)));
        }

        @Override
        public boolean supersedes() {
            return true;
        }
    }

    private AttackStore(Path folder, Executor disk) {
        this.disk = disk;
        history = new History<>(folder.resolve("attacks"), new Format<>(Attack.class, Attack::id, Attack::start,
            attack -> Math.max(attack.detected(), attack.end()), Attack::concerns));
        captures = new History<>(folder.resolve("captures"),
            new Format<>(Capture.class, Capture::attack, Capture::time, Capture::time, (capture, prefix) -> false));
        notes = Notes.of(folder.resolve("baselines"), Baseline.Snapshot.class);
    }

    /** The executor must run one task at a time, in order. */
    public static AttackStore open(Path folder, Executor disk) {
        AttackStore store = new AttackStore(folder, disk);
        SingleFileImport.run(folder.resolve("history.mv.db"), store.history, store.captures, store.notes);
        store.history.search(Period.ALWAYS, null, attack -> store.attacks.putIfAbsent(attack.id(), attack));
        store.forgetOldest();
        store.notes.names().forEach(name -> store.notes.read(name).ifPresent(read -> store.baselines.put(name, read)));
        return store;
    }

    /** Its writes never run, so it keeps everything in memory. */
    public static AttackStore inMemory() {
        return new AttackStore(Path.of("unused"), never -> { });
    }

    public void save(Attack attack) {
        if (!attack.equals(attacks.put(attack.id(), attack))) {
            disk.execute(() -> append(history, attack));
            forgetOldest();
        }
    }

    private void forgetOldest() {
        attacks.values().stream().filter(old -> old.end() != 0).sorted(Comparator.comparingLong(Attack::end))
            .limit(Math.max(0, attacks.size() - MAX_ATTACKS)).toList().forEach(old -> attacks.remove(old.id()));
    }

    public List<Attack> attacks(AttackQuery query) {
        return attacks.values().stream().filter(query.matcher()).toList();
    }

    public Optional<Attack> attack(String id) {
        return Optional.ofNullable(attacks.get(id));
    }

    public void saveCapture(String attack, byte[] pcap) {
        Capture capture = new Capture(attack, System.currentTimeMillis(), pcap);
        unwritten.put(attack, capture);
        disk.execute(() -> {
            append(captures, capture);
            unwritten.remove(attack, capture);
        });
    }

    /** Reads the disk only for an attack that is known, so a new one never waits for it. */
    public Optional<byte[]> capture(String attack) {
        if (!attacks.containsKey(attack)) {
            return Optional.empty();
        }
        List<Capture> versions = new ArrayList<>(Stream.ofNullable(unwritten.get(attack)).toList());
        if (versions.isEmpty()) {
            captures.read(number(attack), versions::add);
        }
        return versions.reversed().stream().findFirst().map(Capture::pcap);
    }

    public void save(String service, Baseline baseline) {
        Baseline.Snapshot snapshot = baseline.snapshot();
        if (!snapshot.equals(baselines.put(service, snapshot))) {
            disk.execute(() -> notes.write(service, snapshot));
        }
    }

    public Baseline baseline(String service) {
        try {
            return baselines.containsKey(service) ? Baseline.restore(baselines.get(service)) : new Baseline();
        } catch (IllegalArgumentException e) {
            LOG.warn("The baseline of {} cannot be read, and is learned again", service, e);
            return new Baseline();
        }
    }

    public void retainBaselines(Set<String> services) {
        List.copyOf(baselines.keySet()).stream().filter(name -> !services.contains(name)).forEach(name -> {
            baselines.remove(name);
            disk.execute(() -> notes.write(name, null));
        });
    }

    private static <T> void append(History<T> to, T record) {
        try {
            to.append(List.of(record), System.currentTimeMillis(), RETENTION);
        } catch (IOException e) {
            LOG.warn("Anti-DDoS history cannot be written: {}", e.getMessage());
        }
    }

    private static long number(String attack) {
        return UUID.nameUUIDFromBytes(attack.getBytes(StandardCharsets.UTF_8)).getMostSignificantBits();
    }

    @Override
    public void close() {
        disk.execute(() -> {
            history.close();
            captures.close();
        });
    }
}
