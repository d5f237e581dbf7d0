package org.oko.plugin.impl.reconcile;

import org.oko.pipeline.Match;
import org.oko.plugin.openflow.wire.FlowEntry;
import org.oko.plugin.openflow.wire.FlowMod;
import org.oko.plugin.openflow.wire.Instructions;
import org.oko.plugin.openflow.wire.Oxm;

/** One FLOW_MOD, and what to call it if the switch refuses it. */
public record Change(String what, FlowMod mod) {
    /** Adds a rule without a program. Its cookie is a digest of all of it. */
    static Change add(String what, int slot, Cookie.Kind kind, int table, int priority, Match match,
            Instructions instructions) {
        byte[] fields = Oxm.encode(match);
        byte[] code = instructions.toBytes();
        Cookie cookie = new Cookie(slot, kind, Digests.of(table, priority, fields, code));
        return new Change(what, FlowMod.add(cookie.bits(), table, priority, 0, 0, fields, code));
    }

    /** Adds or replaces a note, which drops packets with a random 64-bit metadata in a table that none reaches. */
    static Change note(Cookie cookie, int priority, Match subject) {
        return new Change("a note in table " + Tables.NOTES,
            FlowMod.add(cookie.bits(), Tables.NOTES, priority, 0, 0, Oxm.encode(subject), new byte[0]));
    }

    static Change delete(FlowEntry rule) {
        return new Change("the removal of a rule", FlowMod.deleteStrict(rule.table(), rule.priority(), rule.match()));
    }

    /** Deletes the rule that an addition puts in place. */
    static Change undo(Change addition) {
        FlowMod added = addition.mod();
        return new Change("the removal of " + addition.what(),
            FlowMod.deleteStrict(added.table(), added.priority(), added.match()));
    }

    /** Deletes a rule unless another has taken its place. */
    static Change deleteIfUnchanged(FlowEntry rule) {
        return new Change("the removal of a rule", FlowMod.deleteByCookie(rule.table(), rule.cookie(), -1L));
    }

    static Change deleteAll(int slot, Cookie.Kind kind) {
        return new Change("the removal of old rules",
            FlowMod.deleteByCookie(FlowMod.ALL_TABLES, new Cookie(slot, kind, 0).bits(), Cookie.KIND_MASK));
    }

    /** The same change in the stage's own tables, if it has any. */
    Change in(Placement place) {
        return new Change(what, mod.inStage(place.number()));
    }

    public boolean isAdd() {
        return mod.command() == FlowMod.Command.ADD;
    }
}
