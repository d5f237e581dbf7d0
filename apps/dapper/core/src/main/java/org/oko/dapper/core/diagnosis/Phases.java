package org.oko.dapper.core.diagnosis;

import org.oko.dapper.core.program.Snapshot;
import org.oko.dapper.core.program.Stat;

/** Where the time of a whole connection went, from its first packet on, in microseconds. */
public record Phases(long connecting, long serverWait, long transfer, long clientWait) {
    /** For a connection of which only one direction was seen. */
    public static final Phases UNKNOWN = new Phases(0, 0, 0, 0);

    static Phases of(Snapshot snapshot, boolean senderIsServer) {
        if (snapshot.is(Stat.OPENED) && !snapshot.is(Stat.RECEIVER_STARTED)) {
            return UNKNOWN;
        }
        return new Phases(Snapshot.micros(snapshot.get(Stat.CONNECTING)),
            Snapshot.micros(snapshot.get(senderIsServer ? Stat.WAITED : Stat.RECEIVER_WAITED)),
            Snapshot.micros(snapshot.get(Stat.TRANSFER)),
            Snapshot.micros(snapshot.get(senderIsServer ? Stat.RECEIVER_WAITED : Stat.WAITED)));
    }

    public long total() {
        return connecting + serverWait + transfer + clientWait;
    }

    /** The four times, for people. */
    public String sentence() {
        return "Connecting " + Units.micros(connecting) + ", waiting for the server " + Units.micros(serverWait)
            + ", transfer " + Units.micros(transfer) + ", waiting for the client " + Units.micros(clientWait);
    }
}
