package org.oko.dapper.core.diagnosis;

import org.oko.dapper.core.program.Snapshot;
import org.oko.dapper.core.program.Stat;

/** What came of a connection's handshake. The ordinals are stored in the history. */
public enum Opening {
    OPEN, NO_ANSWER, REFUSED, DENIED;

    static Opening of(Snapshot snapshot) {
        if (snapshot.is(Stat.REFUSED)) {
            return snapshot.get(Stat.REFUSED) == Snapshot.DENIED ? DENIED : REFUSED;
        }
        return snapshot.is(Stat.OPENED) || snapshot.is(Stat.BYTES) ? OPEN : NO_ANSWER;
    }
}
