package org.oko.plugin.impl.reconcile;

import org.oko.pipeline.Stage;

/**
 * The pipeline's plain OpenFlow tables. Each stage there has a gate, which sends a packet past the stage or into one of
 * two banks of tables. A switch without atomic batches gets new rules in the idle bank, and then one change of the
 * gate. Registered stages lie behind the built-in ones, each after a table that selects its traffic.
 */
public record Tables(int first) {
    /** No rule leads here. The place is fixed, so that notes outlive a move of the pipeline. */
    public static final int NOTES = 253;
    static final int STRIDE = 1 + 2 * Stage.TABLES;

    int gate(int slot) {
        return slot < Cookie.FIRST_REGISTERED ? first + slot * STRIDE : selector(slot) + 1;
    }

    int forwarding() {
        return gate(Cookie.FORWARDING);
    }

    int selector(int slot) {
        return forwarding() + 1 + (slot - Cookie.FIRST_REGISTERED) * (STRIDE + 1);
    }

    /** The first slot that a cookie cannot name, or that leaves no table for forwarding below the limit. */
    int endSlot(int tableLimit) {
        int slot = Cookie.FIRST_REGISTERED;
        while (slot < Cookie.SLOTS && selector(slot + 1) < tableLimit) {
            slot++;
        }
        return slot;
    }

    /** Whether a rule with this cookie belongs in this table. */
    boolean holds(Cookie cookie, int table) {
        int gate = gate(cookie.slot());
        if (cookie.kind().isBank()) {
            int relative = table - gate - 1 - (cookie.kind() == Cookie.Kind.BANK_B ? Stage.TABLES : 0);
            return relative >= 0 && relative < Stage.TABLES;
        }
        // The frame of forwarding and of registered stages is put right rule by rule.
        return cookie.kind() == Cookie.Kind.FRAME && cookie.slot() >= Cookie.FORWARDING
            || table == (cookie.kind().isNote() ? NOTES : gate);
    }
}
