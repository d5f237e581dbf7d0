package org.oko.plugin.web.access;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** A room and a rate for each tenant, which all of its users share, inside one room for all tenants. */
final class TenantRooms {
    static final int MAX_BODY_BYTES = 4 << 20;
    static final int REQUESTS_OF_A_TENANT = 16;
    static final int REQUESTS = 64;
    /** So many of the places are for tenants that have few, so that a handful of busy ones cannot take them all. */
    static final int RESERVED = 32;
    static final int FEW = 2;
    static final int PER_SECOND = 200;
    static final int BURST = 400;

    private static final long INTERVAL = Duration.ofSeconds(1).toNanos() / PER_SECOND;

    private final LongSupplier nanos;
    private final Room all = new Room(REQUESTS, REQUESTS_OF_A_TENANT, 0);
    /** Only administrators make tenants' users, so this does not grow with requests. */
    private final Map<String, Share> shares = new HashMap<>();

    /** Its message is for the tenant. */
    static final class Full extends Exception {
        private static final long serialVersionUID = 1L;

        Full(String why) {
            super(why + "; try again", null, false, false);
        }
    }

    /** One request. */
    record Visit(Room.Stay own, Room.Stay shared) {
        void end() {
            shared.close();
            own.close();
        }
    }

    private static final class Share {
        final Room room = new Room(REQUESTS_OF_A_TENANT, REQUESTS_OF_A_TENANT, 2 * MAX_BODY_BYTES);
        /** When the requests so far would have ended at the steady rate. */
        long paidUntil;

        Share(long now) {
            paidUntil = now;
        }
    }

    TenantRooms(LongSupplier nanos) {
        this.nanos = nanos;
    }

    synchronized Visit enter(String tenant) throws Full {
        long now = nanos.getAsLong();
        Share share = shares.computeIfAbsent(tenant, absent -> new Share(now));
        long debt = Math.max(0, share.paidUntil - now) + INTERVAL;
        if (debt > BURST * INTERVAL) {
            throw new Full("A tenant may send " + PER_SECOND + " requests a second");
        }
        Room.Stay own = share.room.enter(tenant)
            .orElseThrow(() -> new Full("A tenant may have " + REQUESTS_OF_A_TENANT + " requests in progress"));
        boolean wouldTakeReserved = all.requests() >= REQUESTS - RESERVED && share.room.requests() > FEW;
        Room.Stay shared = wouldTakeReserved ? null : all.enter(tenant).orElse(null);
        if (shared == null) {
            own.close();
            throw new Full("The controller is busy");
        }
        share.paidUntil = now + debt;
        return new Visit(own, shared);
    }
}
