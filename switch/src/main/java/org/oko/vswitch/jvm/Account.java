package org.oko.vswitch.jvm;

import java.util.OptionalLong;
import org.oko.pipeline.TenantUsage;

/** What one tenant has used, and what it may still use. It outlives changes of the tenant's rules and terms. */
final class Account {
    private static final long SECOND = 1_000_000_000;
    private static final long SEND_BURST = SECOND / 10;

    /** Of the guaranteed share, and of the greatest. */
    final Shares.Bucket tokens = new Shares.Bucket();
    final Shares.Bucket allowance = new Shares.Bucket();
    /** For how many more packets each one is timed. */
    int watched;
    /** When it last took time that others had left. */
    OptionalLong borrowed = OptionalLong.empty();
    long packets;
    long nanos;
    long overShare;
    long outOfBounds;

    private long sentUntil = Long.MIN_VALUE;
    private long sentBytes;
    private long overSendRate;

    boolean maySend(int bytes, long bytesPerSecond, long now) {
        if (bytesPerSecond == 0 || sentUntil > now + SEND_BURST) {
            overSendRate++;
            return false;
        }
        sentUntil = Math.max(sentUntil, now) + bytes * SECOND / bytesPerSecond;
        sentBytes += bytes;
        return true;
    }

    TenantUsage usage() {
        return new TenantUsage(packets, nanos, overShare, sentBytes, overSendRate, outOfBounds);
    }
}
