package org.oko.vswitch.jvm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.oko.pipeline.Tenancy;

/** Tenants on a core whose clock moves only by their packets, and by the time that it is idle. */
class SharesTest {
    private static final long SECOND = 1_000_000_000;
    private static final long REFUSAL = 50;

    private final AtomicLong clock = new AtomicLong(SECOND);
    private final Shares shares = new Shares(clock::get);

    /** Offers a share of the core, in packets of one cost. */
    private static final class Load {
        final Account account = new Account();
        final Tenancy terms;
        final long cost;
        final long interval;
        long due = SECOND;

        Load(int guaranteed, int greatest, long cost, int offered) {
            terms = new Tenancy(List.of(), List.of(), List.of(), List.of(), 100 * guaranteed, 100 * greatest, 0);
            this.cost = cost;
            interval = cost * 100 / offered;
        }

        double percent() {
            return 100.0 * account.packets * cost / SECOND;
        }
    }

    @Test
    void aQuietTenantLosesNothingAndGreedyOnesDivideTheRestByTheirGuarantees() {
        Load quiet = new Load(20, 100, 500, 16);
        Load small = new Load(10, 100, 30_000, 200);
        Load large = new Load(30, 100, 1000, 150);
        run(quiet, small, large);
        assertThat(quiet.account.overShare).isZero();
        double left = 90 - 16 - 100.0 * (small.account.overShare + large.account.overShare) * REFUSAL / SECOND;
        double greedy = small.percent() + large.percent();
        assertThat(greedy).isCloseTo(left, within(1.0));
        assertThat(small.percent() / greedy).isCloseTo(0.25, within(0.0125));
        assertThat(quiet.account.nanos / 1e7).isCloseTo(quiet.percent(), within(0.5));
        assertThat(List.of(quiet, small)).map(load -> shares.isOverGuarantee(load.account))
            .containsExactly(false, true);
    }

    @Test
    void aFloodThatTakesMostOfTheCoreToRefuseLeavesATenantFarMoreThanATinyGuarantee() {
        Load honest = new Load(1, 100, 500, 10);
        run(honest, new Load(1, 100, 1000, 1200));
        assertThat(honest.percent()).isCloseTo(10, within(0.1));
    }

    @Test
    void aTenantAloneHasTheWholeCore() {
        Load alone = new Load(1, 100, 5000, 99);
        run(alone);
        assertThat(alone.account.overShare).isLessThan(alone.account.packets / 100);
    }

    @Test
    void aTenantStopsAtItsGreatestShareOnAnIdleCore() {
        Load capped = new Load(1, 25, 5000, 80);
        run(capped);
        assertThat(capped.percent()).isCloseTo(25, within(0.5));
    }

    private void run(Load... loads) {
        while (clock.get() < 2 * SECOND) {
            Load next = Stream.of(loads).min(Comparator.comparingLong(load -> load.due)).orElseThrow();
            clock.accumulateAndGet(next.due, Math::max);
            next.due += next.interval;
            shares.beginPacket();
            clock.addAndGet(shares.admit(next.account, next.terms) ? next.cost : REFUSAL);
            shares.settle(false);
        }
    }
}
