package org.oko.plugin.host.store;

import static org.oko.plugin.host.store.Backend.CONFIG;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Futures;
import org.oko.plugin.api.BulkId;
import org.oko.plugin.odl.mdsal.Trees;
import org.opendaylight.mdsal.dom.api.DOMDataTreeReadWriteTransaction;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.model.api.DataSchemaNode;

/** One change of the config, of any size, which is made whole or not at all. Reads do not see its own writes. */
public final class ConfigTransaction extends ConfigView {
    /** What each container that comes later in a large change is left of the commit, for the rows of its spills. */
    private static final int RESERVED_BYTES = 24 << 10;

    private final ConfigStorage storage;
    private final Backend backend;
    private final DOMDataTreeReadWriteTransaction transaction;
    private final List<Edit> edits = new ArrayList<>();
    /** By the schema of each top-level container that changes, what it is to hold. */
    private final Map<DataSchemaNode, Optional<DataContainerNode>> wanted = new LinkedHashMap<>();
    private final Map<DataSchemaNode, DataContainerNode> planned = new LinkedHashMap<>();

    private record Edit(DataSchemaNode top, Map<YangInstanceIdentifier, NormalizedNode> parents, Write write) {
    }

    ConfigTransaction(ConfigStorage storage, DOMDataTreeReadWriteTransaction transaction) {
        super(transaction, storage.expander);
        this.storage = storage;
        this.backend = storage.backend;
        this.transaction = transaction;
    }

    /**
     * Puts a node, or deletes one if it is null.
     *
     * @param parents the empty nodes above it: lists and their containers vanish while they are empty
     */
    public void edit(DataSchemaNode top, YangInstanceIdentifier path,
            Map<YangInstanceIdentifier, NormalizedNode> parents, @Nullable NormalizedNode node) {
        edits.add(new Edit(top, parents, new Write(path, node)));
    }

    /** Checks a top-level container at once, and has just the difference written. Not together with {@link #edit}. */
    public void replace(DataSchemaNode top, @Nullable NormalizedNode node) {
        want(top, storage.draft(top, node).content());
    }

    /** Fills MD-SAL's transaction, after storing the bulk content that it names. */
    void prepare() {
        if (Write.fit(backend.journal(), edits.stream().map(Edit::write).toList(), Write.BUDGET)
                && edits.stream().noneMatch(edit -> leadsIntoBulk(edit.top, edit.write.path()))) {
            edits.forEach(this::writePlainly);
        } else {
            edits.stream().map(Edit::top).distinct().forEach(top -> want(top, edited(top)));
        }
        if (!wanted.isEmpty()) {
            SpillPlanner planner = new SpillPlanner(backend.journal(), expander);
            List<Write> writes = plan(planner, false);
            if (!Write.fit(backend.journal(), writes, Write.BUDGET)) {
                writes = plan(planner, true);
            }
            writes.forEach(write -> Contents.named(write.node()).forEach(id -> store(id, planner)));
            writes.forEach(write -> write.applyTo(transaction));
        }
    }

    /** The containers that were planned anew, as they are stored once this is committed. */
    Map<DataSchemaNode, DataContainerNode> planned() {
        return planned;
    }

    private void writePlainly(Edit edit) {
        if (edit.write.node() != null) {
            edit.parents.forEach((path, empty) -> transaction.merge(CONFIG, path, empty));
        } else if (!Futures.await(transaction.exists(CONFIG, edit.write.path()))) {
            return;
        }
        edit.write.applyTo(transaction);
    }

    private @Nullable DataContainerNode edited(DataSchemaNode top) {
        Draft draft = storage.draft(top, stored(path(top)));
        draft.change(modification -> edits.stream().filter(edit -> edit.top.equals(top)).forEach(edit -> {
            NormalizedNode node = edit.write.node();
            if (node != null) {
                edit.parents.forEach(modification::merge);
                modification.write(edit.write.path(), node);
            } else if (modification.readNode(edit.write.path()).isPresent()) {
                modification.delete(edit.write.path());
            }
        }));
        return expander.expand(top, draft.content());
    }

    /** The apps' checks run here first, so that a refusal stores no bulk content either. */
    private void want(DataSchemaNode top, @Nullable DataContainerNode content) {
        NormalizedNode stored = stored(path(top));
        if (!Trees.same(expander.expand(top, stored), content)) {
            storage.check(top, stored, content);
            wanted.put(top, Optional.ofNullable(content));
        }
    }

    private List<Write> plan(SpillPlanner planner, boolean spilling) {
        List<Write> writes = new ArrayList<>();
        int later = wanted.size();
        for (var container : wanted.entrySet()) {
            DataSchemaNode top = container.getKey();
            NormalizedNode stored = stored(path(top));
            later--;
            int budget = !spilling ? SpillPlanner.UNLIMITED : Math.max(0,
                Write.BUDGET - Write.bytes(backend.journal(), writes, Write.BUDGET) - later * RESERVED_BYTES);
            Optional<DataContainerNode> result =
                container.getValue().map(content -> planner.plan(top, stored, content, budget));
            result.ifPresent(node -> planned.put(top, node));
            writes.addAll(Write.between(path(top), stored, result.orElse(null)));
        }
        return writes;
    }

    private void store(BulkId id, SpillPlanner planner) {
        SpillPlanner.Encoded content = planner.spilled().remove(id);
        if (content != null) {
            var needs = Contents.named(content.node());
            needs.forEach(needed -> store(needed, planner));
            storage.pieces.store(id, content.bytes(), needs);
            expander.remember(id, content.node());
        }
    }
}
