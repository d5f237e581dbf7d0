package org.oko.sets;

import static org.oko.plugin.api.Rpcs.required;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.concurrent.ConcurrentSkipListMap;
import org.oko.packet.IpAddress;
import org.oko.plugin.host.AppHost;
import org.oko.plugin.host.ConfigTree;
import org.oko.plugin.host.Edit;
import org.oko.plugin.host.HostedApp;
import org.oko.plugin.host.Meters;
import org.oko.plugin.host.SetDirectory;
import org.oko.plugin.host.StateTree;
import org.oko.sets.feed.FeedLedger;
import org.oko.sets.feed.Fetcher;
import org.oko.sets.model.Change;
import org.oko.sets.model.Ledger;
import org.oko.sets.model.SetState;
import org.oko.sets.model.SetsConfig;
import org.oko.sets.store.SetStore;
import org.opendaylight.yang.svc.v1.urn.oko.sets.rev261225.YangModuleInfoImpl;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Runs the named sets on the host. RESTCONF and the console call the same parts. */
@Component(service = {})
public final class SetsApp extends HostedApp {
    private final SetDirectory directory;
    private final ConfigTree<SetsConfig> config;
    private final FeedLedger ledger;
    private final SetKeeper keeper;
    private final Map<String, SetState> shown = new ConcurrentSkipListMap<>();

    record Named(String name) {
    }

    record Search(String address) {
    }

    record Holder(String name, boolean allowed, List<String> usedBy) {
    }

    @Activate
    public SetsApp(@Reference AppHost host) {
        super(host.open("sets", YangModuleInfoImpl.qnameOf("sets")));
        directory = host.sets();
        config = app.config("sets", SetsConfig.class);
        ConfigTree<Ledger> rows = app.config("sets-ledger", Ledger.class);
        SetStore store = new SetStore(app.bulk());
        ledger = new FeedLedger(config, rows, store);
        StateTree state = app.state("sets-state");
        // Beside the apps' own folders, which a restore replaces.
        Path folder = app.folder().toAbsolutePath().resolve("../../oko-feeds").normalize();
        keeper = new SetKeeper(app, directory, config, rows, state, store, ledger, new Fetcher(folder));
        Uploads uploads = new Uploads(config, store, directory, keeper::catchUp);
        followState(state);

        app.folderForm("sets", new SetFolder(uploads));
        app.rpc("upload-set", Uploads.Upload.class, uploads::upload);
        app.action("delete-set", Named.class, named -> delete(required(named.name, "name")));
        app.rpc("search-sets", Search.class, search -> Map.of("set", holders(required(search.address, "address"))));
        app.rpc("refresh-feed", Named.class, named -> refresh(required(named.name, "name")));
        app.rpc("accept-feed", Named.class, named -> accept(required(named.name, "name")));
        new Commands(shown).addTo(app);
    }

    /** Every node shows what the leader says, since only it knows how the feeds fare. */
    private void followState(StateTree state) {
        Meters<SetState> meters = app.meters("oko_set_", "set", SetState::name)
            .gauge("prefixes", "Prefixes in the set.", row -> Objects.requireNonNullElse(row.prefixes(), 0))
            .gauge("ready", "1 unless the set is stale, held, deleted or missing.",
                row -> row.status() == SetState.Status.READY ? 1 : 0)
            .gauge("last_refresh_seconds", "When the set's feed was last read, since the epoch; else 0.",
                row -> Objects.requireNonNullElse(row.lastRefresh(), Instant.EPOCH).getEpochSecond());
        state.watch("set", SetState.class, (name, row) -> {
            shown.compute(name, (key, old) -> row);
            meters.update(shown.values());
        });
    }

    private void delete(String name) {
        config.edit(stored -> {
            stored.orElse(SetsConfig.EMPTY).require(name);
            List<String> users = directory.users().get(name);
            if (users != null) {
                throw new IllegalArgumentException("the set '" + name + "' is used by " + String.join(", ", users));
            }
            return List.of(Edit.delete("set", name));
        });
        keeper.catchUp();
    }

    private List<Holder> holders(String text) {
        IpAddress address = IpAddress.parse(text);
        keeper.catchUp();
        Map<String, List<String>> users = directory.users();
        return directory.names().stream()
            .filter(name -> directory.find(name).filter(set -> set.contains(address)).isPresent())
            .map(name -> new Holder(name, directory.findToBlock(name).filter(set -> !set.contains(address)).isPresent(),
                users.getOrDefault(name, List.of()))).toList();
    }

    private Change refresh(String name) {
        if (config.read().orElse(SetsConfig.EMPTY).require(name).feed() == null) {
            throw new NoSuchElementException("the set '" + name + "' has no feed");
        }
        Change change = keeper.feeds().refresh(name);
        keeper.catchUp();
        return change;
    }

    private Change accept(String name) {
        Change change = ledger.accept(name);
        keeper.catchUp();
        return change;
    }
}
