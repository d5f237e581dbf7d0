package org.oko.tenants.api;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Lets each tenant do one piece of some kind of work at a time, and refuses a second. */
final class OneAtATime {
    private final Set<String> busy = ConcurrentHashMap.newKeySet();
    private final String refusal;

    OneAtATime(String refusal) {
        this.refusal = refusal;
    }

    <T> T run(String tenant, Supplier<T> work) {
        if (!busy.add(tenant)) {
            throw new IllegalArgumentException(refusal);
        }
        try {
            return work.get();
        } finally {
            busy.remove(tenant);
        }
    }
}
