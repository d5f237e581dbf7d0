package org.oko.firewall.odl;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.oko.app.Leaves;
import org.oko.plugin.testkit.TestEvents;

class AlarmEventsTest {
    private static final String ID = "openflow:1";

    private final TestEvents events = new TestEvents();
    private final AlarmEvents alarms = new AlarmEvents(events);

    @BeforeEach
    void declare() {
        AlarmEvents.KINDS.values().forEach(events::declare);
    }

    private void look(String connection, long now, String... types) {
        alarms.update(Map.of(ID, connection), List.of(Leaves.of("id", ID).with("alarm",
            Stream.of(types).map(type -> Leaves.of("type", type).with("zone", "default")).toList())), now);
    }

    @Test
    void eachAlarmIsRaisedAndEndsWithTheOneInTheState() {
        look("first", 0, "table-full", "address-limit", "one-way-traffic");
        assertThat(events.raised()).extracting(alarm -> alarm.kind().name())
            .containsExactlyInAnyOrder("firewall-table-full", "firewall-address-limit", "firewall-one-way-traffic");
        look("first", 1, "table-full");
        assertThat(events.cleared).hasSize(2);
    }

    @Test
    void afterAReconnectOnlyAWholeQuietMinuteEndsAnAlarm() {
        look("first", 0, "table-full");
        alarms.update(Map.of(), List.of(), 1);
        assertThat(events.raised()).isEmpty();
        look("second", 2);
        look("second", 1 + AlarmEvents.FULL_LOOK_MS);
        assertThat(events.cleared).isEmpty();
        look("second", 2 + AlarmEvents.FULL_LOOK_MS);
        assertThat(events.cleared).hasSize(1);
    }
}
