package org.oko.plugin.impl.reconcile;

import org.oko.pipeline.Stage;

/**
 * Where the pipeline's rules go. Each stage has a gate, which sends a packet past the stage or into one of two banks of
 * tables. A switch without atomic batches gets new rules in the idle bank, and then one change of the gate.
 */
public record Tables(int first) {
    /** No rule leads here. The place is fixed, so that notes outlive a move of the pipeline. */
    public static final int NOTES = 253;

    private static final int STRIDE = 1 + 2 * Stage.TABLES;

    public int gate(Stage stage) {
        return first + stage.ordinal() * STRIDE;
    }

    /** The next stage's gate. */
    int after(Stage stage) {
        return gate(stage) + STRIDE;
    }

    /** The table of a bank's relative table 0. */
    public int bank(Stage stage, Cookie.Kind bank) {
        return gate(stage) + 1 + (bank == Cookie.Kind.BANK_B ? Stage.TABLES : 0);
    }

    /** Whether a rule with this cookie belongs in this table. */
    boolean holds(Cookie cookie, int table) {
        if (cookie.kind().isBank()) {
            int relative = table - bank(cookie.stage(), cookie.kind());
            return relative >= 0 && relative < Stage.TABLES;
        }
        return table == (cookie.kind().isNote() ? NOTES : gate(cookie.stage()));
    }
}
