package org.oko.plugin.events;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.oko.app.history.Notes;
import org.oko.plugin.events.ledger.Ledger;
import org.oko.plugin.host.App;
import org.oko.plugin.host.AppThread;

/** Keeps the ledger over a restart, on a thread of its own, so that a full or hanging disk holds up no event. */
final class LedgerFile {
    private static final String NAME = "ledger";
    private static final Duration RETRY = Duration.ofSeconds(10);

    private final Notes<Ledger> notes;
    private final AppThread thread;
    private final AtomicReference<Ledger> unsaved = new AtomicReference<>();

    LedgerFile(App app) {
        notes = Notes.of(app.folder(), Ledger.class);
        thread = app.newThread("disk");
        thread.every(RETRY, this::write);
    }

    Ledger read() {
        return notes.read(NAME).orElse(Ledger.EMPTY);
    }

    void save(Ledger ledger) {
        if (unsaved.getAndSet(ledger) == null) {
            thread.execute(this::write);
        }
    }

    private void write() {
        Ledger ledger = unsaved.get();
        while (ledger != null && notes.write(NAME, ledger) && !unsaved.compareAndSet(ledger, null)) {
            ledger = unsaved.get();
        }
    }
}
