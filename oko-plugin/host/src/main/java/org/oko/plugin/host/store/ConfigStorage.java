package org.oko.plugin.host.store;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.plugin.api.BulkId;
import org.oko.plugin.api.BulkStore;
import org.oko.plugin.odl.mdsal.ConfigValidator;
import org.opendaylight.yangtools.concepts.Registration;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.model.api.ContainerSchemaNode;
import org.opendaylight.yangtools.yang.model.api.DataSchemaNode;
import org.opendaylight.yangtools.yang.model.api.EffectiveModelContext;
import org.opendaylight.yangtools.yang.model.api.Module;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The config datastore without its limit on the size of a commit. The methods block. */
public final class ConfigStorage implements Registration {
    /** What {@link #bulkChanged} must hear of. */
    public static final YangInstanceIdentifier BULK = Contents.PATH;

    private static final Logger LOG = LoggerFactory.getLogger(ConfigStorage.class);
    private static final Pattern OUR_MODULES = Pattern.compile("oko(?!-journal$|-bulk$)(-.+)?");

    final Backend backend;
    final PieceStore pieces;
    final Expander expander;

    private final Settler settler;
    private final Registration guard;
    private final List<Check> checks = new CopyOnWriteArrayList<>();
    /** What {@link #tidy} last found unused. A node may still be reading what was in use a moment before. */
    private Set<BulkId> unused = Set.of();

    private record Check(QName container, BiConsumer<@Nullable NormalizedNode, NormalizedNode> judge) {
    }

    public ConfigStorage(Backend backend) {
        this.backend = backend;
        pieces = new PieceStore(backend);
        expander = new Expander(pieces);
        settler = new Settler(backend, expander);
        guard = ConfigValidator.registerForAll(backend.broker(),
            change -> BulkGuard.check(change.getRootNode(), backend.clock().instant()));
    }

    public BulkStore bulk() {
        return pieces;
    }

    public void bulkChanged(@Nullable NormalizedNode container) {
        pieces.changed(container);
    }

    /** The top-level containers that hold the config of the modules named {@code oko} and {@code oko-*}. */
    public static List<DataSchemaNode> containers(EffectiveModelContext models) {
        return models.getModules().stream().filter(module -> OUR_MODULES.matcher(module.getName()).matches())
            .sorted(Comparator.comparing(Module::getName)).<DataSchemaNode>flatMap(module -> module.getChildNodes()
                .stream().filter(top -> top instanceof ContainerSchemaNode && top.effectiveConfig().orElse(true)))
            .toList();
    }

    /** What a stored node stands for. With names in {@code only}, its other children are left out. */
    public DataContainerNode expand(DataSchemaNode schema, DataContainerNode stored, Set<String> only) {
        return expander.expand(schema, stored, only);
    }

    public <R> R read(Function<ConfigView, R> reader) {
        return backend.reading(transaction -> reader.apply(new ConfigView(transaction, expander)));
    }

    /** Returns once the change would survive {@code kill -9}. The function runs again if another writer came first. */
    public <R> R change(Function<ConfigTransaction, R> change) {
        record Made<R>(R result, Map<DataSchemaNode, DataContainerNode> planned) {
        }
        Made<R> made = backend.commit(inner -> {
            ConfigTransaction transaction = new ConfigTransaction(this, inner);
            R result = change.apply(transaction);
            transaction.prepare();
            return new Made<>(result, transaction.planned());
        });
        backend.awaitDurable();
        made.planned.forEach(this::settle);
        return made.result;
    }

    /**
     * Has each change that leaves some of a top-level container judged before it is committed. The judge gets the
     * container before and after, neither yet expanded, may be slow, and throws to refuse.
     */
    public Registration addCheck(QName container, BiConsumer<@Nullable NormalizedNode, NormalizedNode> judge) {
        Check check = new Check(container, judge);
        checks.add(check);
        Registration cohort = ConfigValidator.register(backend.broker(), YangInstanceIdentifier.of(container),
            change -> judge.accept(change.getRootNode().dataBefore(), change.getRootNode().getDataAfter()));
        return () -> {
            cohort.close();
            checks.remove(check);
        };
    }

    /** Holds a top-level container to its model and to this node's checks, and changes nothing. */
    public void check(DataSchemaNode top, NormalizedNode content) {
        check(top, read(view -> view.stored(ConfigView.path(top))), draft(top, content).content());
    }

    void check(DataSchemaNode top, @Nullable NormalizedNode before, @Nullable NormalizedNode after) {
        if (after != null) {
            checks.stream().filter(check -> check.container.equals(top.getQName()))
                .forEach(check -> check.judge.accept(before, after));
        }
    }

    Draft draft(DataSchemaNode top, @Nullable NormalizedNode content) {
        return new Draft(backend.schemas().getGlobalContext(), ConfigView.path(top), expander.expand(top, content));
    }

    /**
     * One round of upkeep. On the leader it finishes what a crash has left unsettled, and deletes the content that has
     * been unused in this round and the one before. It writes nothing while the bulk store is empty.
     */
    public synchronized void tidy(boolean leader) {
        expander.forgetUnused();
        Contents contents = pieces.local();
        Set<BulkId> earlier = unused;
        unused = Set.of();
        if (!leader || contents.all().isEmpty()) {
            return;
        }
        List<NormalizedNode> config = new ArrayList<>();
        for (DataSchemaNode top : containers(backend.schemas().getGlobalContext())) {
            NormalizedNode stored = read(view -> view.stored(ConfigView.path(top)));
            if (stored != null) {
                config.add(stored);
                settle(top, stored);
            }
        }
        Set<BulkId> inUse = contents.inUse(config);
        Set<BulkId> found = new HashSet<>();
        contents.all().stream().filter(content -> !content.isInGrace(backend.clock().instant()))
            .map(Contents.Content::id).filter(id -> !inUse.contains(id)).forEach(found::add);
        unused = found;
        for (BulkId id : found.stream().filter(earlier::contains).toList()) {
            try {
                pieces.delete(id);
            } catch (IllegalArgumentException e) {
                LOG.debug("{} has come into use, or is named by a module that is not loaded", id, e);
            }
        }
    }

    /** The change itself is made by now, so a failure here is not the caller's. */
    private void settle(DataSchemaNode top, NormalizedNode stored) {
        try {
            settler.settle(top, ConfigView.path(top), stored);
        } catch (RuntimeException e) {
            LOG.warn("Parts of '{}' stay in the bulk store for now", top.getQName().getLocalName(), e);
        }
    }

    @Override
    public void close() {
        guard.close();
    }
}
