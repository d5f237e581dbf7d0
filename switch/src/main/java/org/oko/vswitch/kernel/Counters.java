package org.oko.vswitch.kernel;

import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.oko.bpf.BpfException;
import org.oko.bpf.map.Bytes;
import org.oko.pipeline.RuleStats;
import org.oko.vswitch.kernel.sys.MapHandle;
import org.oko.vswitch.kernel.sys.MapHandle.Shape;

/** Which counter slot each rule and program has. The assignment is kept in a pinned map, so it survives the agent. */
final class Counters implements AutoCloseable {
    private final Shared shared;
    private final MapHandle saved;
    private final Map<Long, Integer> slots = new HashMap<>();
    private final Set<Long> inherited = new HashSet<>();
    private final BitSet taken = new BitSet();

    Counters(Shared shared, Pins pins) {
        this.shared = shared;
        saved = pins.map(Shared.VERSION + "counters", "oko_counters", new Shape(MapHandle.HASH, Long.BYTES,
            Integer.BYTES, Scratch.COUNTER_SLOTS, MapHandle.NO_PREALLOCATION));
        for (int bucket = 0; bucket >= 0;) {
            bucket = saved.scan(bucket, Integer.MAX_VALUE, false, (key, value) ->
                slots.put(Bytes.get(key, 0, Long.BYTES), (int) Bytes.get(value, 0, Integer.BYTES)));
        }
        slots.values().forEach(taken::set);
        inherited.addAll(slots.keySet());
    }

    /** Rules own their slots under their ids, which are positive. */
    static long ownerOfProgram(int program) {
        return -program;
    }

    int slot(long owner) {
        inherited.remove(owner);
        return slots.computeIfAbsent(owner, added -> {
            int slot = taken.nextClearBit(0);
            if (slot >= Scratch.COUNTER_SLOTS) {
                throw new BpfException("The kernel datapath counts at most " + Scratch.COUNTER_SLOTS
                    + " rules and programs at a time");
            }
            saved.put(key(owner), MapHandle.ints(slot));
            shared.clearCounter(Scratch.counter(slot));
            taken.set(slot);
            return slot;
        });
    }

    RuleStats read(long owner) {
        Integer slot = slots.get(owner);
        return slot == null ? RuleStats.ZERO : shared.counted(Scratch.counter(slot));
    }

    void release(long owner) {
        Integer slot = slots.remove(owner);
        if (slot != null) {
            saved.delete(key(owner));
            taken.clear(slot);
        }
    }

    /** Frees the slots that the last agent had and this one has not named, but for those of these rules. */
    void releaseUnclaimed(Set<Long> rules) {
        inherited.stream().filter(owner -> !rules.contains(owner)).forEach(this::release);
        inherited.clear();
    }

    @Override
    public void close() {
        saved.close();
    }

    private static byte[] key(long owner) {
        return MapHandle.ints((int) owner, (int) (owner >> 32));
    }
}
