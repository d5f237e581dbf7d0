package org.oko.plugin.impl.session;

import com.google.common.collect.Lists;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.oko.pipeline.Capabilities.Feature;
import org.oko.pipeline.MapEntry;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.impl.reconcile.Change;
import org.oko.plugin.impl.reconcile.Instance;
import org.oko.plugin.impl.reconcile.MapRef;
import org.oko.plugin.impl.reconcile.Plan;
import org.oko.plugin.impl.reconcile.Profile;
import org.oko.plugin.impl.reconcile.Running;
import org.oko.plugin.impl.reconcile.Step;
import org.oko.plugin.impl.reconcile.Tables;
import org.oko.plugin.impl.reconcile.Written;
import org.oko.plugin.openflow.wire.Dialect;
import org.oko.plugin.openflow.wire.Extension;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out plans on one switch, each step confirmed before the next. Used by one thread at a time. */
final class Applier {
    private static final Logger LOG = LoggerFactory.getLogger(Applier.class);
    /** Of a large set. More would hold up echoes on a slow link, and take the heap when many switches get it. */
    private static final int PARTS_AT_ONCE = 4;

    private final Channel channel;
    private final Profile profile;
    private final Timing timing;
    private final MapMessages maps;
    private long settledAt = System.nanoTime();
    /** The last master may have deleted a rule just now. */
    private long slotsFreeAt;

    Applier(Channel channel, Profile profile, Timing timing) {
        this.timing = timing;
        this.channel = channel;
        this.profile = profile;
        maps = new MapMessages(channel, profile);
        slotsFreeAt = System.nanoTime() + timing.slotLag().toNanos();
    }

    /** Throws a {@link SwitchException} at the first step that fails. */
    void apply(Plan plan) {
        checkRoom(plan);
        Batch first = new Batch().add(plan.opening);
        plan.loads.forEach(load -> addLoad(first, load));
        channel.run(first);
        noteChanges(plan.opening);
        Lists.partition(plan.prefixMessages(), PARTS_AT_ONCE)
            .forEach(parts -> channel.run(new Batch().add("the new prefixes", parts)));

        List<Set<ByteBuffer>> copied = plan.copies.stream().map(copy -> copy(copy, copy.except())).toList();
        plan.earlyRemovals.forEach(this::remove);
        Batch writes = new Batch();
        plan.writes.forEach(write -> maps.update(writes, write.map(), write.entries()));
        channel.run(writes);

        change(plan.staging);
        run(List.of(plan.switchOver()));

        for (int index = 0; index < copied.size(); index++) {
            catchUp(plan.copies.get(index), copied.get(index));
        }
        plan.removals.forEach(this::remove);
        change(plan.closing);
        unload(plan.unloads);
    }

    /** Throws a {@link SwitchException} if the switch says that the plan's maps would not fit. */
    void checkRoom(Plan plan) {
        if (profile.has(Feature.CHECK_MAPS) && (!plan.newMaps().isEmpty() || plan.prefixBytes() > 0)) {
            channel.run(Batch.of("the new maps", Extension.checkMaps(plan.newMaps(), plan.prefixBytes())));
        }
    }

    /** Returns whether there was anything to do. */
    boolean run(List<Step> steps) {
        for (Step step : steps) {
            if (step.atomic() && !step.isEmpty()) {
                channel.run(new Batch().add("the new rules", Extension.batch(
                    Stream.concat(step.stageChanges().stream(), step.changes().stream().map(Change::mod)).toList())));
            } else {
                change(step.changes());
            }
        }
        return !steps.stream().allMatch(Step::isEmpty);
    }

    /** Sends FLOW_MODs in order, and waits for the switch to confirm them. */
    private void change(List<Change> changes) {
        if (changes.stream().anyMatch(change -> change.isAdd() && change.mod().program() != 0)) {
            waitUntil(slotsFreeAt);
        }
        try {
            channel.run(new Batch().add(changes));
        } finally {
            noteChanges(changes);
        }
    }

    /** How long until every packet meets the rules as they are now. */
    Duration untilSettled() {
        return profile.capabilities().staleVerdicts() ? Duration.ofNanos(Math.max(0, settledAt - System.nanoTime()))
            : Duration.ZERO;
    }

    private void noteChanges(List<Change> changes) {
        long now = System.nanoTime();
        for (Change change : changes) {
            if (change.mod().table() != Tables.NOTES) {
                settledAt = now + timing.cacheLag().toNanos();
                slotsFreeAt = change.isAdd() ? slotsFreeAt : now + timing.slotLag().toNanos();
            }
        }
    }

    private void waitUntil(long nanoTime) {
        while (profile.capabilities().staleVerdicts() && nanoTime - System.nanoTime() > 0 && !channel.isClosed()) {
            LockSupport.parkNanos(nanoTime - System.nanoTime());
        }
    }

    private void addLoad(Batch batch, Running load) {
        Instance instance = load.instance();
        byte[] elf = instance.object().elf();
        batch.add("program '" + instance.name() + "'", profile.has(Feature.UNLOAD)
            ? Extension.load(load.id(), instance.label(),
                profile.has(Feature.SHARED_MAPS) ? instance.bindings() : Map.of(), elf)
            : List.of(new Dialect.LoadProgram(load.id(), elf)));
    }

    /** Returns the keys that need no further copy. */
    private Set<ByteBuffer> copy(Plan.Copy copy, Set<ByteBuffer> except) {
        Set<ByteBuffer> seen = new HashSet<>(except);
        List<MapEntry> entries = dump(copy.from()).stream().filter(entry -> seen.add(Written.identity(entry))).toList();
        channel.run(maps.update(new Batch(), copy.to(), entries));
        return seen;
    }

    /** Copies the keys that the old program made while the new one was not yet in force. */
    private void catchUp(Plan.Copy copy, Set<ByteBuffer> copied) {
        waitUntil(settledAt);
        dump(copy.to()).forEach(entry -> copied.add(Written.identity(entry)));
        copy(copy, copied);
    }

    private void remove(Plan.Removal removal) {
        List<byte[]> keys = removal.allOthers()
            ? dump(removal.map()).stream().filter(entry -> !removal.keys().contains(Written.identity(entry)))
                .map(MapEntry::key).toList()
            : removal.keys().stream().map(ByteBuffer::array).toList();
        channel.run(maps.delete(new Batch(), removal.map(), keys));
    }

    private List<MapEntry> dump(MapRef map) {
        List<MapEntry> entries = new ArrayList<>();
        maps.await(channel.send(maps.dump(map, false)), map, part -> entries.addAll(part.entries()));
        return entries;
    }

    /** The stage is in force by now, so a refusal here is no reason to take it back. The next audit tries again. */
    private void unload(List<Integer> programs) {
        try {
            channel.run(new Batch().add("an unload", programs.stream().map(Extension::unload).toList()));
        } catch (SwitchException e) {
            if (e.reason() == SwitchException.Reason.DISCONNECTED) {
                throw e;
            }
            LOG.info("An old program stays loaded for now: {}", e.getMessage());
        }
    }
}
