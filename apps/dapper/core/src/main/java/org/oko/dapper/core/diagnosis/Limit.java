package org.oko.dapper.core.diagnosis;

import java.util.Locale;

/** What holds a flow back. */
public enum Limit {
    SENDER, NETWORK, RECEIVER, UNKNOWN;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
