package org.oko.plugin.host;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.stage.SetContents;
import org.oko.app.stage.SetUse;
import org.oko.packet.IpPrefix;
import org.oko.packet.PrefixSet;
import org.oko.plugin.api.AddressSets;
import org.opendaylight.yangtools.concepts.Registration;

/**
 * Where the app that keeps the named sets meets the apps that use them. It belongs to the host, so either side may stop
 * and start while the other goes on with what was last said.
 */
public final class SetDirectory implements AddressSets {
    private final List<Runnable> readers = new CopyOnWriteArrayList<>();
    private final List<Runnable> keepers = new CopyOnWriteArrayList<>();
    private final Map<String, Map<String, String>> uses = new ConcurrentSkipListMap<>();
    private final Map<String, Allowed> allowances = new ConcurrentHashMap<>();
    private final Set<String> awaited = ConcurrentHashMap.newKeySet();
    /** Null until the sets have been loaded once. */
    private volatile @Nullable Map<String, Entry> entries;

    /** What is known of a set that is defined. */
    public sealed interface Entry {
    }

    /** {@code toBlock} is empty while an app has yet to say what it allows. */
    public record Present(PrefixSet whole, Optional<PrefixSet> toBlock) implements Entry {
    }

    /** A set without contents, and a sentence that says why. */
    public record Absent(String why) implements Entry {
    }

    /** The addresses that no feed may block. */
    public record Allowed(Set<IpPrefix> prefixes, Set<String> sets) {
    }

    @Override
    public Optional<PrefixSet> find(String name) {
        return entry(name) instanceof Present present ? Optional.of(present.whole) : Optional.empty();
    }

    @Override
    public Optional<PrefixSet> findToBlock(String name) {
        return entry(name) instanceof Present present ? present.toBlock : Optional.empty();
    }

    @Override
    public boolean isLoading(String name) {
        return entries == null || entry(name) instanceof Present present && present.toBlock.isEmpty();
    }

    @Override
    public String whyMissing(String name) {
        if (isLoading(name)) {
            return "the set '" + name + "' is being loaded";
        }
        return entry(name) instanceof Absent absent ? absent.why : "there is no set '" + name + "'";
    }

    @Override
    public Registration listen(Runnable changed) {
        readers.add(changed);
        return () -> readers.remove(changed);
    }

    @Override
    public void use(String app, Map<String, String> users) {
        if (!users.equals(uses.put(app, Map.copyOf(users)))) {
            keepers.forEach(Runnable::run);
        }
    }

    @Override
    public Allowance allowance(String app) {
        if (!allowances.containsKey(app)) {
            awaited.add(app);
        }
        return new Allowance() {
            @Override
            public void set(Collection<IpPrefix> prefixes, Collection<String> sets) {
                allowances.put(app, new Allowed(Set.copyOf(prefixes), Set.copyOf(sets)));
                close();
            }

            @Override
            public void close() {
                awaited.remove(app);
                keepers.forEach(Runnable::run);
            }
        };
    }

    /** Reports that the uses or the allowed addresses may have changed. The listener must not block. */
    public Registration listenToUsers(Runnable changed) {
        keepers.add(changed);
        return () -> keepers.remove(changed);
    }

    /** The sets that are defined, in order. */
    public List<String> names() {
        return Objects.requireNonNullElse(entries, Map.<String, Entry>of()).keySet().stream().sorted().toList();
    }

    /** What names each set that is in use. */
    public Map<String, List<String>> users() {
        return uses.entrySet().stream().flatMap(app -> app.getValue().entrySet().stream()
                .map(use -> Map.entry(use.getKey(), app.getKey() + " " + use.getValue())))
            .collect(Collectors.groupingBy(Map.Entry::getKey, TreeMap::new,
                Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
    }

    /** What all apps allow, or empty while one has yet to say. */
    public Optional<Allowed> allowed() {
        if (!awaited.isEmpty()) {
            return Optional.empty();
        }
        List<Allowed> all = List.copyOf(allowances.values());
        return Optional.of(new Allowed(all.stream().flatMap(one -> one.prefixes.stream()).collect(Collectors.toSet()),
            all.stream().flatMap(one -> one.sets.stream()).collect(Collectors.toSet())));
    }

    /** Replaces all sets. */
    public void publish(Map<String, Entry> all) {
        change(known -> {
            known.clear();
            known.putAll(all);
        });
    }

    /** Defines one set, for a test that runs without the app that keeps them. */
    public void put(String name, PrefixSet set) {
        change(known -> known.put(name, new Present(set, Optional.of(set))));
    }

    public void remove(String name) {
        change(known -> known.remove(name));
    }

    /** Ends the time in which every set counts as loading. */
    public void loaded() {
        change(known -> { });
    }

    /** Under the lock, so that all are of one moment. */
    synchronized SetContents contents(Collection<SetUse> wanted) {
        Map<SetUse, PrefixSet> found = new HashMap<>();
        Map<SetUse, String> missing = new HashMap<>();
        wanted.forEach(use -> (use.blocks() ? findToBlock(use.name()) : find(use.name()))
            .ifPresentOrElse(set -> found.put(use, set), () -> missing.put(use, whyMissing(use.name()))));
        return new SetContents(found, missing, missing.keySet().stream().anyMatch(use -> isLoading(use.name())));
    }

    private void change(Consumer<Map<String, Entry>> edit) {
        synchronized (this) {
            Map<String, Entry> before = entries;
            Map<String, Entry> after = before == null ? new HashMap<>() : new HashMap<>(before);
            edit.accept(after);
            if (after.equals(before)) {
                return;
            }
            entries = Map.copyOf(after);
        }
        readers.forEach(Runnable::run);
    }

    private @Nullable Entry entry(String name) {
        Map<String, Entry> known = entries;
        return known == null ? null : known.get(name);
    }
}
