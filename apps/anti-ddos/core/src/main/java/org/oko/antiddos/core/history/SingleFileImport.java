package org.oko.antiddos.core.history;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.MVStoreException;
import org.h2.store.fs.FilePath;
import org.oko.antiddos.core.detect.Baseline;
import org.oko.antiddos.core.history.AttackStore.Capture;
import org.oko.antiddos.core.model.Attack;
import org.oko.app.Json;
import org.oko.app.history.Damage;
import org.oko.app.history.History;
import org.oko.app.history.Notes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes over the one file in which release 1.0 kept attacks, captures and baselines, and then deletes it. */
final class SingleFileImport {
    private static final Logger LOG = LoggerFactory.getLogger(SingleFileImport.class);

    private SingleFileImport() {
    }

    static void run(Path file, History<Attack> attacks, History<Capture> captures, Notes<Baseline.Snapshot> baselines) {
        if (!Files.exists(file)) {
            return;
        }
        // Through FilePath: H2's classes deadlock if MVStore starts to load them while AAA's JDBC connection does.
        try (MVStore old = new MVStore.Builder().fileName(FilePath.get(file.toString()).toString()).readOnly().open()) {
            attacks.adopt(file, old.<String, String>openMap("attacks").values().stream()
                .map(text -> Json.FIELDS.read(text, Attack.class)).iterator());
            captures.adopt(file, old.<String, byte[]>openMap("captures").entrySet().stream()
                .map(entry -> new Capture(entry.getKey(), 0, entry.getValue())).iterator());
            for (Map.Entry<String, String> entry : old.<String, String>openMap("baselines").entrySet()) {
                if (!baselines.write(entry.getKey(), Json.FIELDS.read(entry.getValue(), Baseline.Snapshot.class))) {
                    throw new IOException("a baseline cannot be written");
                }
            }
            Files.delete(file);
        } catch (IOException e) {
            LOG.warn("{} was not taken over, and stays for the next start", file, e);
        } catch (MVStoreException | IllegalArgumentException e) {
            Damage.setAside(file, e);
        }
    }
}
