package org.oko.sets.model;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.packet.IpAddress;

/** A pure check of addresses. Nothing here opens a socket. */
class TargetsTest {
    @ParameterizedTest
    @ValueSource(strings = {"169.254.0.0", "169.254.255.255", "::ffff:169.254.7.7", "64:ff9b::169.254.7.7", "fe80::1",
        "febf::1", "fd00:ec2::1", "0.0.0.0", "::", "224.0.0.1", "255.255.255.255", "ff02::1"})
    void linkLocalAddressesAndThoseOfNoHostAreRefused(String address) {
        assertThatThrownBy(() -> Targets.check(IpAddress.parse(address))).isInstanceOf(IllegalArgumentException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"169.254.7.7", "[fe80::1]", "[fe80::1%25eth0]"})
    void aUrlsLiteralHostIsRefusedWithTheConfig(String host) {
        assertThatThrownBy(() -> Targets.checkLiteral(host)).hasMessageContaining("link-local");
    }

    @ParameterizedTest
    @ValueSource(strings = {"169.253.255.255", "169.255.0.0", "127.0.0.1", "10.0.0.1", "::1", "fec0::1", "2001:db8::1"})
    void theirNeighboursAndLocalMirrorsAreNot(String address) {
        assertThatCode(() -> Targets.check(IpAddress.parse(address))).doesNotThrowAnyException();
    }
}
