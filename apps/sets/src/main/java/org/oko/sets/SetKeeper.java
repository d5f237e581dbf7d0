package org.oko.sets;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.oko.plugin.host.App;
import org.oko.plugin.host.AppThread;
import org.oko.plugin.host.ConfigTree;
import org.oko.plugin.host.SetDirectory;
import org.oko.plugin.host.StateTree;
import org.oko.sets.feed.FeedLedger;
import org.oko.sets.feed.Feeds;
import org.oko.sets.feed.Fetcher;
import org.oko.sets.model.Ledger;
import org.oko.sets.model.SetState;
import org.oko.sets.model.SetsConfig;
import org.oko.sets.store.Catalog;
import org.oko.sets.store.SetStore;

/**
 * Keeps this node's sets, its feeds and the state as the config says, on a thread of its own. Listeners only wake it,
 * and it reads the datastore itself: so an RPC can have it catch up at once, and no late listener takes it back.
 */
final class SetKeeper {
    private static final Duration TICK = Duration.ofSeconds(1);

    private final App app;
    private final AppThread thread;
    private final ConfigTree<SetsConfig> configTree;
    private final ConfigTree<Ledger> ledgerTree;
    private final StateTree state;
    private final Catalog catalog;
    private final Feeds feeds;
    private final Rows rows;
    private final Alarms alarms;
    private final AtomicBoolean unread = new AtomicBoolean(true);
    private final AtomicBoolean usersChanged = new AtomicBoolean();

    // These belong to the thread.
    private SetsConfig config = SetsConfig.EMPTY;
    private Ledger ledger = Ledger.EMPTY;
    private boolean loaded;
    private boolean failing;

    SetKeeper(App app, SetDirectory directory, ConfigTree<SetsConfig> configTree, ConfigTree<Ledger> ledgerTree,
            StateTree state, SetStore store, FeedLedger feedLedger, Fetcher fetcher) {
        this.app = app;
        this.configTree = configTree;
        this.ledgerTree = ledgerTree;
        this.state = state;
        thread = app.newThread("load");
        catalog = new Catalog(store, directory);
        feeds = new Feeds(app, fetcher, feedLedger, this::catchUp);
        rows = new Rows(directory, feeds, app.log());
        alarms = new Alarms(app, feeds);
        configTree.follow(changed -> wake(unread));
        ledgerTree.follow(changed -> wake(unread));
        app.own(directory.listenToUsers(() -> wake(usersChanged)));
        thread.every(TICK, this::pass);
    }

    Feeds feeds() {
        return feeds;
    }

    /** Returns once this node has the sets as they are stored now. */
    void catchUp() {
        unread.set(true);
        thread.run(this::pass);
    }

    private void wake(AtomicBoolean reason) {
        reason.set(true);
        thread.execute(this::pass);
    }

    private void pass() {
        boolean fresh = unread.getAndSet(false) && read();
        if (!loaded) {
            return;
        }
        if (usersChanged.getAndSet(false) || fresh || !catalog.problems().isEmpty()) {
            catalog.update(config, ledger);
        }
        feeds.advance(config, ledger);
        Map<String, String> problems = catalog.problems();
        List<SetState> all = rows.all(config, ledger, problems);
        state.setLed("set", all);
        alarms.report(config, ledger, all, problems.keySet());
    }

    private boolean read() {
        try {
            SetsConfig sets = configTree.read().orElse(SetsConfig.EMPTY);
            ledger = ledgerTree.read().orElse(Ledger.EMPTY);
            config = sets;
        } catch (IllegalArgumentException | IllegalStateException e) {
            if (!failing) {
                app.log().warn("The sets cannot be read now, and stay as they are", e);
            }
            failing = true;
            unread.set(true);
            return false;
        }
        rows.configure(config);
        failing = false;
        loaded = true;
        return true;
    }
}
