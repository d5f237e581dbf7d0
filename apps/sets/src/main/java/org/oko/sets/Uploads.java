package org.oko.sets;

import static org.oko.plugin.api.Rpcs.required;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Json;
import org.oko.packet.PrefixSet;
import org.oko.packet.list.AddressList;
import org.oko.packet.list.Columns;
import org.oko.plugin.api.AddressSets;
import org.oko.plugin.host.ConfigTree;
import org.oko.plugin.host.Edit;
import org.oko.sets.model.Change;
import org.oko.sets.model.Revision;
import org.oko.sets.model.SetConfig;
import org.oko.sets.model.SetsConfig;
import org.oko.sets.model.Stored;
import org.oko.sets.store.SetStore;
import org.oko.sets.store.SetStore.Loaded;

/** The part of each set that comes as a list, and is too large for the config. */
final class Uploads {
    private final ConfigTree<SetsConfig> config;
    private final SetStore store;
    private final AddressSets sets;
    private final Runnable catchUp;

    /** The input of {@code upload-set}. */
    record Upload(String name, byte @Nullable [] list, byte @Nullable [] add, byte @Nullable [] remove, int column,
            int lastColumn) {
    }

    /** Holding what was saved spares the catalog reading it back. */
    private record Step(Revision revision, Loaded saved, boolean hasOtherParts) {
    }

    Uploads(ConfigTree<SetsConfig> config, SetStore store, AddressSets sets, Runnable catchUp) {
        this.config = config;
        this.store = store;
        this.sets = sets;
        this.catchUp = catchUp;
    }

    /** One at a time, which bounds the memory that lists take while they are read. */
    synchronized Change upload(Upload upload) {
        String name = required(upload.name, "name");
        boolean whole = upload.list != null;
        if (whole == (upload.add != null || upload.remove != null)) {
            throw new IllegalArgumentException("give either 'list', or 'add' and 'remove'");
        }
        Columns columns = new Columns(upload.column, upload.lastColumn);
        List<String> warnings = new ArrayList<>();
        PrefixSet coming = whole ? read("list", upload.list, columns, warnings)
            : read("add", upload.add, columns, warnings);
        PrefixSet going = read("remove", upload.remove, columns, warnings);
        if (whole && coming.isEmpty()) {
            throw new IllegalArgumentException("the list is empty, as after a download that failed; to empty the set, "
                + "delete its container 'uploaded'");
        }
        AtomicReference<Step> step = new AtomicReference<>();
        config.edit(stored -> {
            SetsConfig all = stored.orElse(SetsConfig.EMPTY);
            Optional<SetConfig> set = upload.remove == null ? all.find(name) : Optional.of(all.require(name));
            Stored current = set.map(SetConfig::uploaded).orElse(null);
            Optional<Loaded> old = whole ? store.loadToReplace(current) : store.load(current);
            PrefixSet before = Loaded.prefixesOf(old);
            Revision revision = whole ? Revision.between(before, coming) : Revision.changing(before, going, coming);
            Loaded saved = store.save(old, revision);
            step.set(new Step(revision, saved, set.filter(known -> known.feed() != null || !known.prefix().isEmpty())
                .isPresent()));
            return saved.stored().equals(current) ? List.of()
                : List.of(Edit.put(saved.stored(), "set", name, "uploaded"));
        });
        catchUp.run();
        if (step.get().hasOtherParts && !going.isEmpty()
                && sets.find(name).filter(now -> !now.intersection(going.without(coming)).isEmpty()).isPresent()) {
            warnings.add("remove: the set's 'prefix' or feed still lists some of these; 'never-block' takes them out");
        }
        return step.get().revision.report(warnings);
    }

    /** The list that a set's container {@code uploaded} stands for. */
    byte[] text(JsonNode uploaded) {
        return AddressList.text(Loaded.prefixesOf(store.load(Json.YANG.read(uploaded, Stored.class))));
    }

    /** Stores a list, and gives the container that stands for it: the current one, if the addresses are the same. */
    JsonNode store(PrefixSet prefixes, JsonNode current) {
        Stored old = current.isEmpty() ? null : Json.YANG.read(current, Stored.class);
        return Json.YANG.tree(store.save(store.loadToReplace(old), prefixes).stored());
    }

    private static PrefixSet read(String leaf, byte @Nullable [] text, Columns columns, List<String> warnings) {
        if (text == null) {
            return PrefixSet.EMPTY;
        }
        try {
            AddressList list = AddressList.read(text, columns);
            list.warnings().forEach(warning -> warnings.add(leaf + ": " + warning));
            return list.prefixes();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(leaf + ": " + e.getMessage(), e);
        }
    }
}
