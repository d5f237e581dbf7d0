package org.oko.dapper.core.offline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.oko.bpf.MapDef;
import org.oko.dapper.core.program.DapperProgram;
import org.oko.dapper.core.program.Settings;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;
import org.oko.packet.PacketBuilder;

/** The machine code and its maps must do what the {@code jvm} datapath does, to the byte. */
class NativeRunnerTest {
    private static final long SECOND = 1_000_000_000;
    private static final List<Integer> FLAGS = List.of(Headers.SYN, Headers.SYN | Headers.ACK, Headers.RST,
        Headers.FIN | Headers.ACK, Headers.ECE | Headers.ACK, Headers.PSH | Headers.ACK);

    private final Runner machine = NativeRunner.open().orElseThrow();
    private final Runner jvm = new JvmRunner();
    private final Random random = new Random(Long.getLong("oko.seed", 1));
    private long now = SECOND;

    @BeforeEach
    void configure() {
        Settings settings = new Settings(Duration.ofMillis(100), Duration.ofMillis(50), Duration.ofMinutes(1), 2000,
            List.of(IpPrefix.parse("192.0.2.4/31")));
        DapperProgram.entries(settings).forEach((map, entries) -> entries.forEach(entry -> {
            machine.put(map, entry);
            jvm.put(map, entry);
        }));
    }

    @AfterEach
    void close() {
        machine.close();
    }

    private void run(byte[] frame, int length) {
        Batch batch = Batch.of(now, frame, 0, length);
        machine.run(batch, 0, 1);
        jvm.run(batch, 0, 1);
    }

    private static List<String> contents(Runner runner, String map) {
        List<String> values = new ArrayList<>();
        if (DapperProgram.QUEUES.contains(map)) {
            runner.drain(map, value -> values.add(HexFormat.of().formatHex(value)));
        } else {
            runner.forEach(map, value -> values.add(HexFormat.of().formatHex(value)));
            Collections.sort(values);
        }
        return values;
    }

    /** A segment of one of a few connections, about where that connection is, or now and then anywhere. */
    private byte[] segment(long[] sent) {
        int end = random.nextInt(sent.length);
        IpAddress first = IpAddress.parse(end < sent.length / 2 ? "192.0.2.0" : "2001:db8::");
        int payload = random.nextBoolean() ? 0 : random.nextBoolean() ? 1448 : random.nextInt(4000);
        long seq = sent[end] - (random.nextInt(8) == 0 ? 1448L * random.nextInt(-2, 4) : 0);
        sent[end] = Math.max(sent[end], seq + payload);
        String options = switch (random.nextInt(4)) {
            case 0 -> "";
            case 1 -> "020405b401030307" + "0101050a%08x%08x".formatted((int) sent[end ^ 1] - 1448,
                (int) sent[end ^ 1]);
            default -> "0101080a%08x%08x".formatted(now / 1_000_000, now / 1_000_000 - random.nextInt(50));
        };
        byte[] frame = PacketBuilder.tcp(first.plus(end), 80 + end, first.plus(end ^ 1), 80 + (end ^ 1)).seq(seq)
            .ack(sent[end ^ 1] - 1448L * random.nextInt(3)).id((int) (seq / 1448)).window(random.nextInt(20) * 500)
            .flags(random.nextInt(20) == 0 ? FLAGS.get(random.nextInt(FLAGS.size())) : Headers.ACK)
            .options(HexFormat.of().parseHex(options)).payload(payload).build();
        if (random.nextInt(30) == 0) {
            frame[random.nextInt(12, 54)] = (byte) random.nextInt();
        }
        return frame;
    }

    @Test
    void randomTrafficLeavesTheSameRecordsAndTables() {
        long[] sent = random.longs(16, 0, 1L << 32).toArray();
        Set<String> used = new HashSet<>();
        for (int round = 0; round < 60; round++) {
            for (int packet = 0; packet < 1000; packet++) {
                now += random.nextInt(5000) == 0 ? 100 * SECOND : random.nextLong(1L << random.nextInt(10, 27));
                byte[] frame = segment(sent);
                run(frame, random.nextInt(20) == 0 ? random.nextInt(Math.min(frame.length, 100)) : frame.length);
            }
            for (MapDef map : DapperProgram.EXTENDED.maps()) {
                List<String> expected = contents(jvm, map.name());
                assertThat(contents(machine, map.name())).as(map.name()).isEqualTo(expected);
                if (!expected.isEmpty()) {
                    used.add(map.name());
                }
            }
        }
        assertThat(used).containsAll(DapperProgram.QUEUES).containsAll(DapperProgram.TABLES);
    }

    @Test
    void aFullTableRefusesConnectionsUntilItsEntriesExpire() {
        int capacity = DapperProgram.EXTENDED.map(DapperProgram.COUNTED).maxEntries();
        byte[] syn = PacketBuilder.tcp("10.0.0.0", 4000, "198.51.100.1", 80).flags(Headers.SYN).build();
        for (int client = 0; client < capacity + 1100; client++) {
            now += client == capacity + 100 ? 600 * SECOND : 1;
            Bytes.put32(syn, 26, client);
            run(syn, syn.length);
        }
        List<String> totals = contents(machine, DapperProgram.TOTALS);
        assertThat(totals).isEqualTo(contents(jvm, DapperProgram.TOTALS));
        assertThat(DapperProgram.Totals.of(HexFormat.of().parseHex(totals.getFirst())).untrackedPackets())
            .isEqualTo(100);
        assertThat(contents(machine, DapperProgram.COUNTED)).hasSize(1000)
            .isEqualTo(contents(jvm, DapperProgram.COUNTED));
    }

    @Test
    void aFrameOutsideItsArrayIsRefused() {
        assertThatThrownBy(() -> machine.run(Batch.of(now, new byte[60], 1, 60), 0, 1))
            .isInstanceOf(IndexOutOfBoundsException.class);
    }
}
