package org.oko.plugin.web.access;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class TenantRoomsTest {
    private long now = -5;
    private final TenantRooms rooms = new TenantRooms(() -> now);

    @Test
    void aTenantPastItsRateSlowsOnlyItself() throws TenantRooms.Full {
        assertThatItGetsExactly(TenantRooms.BURST, "a");
        assertThatItGetsExactly(TenantRooms.BURST, "b");
        now += Duration.ofSeconds(1).toNanos();
        assertThatItGetsExactly(TenantRooms.PER_SECOND, "a");
        now += Duration.ofHours(1).toNanos();
        assertThatItGetsExactly(TenantRooms.BURST, "a");
    }

    private void assertThatItGetsExactly(int requests, String tenant) throws TenantRooms.Full {
        for (int sent = 0; sent < requests; sent++) {
            rooms.enter(tenant).end();
        }
        assertThatThrownBy(() -> rooms.enter(tenant)).hasMessageContaining("200 requests a second");
    }

    @Test
    void busyTenantsLeavePlacesForOthersAndAllTogetherAreBounded() throws TenantRooms.Full {
        TenantRooms.Visit first = rooms.enter("t0");
        assertThatItFinds(15, "t0", "16 requests in progress");
        assertThatItFinds(16, "t1", "16 requests in progress");
        for (int tenant = 2; tenant < 18; tenant++) {
            assertThatItFinds(2, "t" + tenant, "busy");
        }
        for (int tried = 0; tried <= TenantRooms.REQUESTS_OF_A_TENANT; tried++) {
            assertThatItFinds(0, "late", "busy");
        }
        first.end();
        assertThatItFinds(0, "t0", "busy");
        assertThatItFinds(1, "late", "busy");
    }

    private void assertThatItFinds(int places, String tenant, String refusal) throws TenantRooms.Full {
        for (int taken = 0; taken < places; taken++) {
            rooms.enter(tenant);
        }
        assertThatThrownBy(() -> rooms.enter(tenant)).hasMessageContaining(refusal);
    }
}
