package org.oko.firewall.core.conntrack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.firewall.core.Policies;
import org.oko.firewall.core.Wire;
import org.oko.firewall.core.Wire.Tcp;
import org.oko.firewall.core.conntrack.Comparison.Rules;
import org.oko.firewall.core.stage.Programs;
import org.oko.firewall.core.state.Connection;
import org.oko.packet.Bytes;
import org.oko.packet.CaptureReader;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;

/** The same packets go through Linux's conntrack and through our rules and programs. */
class ConntrackTest {
    private static final int PACKETS_A_POLICY = Boolean.getBoolean("oko.long") ? 700_000 : 40_000;
    private static final Pattern TCP_ENTRY =
        Pattern.compile("tcp +6 (\\d+) (\\w+) src=(\\S+) dst=(\\S+) sport=(\\d+) dport=(\\d+)");

    @BeforeAll
    static void needsRoot() {
        assumeTrue(System.getProperty("user.name").equals("root"), "network namespaces need root");
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "LIMITS")
    void mutatedConversationsGetConntracksVerdicts(Rules rules) {
        Conversations conversations = new Conversations(6 + rules.ordinal());
        // A fresh pair now and then keeps both tables far from full.
        for (int done = 0; done < PACKETS_A_POLICY; done += 350_000) {
            try (Comparison comparison = new Comparison(rules)) {
                while (comparison.packets() < Math.min(350_000, PACKETS_A_POLICY)) {
                    conversations.next().forEach(comparison::offer);
                }
                assertAgreement(rules.name(), comparison);
                assertThat(comparison.reasons()).containsKeys("established", "related", "unrelated", "bad-flags",
                    "bad-state", "outside-window", "blind-reset", "no-connection");
                assertThat(comparison.deniedByLinux()).isBetween(comparison.packets() / 20, comparison.packets() / 2);
            }
        }
    }

    @Test
    void limitsAdmitWhatNftablesAdmits() {
        Random random = new Random(15);
        List<Tcp> open = new ArrayList<>();
        try (Comparison comparison = new Comparison(Rules.LIMITS)) {
            for (int step = 0; step < 700; step++) {
                String source = "10.0.0." + (1 + random.nextInt(12));
                int service = 1 + random.nextInt(5);
                if (service >= 3) {
                    // Linux goes on counting refused and closed connections until its clock ticks.
                    LockSupport.parkNanos(11_000_000);
                }
                if (service != 3 && service != 4) {
                    int port = 2000 + random.nextInt(6);
                    comparison.offer(PacketBuilder.udp(source, port, Wire.OUTSIDE, service).build());
                    // Until a flow is answered, Linux holds each of its packets to a count that includes refused ones.
                    if (service == 5 || random.nextInt(9) == 0) {
                        comparison.offer(PacketBuilder.udp(Wire.OUTSIDE, service, source, port).build());
                    }
                } else if (random.nextInt(4) == 0 && !open.isEmpty()) {
                    open.remove(random.nextInt(open.size())).close();
                } else {
                    Tcp tcp = new Tcp(packet -> comparison.offer(packet.build()) ? "allow" : "deny", source,
                        2000 + step, Wire.OUTSIDE, service);
                    if (!tcp.handshake().contains("deny")) {
                        open.add(tcp);
                    }
                }
            }
            assertThat(comparison.reasons()).containsKeys("rate-limit", "connection-limit", "rule 1", "rule 2",
                "rule 3", "rule 4", "rule 5");
            assertAgreement("limits", comparison);
        }
    }

    /** Linux sends an ICMP error from an address of its own, and with another TTL, class and id. */
    @Test
    void rejectsAnswerAsNftablesDoes() {
        Random random = new Random(15);
        try (Comparison comparison = new Comparison(Rules.LIMITS)) {
            for (int round = 0; round < 40; round++) {
                boolean v4 = round % 2 == 0;
                boolean tcp = round % 4 < 2;
                String from = v4 ? "10.0.0.1" : "fd00::1";
                String to = v4 ? Wire.OUTSIDE : "2001:db8::1";
                List<byte[]> both = comparison.answersTo((tcp ? PacketBuilder.tcp(from, 2000 + round, to, 6)
                    .flags(Headers.SYN).seq(random.nextInt() & 0xffffffffL)
                    : PacketBuilder.udp(from, 2000 + round, to, 6))
                    .payload(random.nextInt(3) * random.nextInt(700)).build());
                int header = v4 ? 20 : 40;
                List<byte[]> bodies = both.stream().map(packet -> Arrays.copyOfRange(packet, header,
                    Bytes.u16(packet, v4 ? 2 : 4) + (v4 ? 0 : header))).toList();
                // The router has lowered the quoted TTL, which also changes two checksums.
                for (int at : tcp ? List.<Integer>of() : v4 ? List.of(2, 3, 16, 18, 19) : List.of(2, 3, 15)) {
                    bodies.forEach(body -> body[at] = 0);
                }
                assertThat(bodies.getFirst()).as("round %d", round).isEqualTo(bodies.getLast());
            }
        }
    }

    @Test
    void realTransfersWithLossAndReorderingGetConntracksVerdicts() throws Exception {
        try (Comparison comparison = new Comparison(Rules.INSIDE);
                LossyTransfer transfer = new LossyTransfer(1, comparison::offer)) {
            for (String server : List.of("198.18.0.1", "2001:db8::1")) {
                for (int bytes : List.of(1, 20_000, 2_000_000)) {
                    assertThat(transfer.echo(server, bytes)).as(comparison::toString).isEqualTo(bytes);
                }
            }
            assertThat(comparison.packets()).isGreaterThan(5_000);
            assertAgreement("transfers", comparison);
        }
    }

