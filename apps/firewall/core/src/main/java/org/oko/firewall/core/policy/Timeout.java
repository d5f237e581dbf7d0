package org.oko.firewall.core.policy;

import java.util.Locale;

/** How long a connection may stay silent, with Linux's defaults. */
public enum Timeout {
    TCP_SYN_SENT(120),
    TCP_SYN_RECEIVED(60),
    TCP_ESTABLISHED(432_000),
    TCP_FIN_WAIT(120),
    TCP_CLOSE_WAIT(60),
    TCP_LAST_ACK(30),
    TCP_TIME_WAIT(120),
    TCP_CLOSED(10),
    TCP_UNACKNOWLEDGED(300),
    TCP_RETRANSMITTING(300),
    UDP(30),
    UDP_STREAM(120),
    ICMP(30),
    OTHER(600);

    static final int MAX_SECONDS = 604_800;

    private final int defaultSeconds;

    Timeout(int defaultSeconds) {
        this.defaultSeconds = defaultSeconds;
    }

    int defaultSeconds() {
        return defaultSeconds;
    }

    /** Its name in a policy. */
    public String leaf() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
