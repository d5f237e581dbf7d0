package org.oko.sets.feed;

import java.time.Instant;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.oko.packet.PrefixSet;
import org.oko.packet.list.AddressList;
import org.oko.plugin.host.ConfigTree;
import org.oko.plugin.host.Edit;
import org.oko.sets.model.Change;
import org.oko.sets.model.Feed;
import org.oko.sets.model.Ledger;
import org.oko.sets.model.Revision;
import org.oko.sets.model.SetsConfig;
import org.oko.sets.store.SetStore;
import org.oko.sets.store.SetStore.Loaded;

/** Takes, holds back and accepts what the feeds give. It writes only when something differs. Methods block. */
public final class FeedLedger {
    private final ConfigTree<SetsConfig> config;
    private final ConfigTree<Ledger> tree;
    private final SetStore store;

    public FeedLedger(ConfigTree<SetsConfig> config, ConfigTree<Ledger> tree, SetStore store) {
        this.config = config;
        this.tree = tree;
        this.store = store;
    }

    /** Puts a list in force, or throws why not. */
    synchronized Change offer(String name, Feed feed, AddressList list) {
        PrefixSet next = list.prefixes();
        Suspicion.refuseEverything(next);
        if (!config.read().flatMap(sets -> sets.feed(name)).equals(Optional.of(feed))) {
            throw new IllegalArgumentException("the feed was changed while it was being fetched");
        }
        Ledger.Row row = row(name);
        Optional<Loaded> last = store.loadToReplace(row.accepted());
        Revision revision = Revision.between(Loaded.prefixesOf(last), next);
        Loaded saved = store.save(last, revision);
        boolean same = last.isPresent() && saved.stored().equals(row.accepted());
        Optional<String> doubt = same ? Optional.empty() : Suspicion.about(last.map(Loaded::prefixes), next, feed);
        replace(row, doubt.map(why -> new Ledger.Row(name, row.accepted(), row.changed(), saved.stored(), why))
            .orElseGet(() -> new Ledger.Row(name, saved.stored(), same ? row.changed() : Instant.now(), null, null)));
        if (doubt.isPresent()) {
            throw new HeldException(doubt.get());
        }
        return revision.report(list.warnings());
    }

    /** Puts in force the very list that was held back. */
    public synchronized Change accept(String name) {
        config.read().orElse(SetsConfig.EMPTY).require(name);
        Ledger.Row row = row(name);
        Loaded held = store.load(row.held())
            .orElseThrow(() -> new NoSuchElementException("no list of the set '" + name + "' is held back"));
        PrefixSet before = Loaded.prefixesOf(store.loadToReplace(row.accepted()));
        replace(row, new Ledger.Row(name, held.stored(), Instant.now(), null, null));
        return Revision.between(before, held.prefixes()).report(List.of());
    }

    /** Drops the rows of feeds that are gone. A restore writes both at once, so this trusts no listener's config. */
    synchronized void sweep() {
        tree.edit(ledger -> {
            SetsConfig sets = config.read().orElse(SetsConfig.EMPTY);
            return ledger.orElse(Ledger.EMPTY).feeds().stream().filter(row -> sets.feed(row.name()).isEmpty())
                .map(row -> Edit.delete("feed", row.name())).toList();
        });
    }

    private Ledger.Row row(String name) {
        return tree.read().orElse(Ledger.EMPTY).row(name);
    }

    private void replace(Ledger.Row expected, Ledger.Row next) {
        if (next.equals(expected)) {
            return;
        }
        tree.edit(ledger -> {
            if (!ledger.orElse(Ledger.EMPTY).row(next.name()).equals(expected)) {
                throw new IllegalStateException("another node changed the feed's list meanwhile");
            }
            return List.of(Edit.put(next, "feed", next.name()));
        });
    }

    /** A list that was read, and waits for the operator. */
    static final class HeldException extends IllegalArgumentException {
        private static final long serialVersionUID = 1;

        HeldException(String why) {
            super(Ledger.Row.holding(why));
        }
    }
}
