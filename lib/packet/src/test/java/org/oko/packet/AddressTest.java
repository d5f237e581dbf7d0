package org.oko.packet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.math.BigInteger;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressTest {
    @ParameterizedTest
    @CsvSource({
        "172.16.0.14, 172.16.0.14/32", "'\ufeff 10.1.2.3 / 8\u00a0', 10.0.0.0/8", "0.0.0.0/0, 0.0.0.0/0", "::/0, ::/0",
        "2001:0DB8:0:0:1:0:0:1, 2001:db8::1:0:0:1/128", "2001:db8:0:1:1:1:1:1, 2001:db8:0:1:1:1:1:1/128",
        "[::1], ::1/128", "2001:db8:ffff::/33, 2001:db8:8000::/33", "::ffff:192.0.2.9/120, 192.0.2.0/24"})
    void textIsReadLenientlyAndWrittenCanonically(String text, String canonical) {
        assertThat(IpPrefix.parse(text)).hasToString(canonical);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "localhost", "1.2.3", "1.2.3.4.5", "1.2.3.256", "010.0.0.1", "1.2.3.4/33", "1.2.3.4/",
        "1.2.3.4/-1", "::/129", ":::", "1::2::3", "fe80::1%lo", "1.2.3.4:80", "::ffff:1.2.3.4/24"})
    void whatIsNoPrefixIsRefused(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> IpPrefix.parse(text));
    }

    @Test
    void onlyAPrefixWithHostBitsGetsAWarning() {
        assertThat(IpPrefix.hostBitsWarning(" 10.0.0.5/8"))
            .hasValue("10.0.0.5/8 has host bits set, and is read as 10.0.0.0/8");
        assertThat(IpPrefix.hostBitsWarning("fd00::1/64"))
            .hasValue("fd00::1/64 has host bits set, and is read as fd00::/64");
        assertThat(List.of("10.0.0.5", "10.0.0.5/32", "10.0.0.0/8", "FD00:0::/64", "::ffff:192.0.2.0/120", "::/0"))
            .allMatch(text -> IpPrefix.hostBitsWarning(text).isEmpty());
    }

    @Test
    void theFamiliesDoNotOverlap() {
        assertThat(IpPrefix.ANY_V6.overlaps(IpPrefix.ANY_V4)).isFalse();
        assertThat(IpPrefix.ANY_V4.contains(IpAddress.parse("255.255.255.255"))).isTrue();
    }

    @Test
    void prefixesAgreeWithPlainArithmeticAndSurviveText() {
        Random random = new Random(1);
        for (int round = 0; round < 3000; round++) {
            byte[] bytes = new byte[random.nextBoolean() ? 4 : 16];
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = (byte) (random.nextInt(3) == 0 ? random.nextInt() : 0);
            }
            int length = random.nextInt(bytes.length * 8 + 1);
            IpPrefix prefix = new IpPrefix(IpAddress.of(bytes), length);
            assertThat(IpPrefix.parse(prefix.toString())).isEqualTo(prefix);
            assertThat(new BigInteger(1, prefix.mask()).bitCount()).isEqualTo(length);
            assertThat(number(prefix.last()).subtract(number(prefix.address())))
                .isEqualTo(BigInteger.TWO.pow(bytes.length * 8 - length).subtract(BigInteger.ONE));
            int flipped = random.nextInt(bytes.length * 8);
            bytes[flipped / 8] ^= (byte) (0x80 >> flipped % 8);
            assertThat(prefix.contains(IpAddress.of(bytes))).isEqualTo(flipped >= length);
        }
    }

    private static BigInteger number(IpAddress address) {
        return new BigInteger(1, address.mappedBytes());
    }
}
