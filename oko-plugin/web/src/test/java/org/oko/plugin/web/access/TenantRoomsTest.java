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
    void eachTenantHasPlacesOfItsOwnAndAllTogetherAreBounded() throws TenantRooms.Full {
        TenantRooms.Visit first = rooms.enter("t0");
        for (int taken = 1; taken < TenantRooms.REQUESTS; taken++) {
            String tenant = "t" + taken / TenantRooms.REQUESTS_OF_A_TENANT;
            rooms.enter(tenant);
            if ((taken + 1) % TenantRooms.REQUESTS_OF_A_TENANT == 0) {
                assertThatThrownBy(() -> rooms.enter(tenant)).hasMessageContaining("16 requests in progress");
            }
        }
        for (int tried = 0; tried <= TenantRooms.REQUESTS_OF_A_TENANT; tried++) {
            assertThatThrownBy(() -> rooms.enter("late")).hasMessageContaining("busy");
        }
        first.end();
        rooms.enter("late");
    }
}
