package org.oko.antiddos.core.history;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.MVStoreException;
import org.h2.store.fs.FilePath;
import org.oko.antiddos.core.detect.Baseline;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.AttackQuery;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's attacks, sample captures and baselines. Changes reach the disk in the background, within a second. */
public final class Store implements AutoCloseable {
    public static final int MAX_ATTACKS = 1000;
    private static final Logger LOG = LoggerFactory.getLogger(Store.class);
    private static final int CACHE_MEGABYTES = 2;

    private final MVStore database;
    private final MVMap<String, String> storedAttacks;
    private final MVMap<String, byte[]> captures;
    private final MVMap<String, String> baselines;
    private final Map<String, Attack> attacks = new HashMap<>();

    private Store(MVStore database) {
        this.database = database;
        try {
            storedAttacks = database.openMap("attacks");
            captures = database.openMap("captures");
            baselines = database.openMap("baselines");
            storedAttacks.forEach((id, text) -> attacks.put(id, Json.read(text, Attack.class)));
        } catch (MVStoreException | IllegalArgumentException e) {
            database.closeImmediately();
            throw e;
        }
    }

    public static Store inMemory() {
        return new Store(new MVStore.Builder().open());
    }

    /** A damaged file is kept under another name, because protection must not wait for history. */
    public static Store open(Path directory) throws IOException {
        Path file = Files.createDirectories(directory).resolve("history.mv.db");
        try {
            return openFile(file);
        } catch (MVStoreException | IllegalArgumentException e) {
            if (e instanceof MVStoreException fault && fault.getErrorCode() == DataUtils.ERROR_FILE_LOCKED) {
                throw new IOException(file + " is in use by another process", e);
            }
            Path aside = Files.move(file, directory.resolve("history.damaged-" + System.currentTimeMillis()));
            LOG.error("{} cannot be read and is now {}. History and baselines start afresh", file, aside, e);
            return openFile(file);
        }
    }

    private static Store openFile(Path file) {
        // Through FilePath: H2's classes deadlock if MVStore starts to load them while AAA's JDBC connection does.
        return new Store(new MVStore.Builder().fileName(FilePath.get(file.toString()).toString())
            .cacheSize(CACHE_MEGABYTES).open());
    }

    public void save(Attack attack) {
        attacks.put(attack.id(), attack);
        write(() -> storedAttacks.put(attack.id(), Json.write(attack)));
        if (attacks.size() > MAX_ATTACKS) {
            attacks.values().stream().filter(old -> old.end() != 0).min(Comparator.comparingLong(Attack::end))
                .map(Attack::id).ifPresent(id -> {
                    attacks.remove(id);
                    write(() -> {
                        storedAttacks.remove(id);
                        captures.remove(id);
                    });
                });
        }
    }

    public List<Attack> attacks(AttackQuery query) {
        return attacks.values().stream().filter(query::accepts).toList();
    }

    public Optional<Attack> attack(String id) {
        return Optional.ofNullable(attacks.get(id));
    }

    public void saveCapture(String attack, byte[] pcap) {
        write(() -> captures.put(attack, pcap));
    }

    public Optional<byte[]> capture(String attack) {
        return Optional.ofNullable(captures.get(attack));
    }

    public void save(String service, Baseline baseline) {
        write(() -> baselines.put(service, Json.write(baseline.snapshot())));
    }

    public Baseline baseline(String service) {
        try {
            String text = baselines.get(service);
            return text == null ? new Baseline() : Baseline.restore(Json.read(text, Baseline.Snapshot.class));
        } catch (MVStoreException | IllegalArgumentException e) {
            LOG.warn("The baseline of {} cannot be read, and is learned again", service, e);
            return new Baseline();
        }
    }

    public void retainBaselines(Set<String> services) {
        write(() -> List.copyOf(baselines.keySet()).stream().filter(name -> !services.contains(name))
            .forEach(baselines::remove));
    }

    /** A full disk costs history, never a mitigation. */
    private static void write(Runnable change) {
        try {
            change.run();
        } catch (MVStoreException e) {
            LOG.warn("Anti-DDoS history cannot be written: {}", e.getMessage());
        }
    }

    @Override
    public void close() {
        database.close();
    }
}
