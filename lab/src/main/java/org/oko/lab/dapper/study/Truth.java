package org.oko.lab.dapper.study;

import org.oko.dapper.core.diagnosis.Limit;

/** What really happened in one scenario. {@code lostEarly} and {@code lostLate} are on either side of the middle. */
public record Truth(long startMillis, Ends ends, int lostEarly, int lostLate) {
    /** For a download, what the sender's {@code tcp_info} said. For requests, how long the server thought. */
    public record Ends(Limit firstHalf, Limit secondHalf, long rttMicros, long retransmissions, long waitMicros) {
    }
}
