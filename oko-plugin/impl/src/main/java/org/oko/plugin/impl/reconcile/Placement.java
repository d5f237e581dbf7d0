package org.oko.plugin.impl.reconcile;

import org.oko.pipeline.Match;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageId;
import org.oko.plugin.openflow.wire.Instructions;
import org.oko.plugin.openflow.wire.StageHeader;

/**
 * Where one stage's rules go on one switch.
 *
 * @param slot the stage's bits in a {@link Cookie}
 * @param number the switch's number for the stage, or 0 if the stage lies in the plain OpenFlow tables
 * @param gate the table that packets meet first
 */
public record Placement(StageDefinition stage, int slot, int number, int gate) {
    static Placement inOwnTables(StageDefinition stage, int number) {
        return new Placement(stage, stage.id().builtIn().map(Stage::ordinal).orElse(Cookie.FIRST_REGISTERED), number,
            0);
    }

    /** The stage's part in the labels and digests that switches store. */
    static String token(StageId id) {
        return id.builtIn().map(Stage::name).orElse(id.name());
    }

    /** Stands for a registered stage where there is no room for its name: 48 bits. A built-in one has 0. */
    static long tag(StageId id) {
        return id.builtIn().isPresent() ? 0 : Digests.of(id.name()) >>> Short.SIZE;
    }

    public StageId id() {
        return stage.id();
    }

    public boolean hasOwnTables() {
        return number != 0;
    }

    /** The table of a bank's relative table 0. */
    int bank(Cookie.Kind bank) {
        return hasOwnTables() ? 0 : gate + 1 + (bank == Cookie.Kind.BANK_B ? Stage.TABLES : 0);
    }

    /** The table that leads on to the next stage. */
    int after() {
        return hasOwnTables() ? StageHeader.NEXT_STAGE : gate + Tables.STRIDE;
    }

    /** Adds a rule without a program to the gate. */
    Change atGate(String what, Cookie.Kind kind, int priority, Match match, Instructions instructions) {
        return Change.add(what, slot, kind, gate, priority, match, instructions).in(this);
    }
}
