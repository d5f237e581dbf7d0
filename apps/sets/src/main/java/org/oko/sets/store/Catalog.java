package org.oko.sets.store;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.PrefixSet;
import org.oko.packet.list.AddressList;
import org.oko.plugin.host.SetDirectory;
import org.oko.sets.model.Ledger;
import org.oko.sets.model.SetConfig;
import org.oko.sets.model.SetsConfig;
import org.oko.sets.model.Stored;

/**
 * Works out what each set holds, and only what has changed. A set that cannot be worked out, or is deleted while it is
 * in use, keeps what it had. For one thread, which may block.
 */
public final class Catalog {
    private final SetStore store;
    private final SetDirectory directory;
    private final Map<String, Contents> contents = new HashMap<>();
    private final Map<String, Trimmed> trimmed = new HashMap<>();
    private final Map<String, String> problems = new HashMap<>();
    private List<?> allowedFrom = List.of();
    private PrefixSet allowed = PrefixSet.EMPTY;

    /** {@code parts} keeps the store's copies alive, for the next change. */
    private record Contents(SetConfig config, @Nullable Stored fed, List<SetStore.Loaded> parts, PrefixSet whole,
            boolean fromFeed) {
    }

    private record Trimmed(PrefixSet whole, PrefixSet allowed, PrefixSet rest) {
    }

    public Catalog(SetStore store, SetDirectory directory) {
        this.store = store;
        this.directory = directory;
        // After a restart of this bundle alone, the directory still has what the apps run on.
        directory.users().keySet().forEach(name -> directory.find(name).ifPresent(whole -> contents.put(name,
            new Contents(new SetConfig("", List.of(), List.of(), null, null), null, List.of(), whole,
                !directory.findToBlock(name).equals(Optional.of(whole))))));
    }

    /** Brings the directory up to date. */
    public void update(SetsConfig config, Ledger ledger) {
        Set<String> used = directory.users().keySet();
        contents.keySet().removeIf(name -> config.find(name).isEmpty() && !used.contains(name));
        problems.clear();
        config.sets().forEach(set -> resolve(set, set.feed() == null ? null : ledger.row(set.name()).accepted()));
        trimmed.keySet().retainAll(contents.keySet());
        store.count(contents.values().stream().mapToLong(set -> set.whole.size()).sum());

        Optional<PrefixSet> spared = directory.allowed().map(this::allowed);
        Map<String, SetDirectory.Entry> entries = new TreeMap<>();
        problems.forEach((name, why) ->
            entries.put(name, new SetDirectory.Absent("the set '" + name + "' has no contents: " + why)));
        contents.forEach((name, set) -> entries.put(name, new SetDirectory.Present(set.whole, !set.fromFeed
            ? Optional.of(set.whole) : spared.map(all -> trim(name, set.whole, all))
                .or(() -> directory.findToBlock(name)))));
        directory.publish(entries);
    }

    /** Why each set that is defined does not hold what its definition says. */
    public Map<String, String> problems() {
        return Map.copyOf(problems);
    }

    private void resolve(SetConfig set, @Nullable Stored fed) {
        Contents old = contents.get(set.name());
        if (old != null && old.config.equals(set) && Objects.equals(old.fed, fed)) {
            return;
        }
        if (set.feed() != null && fed == null) {
            problems.put(set.name(), "its feed has given no list yet");
            return;
        }
        try {
            List<SetStore.Loaded> parts =
                Stream.of(store.load(set.uploaded()), store.load(fed)).flatMap(Optional::stream).toList();
            PrefixSet whole = parts.stream().map(SetStore.Loaded::prefixes)
                .reduce(AddressList.of(set.prefix()), PrefixSet::union).without(AddressList.of(set.neverBlock()));
            contents.put(set.name(), new Contents(set, fed, parts,
                old != null && old.whole.equals(whole) ? old.whole : whole, set.feed() != null));
        } catch (IllegalArgumentException | IllegalStateException | NoSuchElementException e) {
            problems.put(set.name(), "its stored addresses cannot be read: " + e.getMessage());
        }
    }

    private PrefixSet allowed(SetDirectory.Allowed asked) {
        List<PrefixSet> sets = asked.sets().stream().sorted().map(contents::get).filter(Objects::nonNull)
            .map(Contents::whole).toList();
        List<?> from = List.of(asked.prefixes(), sets);
        if (!from.equals(allowedFrom)) {
            allowed = sets.stream().reduce(PrefixSet.of(asked.prefixes()), PrefixSet::union);
            allowedFrom = from;
        }
        return allowed;
    }

    private PrefixSet trim(String name, PrefixSet whole, PrefixSet spared) {
        return trimmed.compute(name, (key, old) -> {
            if (old != null && old.whole.equals(whole) && old.allowed.equals(spared)) {
                return old;
            }
            PrefixSet rest = whole.without(spared);
            return new Trimmed(whole, spared,
                rest.equals(whole) ? whole : old != null && rest.equals(old.rest) ? old.rest : rest);
        }).rest;
    }
}
