package org.oko.antiddos.odl;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.oko.antiddos.core.history.Json;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.plugin.api.Datastore;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.AntiDdosLedger;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.anti.ddos.ledger.Entry;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.anti.ddos.ledger.EntryBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.anti.ddos.ledger.EntryKey;
import org.opendaylight.yangtools.binding.DataObjectIdentifier;
import org.opendaylight.yangtools.concepts.Registration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The mitigations in the config datastore, the one place that is both durable and replicated. */
final class Ledger {
    private static final Logger LOG = LoggerFactory.getLogger(Ledger.class);
    private static final DataObjectIdentifier<AntiDdosLedger> PATH =
        DataObjectIdentifier.builder(AntiDdosLedger.class).build();
    /** Enough to outlast the election of a new leader. */
    private static final int ATTEMPTS = 10;
    private static final long RETRY_SECONDS = 2;

    private final Datastore datastore;
    private CompletableFuture<Void> lastWrite = CompletableFuture.completedFuture(null);

    Ledger(Datastore datastore) {
        this.datastore = datastore;
    }

    Registration validate() {
        return datastore.validate(PATH, ledger -> ledger.nonnullEntry().values().forEach(Ledger::read));
    }

    Registration listen(Consumer<List<Mitigation>> listener) {
        return datastore.listen(PATH, ledger -> {
            List<Mitigation> mitigations = new ArrayList<>();
            for (Entry entry : ledger.map(present -> List.copyOf(present.nonnullEntry().values())).orElse(List.of())) {
                try {
                    mitigations.add(read(entry));
                } catch (IllegalArgumentException e) {
                    LOG.warn("The stored mitigation {} is ignored", entry.getId(), e);
                }
            }
            listener.accept(mitigations);
        });
    }

    void save(Mitigation mitigation) {
        write(mitigation, () -> Optional.of(
            new EntryBuilder().setId(mitigation.id()).setContent(Json.write(mitigation)).build()));
    }

    void erase(Mitigation mitigation) {
        write(mitigation, Optional::empty);
    }

    /** Completes when the latest change is stored. */
    synchronized CompletableFuture<Void> settled() {
        return lastWrite;
    }

    /** In order, and off the engine's thread, which has a rule to install. */
    private synchronized void write(Mitigation mitigation, Supplier<Optional<Entry>> entry) {
        lastWrite = lastWrite.exceptionally(earlier -> null)
            .thenComposeAsync(done -> attempt(mitigation.id(), entry.get(), ATTEMPTS));
    }

    private CompletableFuture<Void> attempt(String id, Optional<Entry> entry, int attempts) {
        var path = DataObjectIdentifier.builder(AntiDdosLedger.class).child(Entry.class, new EntryKey(id)).build();
        return datastore.editConfig(path, old -> entry).exceptionallyComposeAsync(failure -> {
            if (attempts > 1) {
                return attempt(id, entry, attempts - 1);
            }
            LOG.warn("The change to mitigation {} was not stored, and holds on this node only", id, failure);
            return CompletableFuture.failedFuture(failure);
        }, CompletableFuture.delayedExecutor(RETRY_SECONDS, TimeUnit.SECONDS));
    }

    private static Mitigation read(Entry entry) {
        Mitigation mitigation = Json.read(String.valueOf(entry.getContent()), Mitigation.class);
        if (!mitigation.id().equals(entry.getId())) {
            throw new IllegalArgumentException("The ledger entry '" + entry.getId() + "' holds " + mitigation.id());
        }
        return mitigation;
    }
}
