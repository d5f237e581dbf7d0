package org.oko.vswitch.jvm;

import java.util.OptionalLong;
import java.util.function.LongSupplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.Tenancy;

/** Divides the packet thread's time among the tenants. {@code shares.h} explains how. */
final class Shares {
    private static final int SAMPLE_BITS = 4;
    private static final int RESERVED = 2500;
    private static final long COSTLY = 2000;
    private static final int WATCHED = 4096;
    private static final int SMOOTHING = 16;
    /** The collector or the scheduler can make any packet look slow. */
    private static final long MAX_CHARGE = 1_000_000;
    private static final long BURST = 2_000_000L * Tenancy.WHOLE_CORE;
    private static final long SPARE_BURST = 200_000L * Tenancy.WHOLE_CORE;
    private static final long ALONE = 100_000_000;
    private static final long LONGEST_WAIT = 1L << 44;
    /** For how long a tenant that has borrowed counts as over its guarantee. */
    private static final long BORROWING = 10_000_000;
    private static final long GOLDEN = 0x9e3779b97f4a7c15L;

    /** Counts a nanosecond as {@link Tenancy#WHOLE_CORE}, and may be overdrawn. */
    static final class Bucket {
        private long level;
        private long filled;

        private void fill(long now, int share, long most) {
            long passed = Long.compareUnsigned(now - filled, LONGEST_WAIT) < 0 ? now - filled : LONGEST_WAIT;
            level = Math.min(most, level + passed * share);
            filled = now;
        }
    }

    private final LongSupplier clock;
    private final Bucket spare = new Bucket();
    private final Bucket reserve = new Bucket();
    /** Pays for the time of packets that are not, or not yet, a tenant's. */
    private final Account nobody = new Account();
    private long advance;
    private boolean sampled;
    private long dice;
    private @Nullable Account payer;
    private @Nullable Account last;
    private boolean mixed;
    private long sharedAt;
    private int weight;
    private long started;
    /** What sending a frame has cost lately. That happens after the batch, for all its frames at once. */
    private long sending;

    /** The clock is a monotonic one, in nanoseconds. */
    Shares(LongSupplier clock) {
        this.clock = clock;
    }

    void beginPacket() {
        dice = dice * GOLDEN + 1;
        sampled = dice >>> Long.SIZE - SAMPLE_BITS == 0;
        if (sampled) {
            startTiming(nobody, 1 << SAMPLE_BITS);
        }
    }

    /** Returns whether the tenant's packet goes on. The time from here to {@link #settle} is that tenant's. */
    boolean admit(Account account, Tenancy terms) {
        if (terms.guaranteed() > 0) {
            mixed |= last != account;
            last = account;
            if ((account.tokens.level | account.allowance.level) < 0 && !refill(account, terms)) {
                account.overShare++;
                return false;
            }
            settle(false);
            if (account.watched > 0 || sampled) {
                startTiming(account, account.watched > 0 ? 1 : 1 << SAMPLE_BITS);
            }
        }
        account.packets++;
        return true;
    }

    /** Charges for the packet that is being timed, if there is one. */
    void settle(boolean sent) {
        Account account = payer;
        if (account != null) {
            long now = clock.getAsLong();
            long cost = now - started;
            long charge = Math.min(MAX_CHARGE, cost) + Math.min(COSTLY, cost) * (weight - 1)
                + (sent ? sending * weight : 0);
            account.watched = cost > COSTLY ? WATCHED : Math.max(0, account.watched - 1);
            account.nanos += charge;
            charge *= Tenancy.WHOLE_CORE;
            account.tokens.level -= charge;
            account.allowance.level -= charge;
            spare.level -= charge;
            reserve.level -= account == nobody ? 0 : charge;
            dice += now;
            payer = null;
        }
    }

    void sent(int frames, long nanos) {
        sending += (Math.min(nanos / frames, 2 * sending + COSTLY) - sending) / SMOOTHING;
    }

    boolean isOverGuarantee(Account account) {
        return account.borrowed.isPresent() && clock.getAsLong() - account.borrowed.getAsLong() < BORROWING;
    }

    private void startTiming(Account account, int standsFor) {
        payer = account;
        weight = standsFor;
        started = clock.getAsLong();
    }

    private boolean refill(Account account, Tenancy terms) {
        long now = clock.getAsLong();
        Bucket tokens = account.tokens;
        account.allowance.fill(now, terms.greatest(), BURST);
        tokens.fill(now + advance, terms.guaranteed(), BURST);
        spare.fill(now, Tenancy.FOR_TENANTS, SPARE_BURST);
        reserve.fill(now, RESERVED, SPARE_BURST);
        reserve.level = Math.max(reserve.level, -BURST);
        sharedAt = mixed ? now : sharedAt;
        mixed = false;
        spare.level = now - sharedAt > ALONE ? SPARE_BURST : Math.max(spare.level, -BURST);
        if (tokens.level < 0 && !isOverGuarantee(account)) {
            account.borrowed = OptionalLong.of(now);
        }
        if (account.allowance.level < 0 || (tokens.level & spare.level & reserve.level) < 0) {
            return false;
        }
        if (tokens.level < 0) {
            advance += -tokens.level / terms.guaranteed();
            tokens.filled = now + advance;
            tokens.level = 0;
        }
        return true;
    }
}
