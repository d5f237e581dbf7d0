package org.oko.firewall.odl;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.firewall.core.history.Revisions;
import org.oko.firewall.core.history.Revisions.Revision;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ConfigChange;
import org.oko.plugin.host.ConfigTree;
import org.oko.plugin.host.Edit;

/** Keeps revisions in the config datastore, which outlives a restart and the loss of a node. Its methods block. */
final class RevisionStore {
    /** A deleted policy can be rolled back to, while it is among the latest so many. */
    private static final int DELETED_KEPT = 16;

    private final ConfigTree<Stored> tree;
    /** Empty until the datastore has spoken. */
    private volatile Optional<List<Entry>> followed = Optional.empty();

    record Stored(List<Entry> policy) {
    }

    record Entry(String name, @Nullable Instant confirmBy, long fallBackTo, List<Revision> revision) {
        Revisions toRevisions() {
            return new Revisions(name, revision.stream().sorted(Comparator.comparingLong(Revision::number)).toList(),
                confirmBy == null ? null : new Revisions.Trial(confirmBy, fallBackTo));
        }

        Instant lastChange() {
            return revision.stream().map(Revision::time).max(Comparator.naturalOrder()).orElse(Instant.EPOCH);
        }
    }

    RevisionStore(App app) {
        tree = app.config("firewall-history", Stored.class);
        tree.follow(stored -> followed = Optional.of(stored.map(Stored::policy).orElse(List.of())));
    }

    /** The policies whose trial has run out, as far as this node has heard. */
    Optional<List<String>> overdue(Instant now) {
        return followed.map(all -> all.stream()
            .filter(policy -> policy.confirmBy != null && !policy.confirmBy.isAfter(now)).map(Entry::name).toList());
    }

    List<Entry> onTrial() {
        return followed.orElse(List.of()).stream().filter(policy -> policy.confirmBy != null).toList();
    }

    /** Every policy's revisions, as far as this node has heard. */
    List<Revisions> all() {
        return followed.orElse(List.of()).stream().map(Entry::toRevisions).toList();
    }

    Revisions read(String policy) {
        return entry(policy).read().map(Entry::toRevisions).orElse(Revisions.none(policy));
    }

    Revisions read(ConfigChange change, String policy) {
        return change.read(entry(policy)).map(Entry::toRevisions).orElse(Revisions.none(policy));
    }

    /** Writes only the revisions that differ, as a part of the change. */
    Revisions edit(ConfigChange change, String policy, UnaryOperator<Revisions> edit) {
        Revisions before = read(change, policy);
        Revisions after = edit.apply(before);
        change.write(entry(policy), difference(before, after));
        return after;
    }

    private ConfigTree<Entry> entry(String policy) {
        return tree.at(Entry.class, "policy", policy);
    }

    private static List<Edit> difference(Revisions before, Revisions after) {
        Revisions.Trial trial = after.trial();
        if (after.list().isEmpty() && trial == null) {
            return List.of(Edit.delete());
        }
        List<Edit> edits = new ArrayList<>();
        before.list().stream().filter(old -> after.find(old.number()).isEmpty())
            .forEach(old -> edits.add(Edit.delete("revision", old.number())));
        after.list().stream().filter(revision -> !before.list().contains(revision))
            .forEach(revision -> edits.add(Edit.put(revision, "revision", revision.number())));
        if (!Objects.equals(trial, before.trial())) {
            edits.add(Edit.put(trial == null ? null : trial.confirmBy(), "confirm-by"));
            // Never deleted, as deletes do not conflict: of a confirmation and a rollback, only one may succeed.
            edits.add(Edit.put(trial == null ? 0 : trial.fallBackTo(), "fall-back-to"));
        }
        return edits;
    }

    void forgetOldest(Predicate<String> isDeleted) {
        followed.orElse(List.of()).stream().filter(policy -> isDeleted.test(policy.name) && policy.confirmBy == null)
            .sorted(Comparator.comparing(Entry::lastChange).reversed()).skip(DELETED_KEPT)
            .forEach(policy -> tree.write(Edit.delete("policy", policy.name)));
    }
}
