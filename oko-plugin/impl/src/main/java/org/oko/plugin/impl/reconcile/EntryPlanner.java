package org.oko.plugin.impl.reconcile;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.oko.bpf.MapDef;
import org.oko.pipeline.Field;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.Match;
import org.oko.plugin.openflow.wire.FlowEntry;
import org.oko.plugin.openflow.wire.Oxm;

/**
 * Plans configured map entries. A note on the switch holds a digest of each map's configured entries, so a controller
 * that has restarted sees that they are in place, and leaves the map alone.
 */
final class EntryPlanner {
    private final Situation situation;
    private final Plan plan;
    /** Registered stages share slots, so their notes carry their tags too. */
    private final long tag;
    private final Map<Long, FlowEntry> notes = new HashMap<>();

    EntryPlanner(Situation situation, Plan plan) {
        this.situation = situation;
        this.plan = plan;
        tag = Placement.tag(situation.place().id());
        for (FlowEntry note : situation.snapshot().own()) {
            if (note.table() == Tables.NOTES && note.priority() == priority() && isOwn(note)) {
                notes.put(Oxm.find(note.match(), Field.METADATA).orElse(0), note);
            }
        }
    }

    /** The configured keys in a map that are wanted no more, or empty if nobody knows which keys were configured. */
    Optional<Set<ByteBuffer>> obsoleteKeys(long storage, List<MapEntry> configured) {
        Written wanted = Written.of(configured, situation.profile());
        return present(storage, wanted).map(present -> present.keysNotIn(wanted));
    }

    /** Whether the map can be brought to these entries without loading its program again. */
    boolean canConverge(long storage, MapDef map, List<MapEntry> configured) {
        Profile profile = situation.profile();
        return obsoleteKeys(storage, configured).map(keys -> keys.isEmpty() || profile.canRemoveKeys(map))
            .orElseGet(() -> profile.canRemoveKeys(map) && profile.whyNoDump(map).isEmpty());
    }

    /** Plans one map. A fresh one holds no configured entry, whatever an old note says. */
    void plan(long storage, MapRef map, List<MapEntry> configured, boolean fresh) {
        Written wanted = Written.of(configured, situation.profile());
        Optional<Written> present = fresh ? Optional.of(Written.NOTHING) : present(storage, wanted);
        List<MapEntry> missing = wanted.entriesMissingFrom(present.orElse(Written.NOTHING));
        if (!missing.isEmpty()) {
            plan.writes.add(new Plan.Write(map, missing));
        }
        if (situation.profile().canRemoveKeys(map.def())) {
            planRemoval(map, wanted, present);
        }
        present.ifPresent(earlier -> plan.writtenMeanwhile.put(storage, wanted.comingFrom(earlier)));
        if (wanted.digest() != 0) {
            plan.writtenAfter.put(storage, wanted);
        }
        if (present.isEmpty() || present.get().digest() != wanted.digest()) {
            plan.opening.add(note(storage, wanted.unfinishedDigest()));
            Change done = note(storage, wanted.digest());
            plan.closing.add(wanted.digest() != 0 ? done : Change.undo(done));
        } else if (wanted.digest() == 0 && notes.containsKey(storage)) {
            plan.opening.add(Change.delete(notes.get(storage)));
        }
    }

    /** Removes the notes of maps that no declared instance has. */
    void forgetAllBut(Set<Long> storages) {
        notes.forEach((storage, note) -> {
            if (!storages.contains(storage)) {
                plan.closing.add(Change.delete(note));
            }
        });
    }

    private void planRemoval(MapRef map, Written wanted, Optional<Written> present) {
        if (present.isEmpty()) {
            plan.earlyRemovals.add(new Plan.Removal(map, wanted.entries().keySet(), true));
            return;
        }
        Set<ByteBuffer> obsolete = present.get().keysNotIn(wanted);
        if (!obsolete.isEmpty()) {
            boolean bothFit = wanted.entries().size() + obsolete.size() <= map.def().maxEntries();
            (bothFit ? plan.removals : plan.earlyRemovals).add(new Plan.Removal(map, obsolete, false));
        }
    }

    private Optional<Written> present(long storage, Written wanted) {
        FlowEntry note = notes.get(storage);
        if (note == null) {
            return Optional.of(Written.NOTHING);
        }
        long digest = Snapshot.cookie(note).digest();
        Written remembered = situation.written().get(storage);
        if (remembered != null && remembered.digest() == digest) {
            return Optional.of(remembered);
        }
        if (wanted.digest() != digest) {
            return Optional.empty();
        }
        return Optional.of(situation.profile().capabilities().staleVerdicts() ? wanted.withUnknownValues() : wanted);
    }

    private Change note(long storage, long digest) {
        return Change.note(new Cookie(situation.place().slot(), Cookie.Kind.ENTRIES_NOTE, digest), priority(),
            subject(storage));
    }

    private boolean isOwn(FlowEntry note) {
        Cookie cookie = Snapshot.cookie(note);
        return cookie.kind() == Cookie.Kind.ENTRIES_NOTE && (tag == 0 ? cookie.slot() == situation.place().slot()
            : Oxm.find(note.match(), Field.ETH_DST).orElse(0) == tag);
    }

    private int priority() {
        return (int) tag & 0x7fff;
    }

    private Match subject(long storage) {
        Match subject = Match.ANY.metadata(storage, -1L);
        return tag == 0 ? subject : subject.with(Field.ETH_DST, tag);
    }
}
