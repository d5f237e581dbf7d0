package org.oko.antiddos.core.stage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Tactic;
import org.oko.antiddos.core.pattern.Facts;
import org.oko.antiddos.core.pattern.Pattern;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageRunner;
import org.oko.pipeline.StageSpec;

class PatternsTest {
    private static final List<String> WORDS = List.of("udp", "tcp", "icmp", "other", "protocol=47", "fragment=later",
        "fragment=any", "flags=ack", "flags=syn", "flags=none", "type=8", "type=3/3", "from=198.51.100.0/25",
        "from=2001:db8:2::/64", "to=192.0.2.1", "to=2001:db8::/127", "source-port=53", "source-port=50-200", "port=53",
        "length=0-70", "length=71-2000", "ttl=64", "ttl=65-255", "payload=01", "payload=xxxxxxxxxxxxxxxx01xx00",
        "payload=" + "xx".repeat(31) + "01", "not-payload=00", "not-payload=0001", "zone=shop.test", "zone=test");

    @Test
    void theSwitchMatchesWhatTheControllerSaysItDoes() {
        Random random = new Random(Long.getLong("oko.seed", 1));
        List<byte[]> frames = Stream.generate(() -> frame(random)).limit(1500).toList();
        long[] verdicts = new long[2];
        for (int tried = 0; tried < 120;) {
            Pattern pattern;
            try {
                pattern = Pattern.parse(random.ints(1 + random.nextInt(3), 0, WORDS.size()).mapToObj(WORDS::get)
                    .collect(Collectors.joining(" ")));
            } catch (IllegalArgumentException contradiction) {
                continue;
            }
            tried++;
            assertThat(Pattern.parse(pattern.toString())).isEqualTo(pattern);
            var mitigation = new Mitigation("web", Remedy.of(pattern, 0, 0, "", Tactic.NONE), null,
                Mitigation.Decision.APPROVED, 1, 0, 1, 1);
            var runner = new StageRunner(new StageSpec(List.of(PatternSlots.instance("one", Arrays.asList(null,
                new PatternSlots.Slot(mitigation, 0)))), List.of(Rule.named("one").program("one").drop())),
                    () -> 1L << 50);
            for (byte[] frame : frames) {
                boolean matches = pattern.matches(Facts.of(frame).orElseThrow());
                verdicts[matches ? 1 : 0]++;
                assertThat(!runner.process(frame)).as(() -> mitigation + " " + HexFormat.of().formatHex(frame))
                    .isEqualTo(matches);
            }
        }
        assertThat(verdicts[1]).isBetween(verdicts[0] / 20, verdicts[0]);
    }

    private static byte[] frame(Random random) {
        boolean four = random.nextBoolean();
        IpAddress from = IpAddress.parse(four ? "198.51.100.126" : "2001:db8:2::1").plus(random.nextInt(4));
        IpAddress to = IpAddress.parse(four ? "192.0.2.0" : "2001:db8::").plus(random.nextInt(3));
        int[] ports = {53, 49, 200, 40_000};
        byte[] payload = new byte[random.nextInt(40)];
        IntStream.range(0, payload.length).forEach(at -> payload[at] = (byte) random.nextInt(2));
        PacketBuilder packet = switch (random.nextInt(5)) {
            case 0 -> PacketBuilder.tcp(from, ports[random.nextInt(4)], to, ports[random.nextInt(4)])
                .flags(List.of(0, Headers.SYN, Headers.SYN | Headers.ECE, Headers.ACK, Headers.SYN | Headers.ACK)
                    .get(random.nextInt(5))).payload(payload);
            case 1 -> PacketBuilder.icmp(from, to, random.nextBoolean() ? 8 : 3, 3 * random.nextInt(2))
                .payload(payload);
            case 2 -> PacketBuilder.ip(from, to, 47 + 3 * random.nextInt(2)).payload(payload);
            case 3 -> PacketBuilder.udp(from, ports[random.nextInt(4)], to, 53).payload(query(
                List.of("a.SHOP.test", "shop.test", "workshop.test", "a.shop.example", "x".repeat(63) + ".shop.test")
                    .get(random.nextInt(5))));
            default -> PacketBuilder.udp(from, ports[random.nextInt(4)], to, ports[random.nextInt(4)]).payload(payload);
        };
        if (random.nextInt(5) == 0) {
            packet.fragment(800 * random.nextInt(2), true);
        }
        return (random.nextInt(4) == 0 ? packet.vlan(7) : packet).ttl(63 + random.nextInt(3)).build();
    }

    private static byte[] query(String name) {
        ByteBuffer query = ByteBuffer.allocate(name.length() + 18).putShort(4, (short) 1).position(12);
        Stream.of(name.split("\\.")).forEach(label -> query.put((byte) label.length())
            .put(label.getBytes(StandardCharsets.US_ASCII)));
        return query.array();
    }

    @ParameterizedTest
    @ValueSource(strings = {"udp source-port=123 length=400-500",
        "\ufeffLength = 400\u2013500,  UDP\u00a0source_port=123\r\n",
        "protocol=17 source-port=123 length=400-500"})
    void aPatternAsPeopleTypeItIsTheCleanOne(String typed) {
        assertThat(Pattern.isPattern(typed)).isTrue();
        assertThat(Pattern.parse(typed)).hasToString("udp source-port=123 length=400-500");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        udp sport=123                          | 'sport=123' is no part
        port=53                                | needs 'tcp' or 'udp'
        udp port=70000                         | '70000' is no number from 0 to 65535
        udp length=500-400                     | '400' is no number from 500
        udp flags=ack                          | needs tcp
        udp tcp                                | 'tcp' is a second
        udp idle=5                             | 'idle' here needs tcp
        udp port=80,443                        | as a range
        tcp flags=syn, ack                     | join flags with +
        udp length=5                           | at least 20
        udp payload=abc                        | hexadecimal
        zone=a..b                              | In 'zone=a..b'
        udp port=53 fragment=later             | later fragment has no ports
        from=192.0.2.1 to=2001:db8::1          | different IP versions
        outbound tcp                           | only SYNs
        """)
    void aMistakeIsNamed(String typed, String message) {
        assertThat(Pattern.isPattern(typed)).isTrue();
        assertThatThrownBy(() -> Pattern.parse(typed)).hasMessageContaining(message);
    }
}