    @Test
    void capturesGetConntracksVerdicts() throws IOException {
        Path folder = Path.of(System.getProperty("oko.root"), "../shared/captures");
        assumeTrue(Files.isDirectory(folder), "the captures are not in " + folder);
        int packets = 0;
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.filter(path -> path.toString().contains(".pcap")).sorted().toList()) {
                try (Comparison comparison = new Comparison(Rules.ANY_SIDE);
                        CaptureReader capture = CaptureReader.open(file)) {
                    Headers headers = new Headers();
                    while (capture.next()) {
                        byte[] frame = capture.frame();
                        if (Comparison.isRoutable(headers.parse(frame)) && !isNeighbourDiscovery(headers)) {
                            comparison.offer(frame);
                        }
                    }
                    assertAgreement(file.getFileName().toString(), comparison);
                    packets += comparison.packets();
                }
            }
        }
        assertThat(packets).isGreaterThan(40_000);
    }

    @Test
    void connectionsEndUpInConntracksStatesWithItsTimeouts() {
        Conversations conversations = new Conversations(77);
        try (Comparison comparison = new Comparison(Rules.ANY_SIDE)) {
            while (comparison.packets() < 15_000) {
                List<byte[]> frames = conversations.next();
                frames.subList(0, 1 + comparison.packets() % frames.size()).forEach(comparison::offer);
            }
            Map<String, Connection> ours = new HashMap<>();
            comparison.firewall().zones().getFirst().forEach(each -> ours.put(each.flow().toString(), each)).join();
            long before = System.nanoTime();
            Matcher entry = TCP_ENTRY.matcher(comparison.conntrackTable());
            long slack = 3 + (System.nanoTime() - before) / 1_000_000_000;
            int compared = 0;
            StringBuilder differences = new StringBuilder();
            for (; entry.find(); compared++) {
                Connection connection = ours.get("tcp " + entry.group(3) + ":" + entry.group(5) + " > "
                    + entry.group(4) + ":" + entry.group(6));
                long left = connection == null ? 0 : (Programs.map(Programs.CONNECTIONS).value().field("deadline")
                    .get(connection.entry().value()) - before) / 1_000_000_000;
                String state = connection == null ? "absent" : connection.state();
                if (Math.abs(left - Long.parseLong(entry.group(1))) > slack
                        || left > slack && !state.equals(ourName(entry.group(2)))) {
                    differences.append(entry.group()).append(": we have ").append(state + " " + left + "\n");
                }
            }
            assertThat(compared).isGreaterThan(300);
            assertThat(differences.toString().lines().count()).as(differences::toString)
                .isLessThanOrEqualTo(compared / 100);
        }
    }

    /** Linux has one limit for all namespaces, which a test must not change, so our table gets that size. */
    @Test
    void aFullTableMakesRoomAsLinuxsDoes() throws IOException {
        int size = Integer.parseInt(Files.readAllLines(Path.of("/proc/sys/net/netfilter/nf_conntrack_max")).getFirst());
        assumeTrue(size <= 1 << 18, "conntrack's table of " + size + " takes too long to fill");
        try (Comparison comparison = new Comparison(Rules.INSIDE, Policies.policy("'tracking': {'pick-up-seconds': 0, "
                + "'max-percent-per-address': 100, 'max-connections': " + size + "}", Policies.INSIDE_OPENS))) {
            IntFunction<Tcp> client = number -> new Tcp(packet -> comparison.offer(packet.build()) ? "allow" : "deny",
                "10.0.0." + (1 + number % 250), 1024 + number / 250, Wire.OUTSIDE, 80);
            List<Tcp> older = IntStream.range(0, 1000).mapToObj(client).map(Tcp::open).toList();
            IntStream.range(1000, size + size / 8).forEach(number -> client.apply(number).client(Headers.SYN));
            IntStream.range(2 * size, 2 * size + 1000).forEach(number -> client.apply(number).open());
            assertThat(older).allMatch(tcp -> tcp.server(Headers.ACK).equals("allow"));
            Tcp stranger = client.apply(3 * size);
            assertThat(List.of(stranger.server(Headers.SYN | Headers.ACK), stranger.server(Headers.ACK),
                stranger.client(Headers.ACK))).containsOnly("deny");

            assertThat(comparison.firewall().zones().getFirst().tally().join().evicted()).isGreaterThan(size / 8);
            assertThat(comparison.evictedByLinux()).isGreaterThan(size / 8);
            assertAgreement("a full table", comparison);
        }
    }

    private static String ourName(String state) {
        return switch (state) {
            case "SYN_RECV" -> "syn-received";
            case "SYN_SENT2" -> "simultaneous-open";
            case "CLOSE" -> "closed";
            default -> state.toLowerCase(Locale.ROOT).replace('_', '-');
        };
    }

    private static boolean isNeighbourDiscovery(Headers headers) {
        return headers.ipVersion() == 6 && headers.isIcmp() && headers.icmpType() >= 133 && headers.icmpType() <= 136;
    }

    private static void assertAgreement(String what, Comparison comparison) {
        System.out.println(what + ": " + comparison);
        assertThat(comparison.differences()).as(what + ": " + comparison)
            .isLessThanOrEqualTo(comparison.packets() / 1000);
        assertThat(comparison.passedOnlyByUs()).as(what + ": " + comparison).isZero();
    }
}
