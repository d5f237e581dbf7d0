package org.oko.vswitch.ports;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CarrierRelayTest {
    private static final boolean[] BOTH = {true, true};
    private static final boolean[] FIRST_ONLY = {true, false};
    private static final boolean[] NEITHER = {false, false};
    private static final long LATE = CarrierRelay.TRAINING_NANOS;

    @Test
    void anEndThatWasJustBroughtUpHasTimeToFindItsLink() {
        CarrierRelay relay = new CarrierRelay(0);
        assertThat(relay.decide(BOTH, 1)).isEqualTo(CarrierRelay.NONE);
        assertThat(relay.decide(new boolean[] {false, true}, 2)).isEqualTo(1);
        assertThat(relay.decide(NEITHER, 3)).isEqualTo(1);
        assertThat(relay.decide(FIRST_ONLY, LATE)).isEqualTo(CarrierRelay.NONE);
        assertThat(relay.decide(FIRST_ONLY, 2 * LATE - 1)).isEqualTo(CarrierRelay.NONE);
        assertThat(relay.decide(FIRST_ONLY, 2 * LATE)).isZero();
    }

    @Test
    void neitherEndIsHeldWhileBothLackALinkSoThatEitherCanComeBack() {
        assertThat(new CarrierRelay(0).decide(NEITHER, 2 * LATE)).isEqualTo(CarrierRelay.NONE);
    }
}
