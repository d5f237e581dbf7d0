package org.oko.plugin.host;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Futures;
import org.oko.app.Json;
import org.oko.app.Leaves;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.ContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.MapEntryNode;
import org.opendaylight.yangtools.yang.model.api.ContainerSchemaNode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A container of the operational state, whose lists the host keeps as the app says. It compares with what is stored and
 * writes the difference, so a failed write, or another node's late one, is put right by the next pass.
 */
public final class StateTree {
    static final LogicalDatastoreType STATE = LogicalDatastoreType.OPERATIONAL;

    private static final Logger LOG = LoggerFactory.getLogger(StateTree.class);
    private static final Duration AUDIT = Duration.ofSeconds(1);
    private static final Duration SWEEP = Duration.ofSeconds(5);

    private final App app;
    private final YangInstanceIdentifier path;
    private final AppThread thread;
    private final List<StateList> lists = new CopyOnWriteArrayList<>();
    private final Map<String, StateList> ledLists = new ConcurrentHashMap<>();
    private final List<Consumer<@Nullable ContainerNode>> watchers = new ArrayList<>();
    private final AtomicBoolean due = new AtomicBoolean();
    private volatile @Nullable ContainerNode stored;
    private boolean failing;

    StateTree(App app, String container) {
        this.app = app;
        path = YangInstanceIdentifier.of(app.model().name(container));
        thread = app.newThread("state");
        app.onClose(() -> lists.forEach(StateList::withdraw));
        app.own(TreeEvents.watch(app.mdsal().broker(), STATE, path, node -> heard((ContainerNode) node)));
        thread.every(AUDIT, () -> pass(true));
    }

    /** A list whose rows are about switches, each written by the node that owns the switch. */
    public StateList owned(String list) {
        StateList rows = add(list, false);
        ClusterQuery<String, String[]> claims = app.query(app.name() + "/rows/" + list, Json.FIELDS, String.class,
            String[].class, none -> rows.claimed());
        // A node that died could not withdraw its rows. A silent one may be alive, and of an earlier release.
        app.newThread("sweep").every(SWEEP, () -> {
            List<MapEntryNode> before = List.copyOf(rows.storedIn(stored).values());
            if (app.members().isLeader() && !before.isEmpty()) {
                ClusterQuery.Answers<String[]> answers = claims.askAll("");
                if (answers.silent().isEmpty()) {
                    rows.sweep(before, answers.all().stream().flatMap(Stream::of).collect(Collectors.toSet()));
                }
            }
        });
        return rows;
    }

    /** Says what a list must hold that the leader writes for the whole cluster. Any node may say it. */
    public void setLed(String list, Collection<?> rows) {
        ledLists.computeIfAbsent(list, absent -> add(list, true)).set(rows);
    }

    /** Reports each row of a list as any node changes it, by its key and with null once it is gone. Must not block. */
    public synchronized <T> void watch(String list, Class<T> type, BiConsumer<String, @Nullable T> listener) {
        StateList view = new StateList(app, this, path, list, false);
        Map<String, MapEntryNode> known = new HashMap<>();
        Consumer<@Nullable ContainerNode> watcher = container -> {
            Map<String, MapEntryNode> now = view.storedIn(container);
            known.keySet().stream().filter(key -> !now.containsKey(key)).forEach(key -> listener.accept(key, null));
            known.keySet().retainAll(now.keySet());
            now.forEach((key, row) -> {
                if (!row.equals(known.put(key, row))) {
                    listener.accept(key, Json.YANG.read(app.model().toJson(row, view.schema(), Set.of()), type));
                }
            });
        };
        watchers.add(watcher);
        watcher.accept(stored);
    }

    private StateList add(String list, boolean led) {
        StateList rows = new StateList(app, this, path, list, led);
        lists.add(rows);
        return rows;
    }

    private synchronized void heard(@Nullable ContainerNode container) {
        stored = container;
        watchers.forEach(watcher -> watcher.accept(container));
        if (container != null) {
            wake();
        }
    }

    void wake() {
        if (due.compareAndSet(false, true)) {
            thread.execute(() -> {
                due.set(false);
                pass(false);
            });
        }
    }

    private void pass(boolean audit) {
        try {
            ContainerSchemaNode schema =
                (ContainerSchemaNode) app.model().module().getDataChildByName(path.getLastPathArgument().getNodeType());
            ContainerNode now = stored;
            List<StateList.Changes> changes = lists.stream().map(list -> list.compare(now, audit)).toList();
            if (changes.stream().anyMatch(StateList.Changes::any) || audit && now == null
                    && schema.isPresenceContainer()) {
                commit(changes, YangWriter.REPORTS.container(schema.getQName(), schema, new Leaves()));
            }
            changes.forEach(StateList.Changes::committed);
            failing = false;
        } catch (RuntimeException e) {
            if (!failing) {
                LOG.warn("The state of {} was not written, and will be tried again", app.name(), e);
            }
            failing = true;
        }
    }

    private void commit(List<StateList.Changes> changes, ContainerNode empty) {
        var transaction = app.mdsal().broker().newReadWriteTransaction();
        try {
            transaction.merge(STATE, path, empty);
            changes.forEach(list -> list.write(transaction));
        } catch (RuntimeException e) {
            transaction.cancel();
            throw e;
        }
        Futures.await(transaction.commit());
    }
}
