package org.oko.pipeline;

/** Where a packet goes after a rule's actions. */
public sealed interface Next {
    Next DROP = new Drop();
    Next PASS = new Pass();

    /** No further: only the copies that the actions sent live on. */
    record Drop() implements Next { }

    /** On to the next stage. */
    record Pass() implements Next { }

    /** On to a later table of the same stage. */
    record Goto(int table) implements Next { }
}
