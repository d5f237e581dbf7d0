package org.oko.firewall.odl;

import org.oko.firewall.core.policy.JsonFields;

/** The rows of a long answer that a caller wants. */
record Page(int offset, int limit) {
    static final Page ALL = new Page(0, Integer.MAX_VALUE);

    static Page of(JsonFields input) {
        return new Page(input.integer("offset", 0, 90_000, 0), input.integer("limit", 1, 10_000, 100));
    }

    int end() {
        return offset + limit;
    }
}
