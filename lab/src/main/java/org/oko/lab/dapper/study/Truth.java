package org.oko.lab.dapper.study;

import org.oko.dapper.core.diagnosis.Limit;

/** What the sender's {@code tcp_info} said about one scenario, as a line of text between processes. */
public record Truth(int port, long startMillis, Limit firstHalf, Limit secondHalf, long rttMicros,
        long retransmissions) {
    String toLine() {
        return port + " " + startMillis + " " + firstHalf + " " + secondHalf + " " + rttMicros + " " + retransmissions;
    }

    static Truth parse(String line) {
        String[] words = line.split(" ");
        return new Truth(Integer.parseInt(words[0]), Long.parseLong(words[1]), Limit.valueOf(words[2]),
            Limit.valueOf(words[3]), Long.parseLong(words[4]), Long.parseLong(words[5]));
    }
}
