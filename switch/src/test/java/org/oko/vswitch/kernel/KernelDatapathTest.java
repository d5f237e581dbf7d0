package org.oko.vswitch.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.BpfMap;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Cond;
import org.oko.bpf.Helper;
import org.oko.bpf.Label;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.bpf.map.Bytes;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Match;
import org.oko.pipeline.RuleStats;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.DatapathProvider;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowAction;
import org.oko.vswitch.flow.Instructions;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.kernel.sys.MapHandle;

class KernelDatapathTest {
    private static final byte[] FRAME = PacketBuilder.udp("10.0.0.1", 1, "10.0.0.2", 2).payload(30).build();
    private static final MapDef COUNT = new MapDef("count", MapType.ARRAY, 8, 8, 1, 0);
    private static final List<FlowAction.Output> TO_TABLES = List.of(new FlowAction.Output(Ports.TABLE, 0));

    private final Recorder events = new Recorder();

    private static Flow rule(long id, int table, Match match, int program, Instructions instructions) {
        return new Flow(id, table, 1, match, program, instructions, 0, Flow.Options.NONE, 0);
    }

    private static Map<Integer, List<Flow>> only(int program, Instructions instructions) {
        return Map.of(0, List.of(rule(1, 0, Match.ANY, program, instructions)));
    }

    /** Counts each packet atomically, and matches. */
    private static BpfObject counting() {
        Assembler code = new Assembler();
        Label absent = code.label();
        return code.storeImm(8, R10, -8, 0).loadMap(R1, COUNT).mov(R2, R10).aluImm(Alu.ADD, R2, -8).call(Helper.LOOKUP)
            .jumpIfImm(Cond.EQ, R0, 0, absent).movImm(R1, 1).atomicAdd(8, R0, 0, R1).bind(absent).movImm(R0, 1).exit()
            .build();
    }

    private BpfMap startCounting(Datapath datapath) throws DatapathException {
        BpfMap count = datapath.openMap(1, COUNT);
        datapath.load(1, counting(), List.of(1L));
        datapath.commit(only(1, Instructions.output(2)));
        datapath.start(events);
        return count;
    }

    private static long value(BpfMap count) {
        return Bytes.get(count.lookup(new byte[8]), 0, 8);
    }

    private static byte[] from(int source) {
        return ByteBuffer.wrap(FRAME.clone()).put(26, MapHandle.ints(source)).array();
    }

    private static void send(String from, int frames) throws IOException {
        Sandbox.send(from, FRAME, frames);
    }

    @Test
    void aNewAgentTakesBackMapsAndCountersThatGrewWithoutOneEvenAtAnotherHook(@TempDir Path state) throws Throwable {
        Sandbox.run(() -> {
            try {
                try (Datapath first = new KernelProvider().open(Sandbox.config(state, false))) {
                    assertThat(first.resumed()).isFalse();
                    startCounting(first);
                }
                send("h1", 5);
                try (Datapath second = new KernelProvider().open(Sandbox.config(state, true))) {
                    assertThat(second.resumed()).isTrue();
                    BpfMap count = startCounting(second);
                    send("h1", 2);
                    await().untilAsserted(() -> assertThat(List.of(second.flowCounters(1).packets(), value(count),
                        second.runs(1))).containsOnly(7L));
                }
                assertThat(Sandbox.shell("ip link show p1")).contains("xdp", "PROMISC");
            } finally {
                new KernelProvider().detach(state);
            }
            assertThat(Sandbox.shell("ip link show p1")).doesNotContain("xdp", "PROMISC");
            assertThat(Pins.directoryOf(state)).doesNotExist();
        });
    }

    @Test
    void nothingIsMiscountedOrMissedWhileSeveralCpusSendAndTheRulesChange() throws Throwable {
        Sandbox.run(() -> {
            try (Datapath datapath = new KernelProvider().open(Sandbox.config(null, false))) {
                BpfMap count = startCounting(datapath);
                AtomicLong drained = new AtomicLong();
                try (ExecutorService senders = Executors.newFixedThreadPool(2)) {
                    var running = Stream.of("h1", "h3").map(from -> senders.submit(() -> {
                        send(from, 100_000);
                        return from;
                    })).toList();
                    for (int change = 0; running.stream().anyMatch(sender -> !sender.isDone()); change++) {
                        datapath.commit(Map.of(0, List.of(rule(2, 0, Match.ANY, 0, Instructions.goTo(1 + change % 2))),
                            1 + change % 2, only(1, Instructions.output(2)).get(0)));
                        count.drain((key, value) -> drained.addAndGet(Bytes.get(value, 0, 8)));
                    }
                }
                await().untilAsserted(() -> assertThat(List.of(value(count) + drained.get(),
                    datapath.flowCounters(1).packets(), datapath.portCounters(2).sentPackets()))
                    .containsOnly(200_000L));
            }
        });
    }

    @Test
    void aFullExpiringMapMakesRoomWithNoAgentRunningAndKeepsItsLiveEntries(@TempDir Path state) throws Throwable {
        MapDef def = new MapDef("seen", MapType.EXPIRING_HASH, 4, 8, 1000, 0);
        BpfObject insert = new Assembler().storeImm(8, R10, -8, -1).loadMap(R1, def).mov(R2, R10)
            .aluImm(Alu.ADD, R2, -8).mov(R3, R2).call(Helper.UPDATE).aluImm(Alu.ADD, R0, 1).exit().build();
        Sandbox.run(() -> {
            try {
                try (Datapath first = new KernelProvider().open(Sandbox.config(state, false))) {
                    first.openMap(1, def);
                    first.load(1, insert, List.of(1L));
                    first.commit(only(1, Instructions.output(2)));
                    first.start(events);
                }
                try (MapHandle map = MapHandle.open(Pins.directoryOf(state).resolve("map-1"))) {
                    IntStream.range(0, 1000).forEach(key -> map.put(MapHandle.ints(key),
                        MapHandle.ints(1, key == 500 ? 0 : -1)));
                    send("h1", 1);
                    await().until(() -> map.lookup(MapHandle.ints(-1)) != null);
                    assertThat(IntStream.range(0, 1000).filter(key -> map.lookup(MapHandle.ints(key)) == null))
                        .containsExactly(500);
                }
            } finally {
                new KernelProvider().detach(state);
            }
        });
    }

    @Test
    void aPacketFreesOnlyAFewEntriesOfALargeMapAndThoseThatFollowFreeTheRest(@TempDir Path state) throws Throwable {
        int entries = 20_000;
        MapDef def = new MapDef("seen", MapType.EXPIRING_HASH, 4, 8, entries, 0);
        Assembler code = new Assembler().guardedReads();
        BpfObject insertSource = code.load(4, R1, R1, 26).store(4, R10, -12, R1).storeImm(8, R10, -8, -1)
            .loadMap(R1, def).mov(R2, R10).aluImm(Alu.ADD, R2, -12).mov(R3, R10).aluImm(Alu.ADD, R3, -8)
            .call(Helper.UPDATE).aluImm(Alu.ADD, R0, 1).exit().build();
        Sandbox.run(() -> {
            try {
                try (Datapath first = new KernelProvider().open(Sandbox.config(state, false))) {
                    BpfMap seen = first.openMap(1, def);
                    IntStream.range(0, entries)
                        .forEach(key -> seen.update(MapHandle.ints(key), MapHandle.ints(-1, -1)));
                    first.load(1, insertSource, List.of(1L));
                    first.commit(only(1, Instructions.output(2)));
                    first.start(events);
                }
                try (MapHandle map = MapHandle.open(Pins.directoryOf(state).resolve("map-1"))) {
                    IntStream.range(0, entries).filter(key -> key % 4 != 0)
                        .forEach(key -> map.put(MapHandle.ints(key), MapHandle.ints(1, 0)));
                    Sandbox.send("h1", Stream.of(from(-1)));
                    await().until(() -> map.lookup(MapHandle.ints(-1)) != null);
                    assertThat(IntStream.range(0, entries).filter(key -> map.lookup(MapHandle.ints(key)) == null)
                        .count())
                        .isBetween(1L, 34L);
                    Sandbox.send("h1", IntStream.rangeClosed(2, entries / 2).mapToObj(source -> from(-source)));
                    await().until(() -> map.lookup(MapHandle.ints(-entries / 2)) != null);
                    assertThat(IntStream.range(-entries / 2, entries).filter(key -> key < 0 || key % 4 == 0)
                        .filter(key -> map.lookup(MapHandle.ints(key)) == null)).isEmpty();
                }
            } finally {
                new KernelProvider().detach(state);
            }
        });
    }

    @Test
    void mapsPastTheBudgetAreRefusedByNameAndTheEstimateIsTheKernels() throws Throwable {
        MapDef table = new MapDef("table", MapType.HASH, 40, 100, 100_000, 0);
        Sandbox.run(() -> {
            try (Datapath datapath = new KernelProvider().open(
                    new DatapathProvider.Config(Sandbox.PORTS, Normal.LEARNING, null, false, 32 << 20))) {
                int descriptor = ((KernelMap) datapath.openMap(1, table)).handle().descriptor();
                long charged = Files.readAllLines(Path.of("/proc/self/fdinfo/" + descriptor)).stream()
                    .filter(line -> line.startsWith("memlock")).mapToLong(line -> Long.parseLong(line.split("\\s+")[1]))
                        .sum();
                assertThat(KernelMap.fullSize(table)).isBetween(charged * 95 / 100, charged * 3 / 2);
                datapath.requireRoom(List.of(COUNT));
                assertThatThrownBy(() -> datapath.requireRoom(List.of(COUNT, table)))
                    .hasMessageContainingAll("'table'", "21 of the switch's 32 MiB", "--map-memory");
                assertThatThrownBy(() -> datapath.openMap(2, table)).hasMessageContaining("--map-memory");
                datapath.deleteMap(1);
                datapath.openMap(2, table);
            }
        });
    }

    @Test
    void packetInsThatDoNotFitTheRingAreCounted() throws Throwable {
        Sandbox.run(() -> {
            CountDownLatch release = new CountDownLatch(1);
            AtomicLong delivered = new AtomicLong();
            try (Datapath datapath = new KernelProvider().open(Sandbox.config(null, false))) {
                datapath.commit(only(0, new Instructions(List.of(new FlowAction.Output(Ports.CONTROLLER, 0xffff)), 0, 0,
                    Instructions.STOP)));
                datapath.start(new Datapath.Listener() {
                    @Override
                    public void packetIn(Flow flow, int port, long metadata, byte[] frame, int at, int size, int all) {
                        while (release.getCount() > 0) {
                            Thread.yield();
                        }
                        delivered.incrementAndGet();
                    }

                    @Override
                    public void mapsMarked(int program) {
                        events.mapsMarked(program);
                    }
                });
                try {
                    send("h1", 50_000);
                } finally {
                    release.countDown();
                }
                await().until(() -> delivered.get() + datapath.losses().get("ring_buffer_full") == 50_000);
                assertThat(delivered.get()).isBetween(30_000L, 49_000L);
            }
        });
    }

    @Test
    void aPacketThatMeetsTooManyProgramsIsDroppedAndCounted() throws Throwable {
        Sandbox.run(() -> {
            try (Datapath datapath = new KernelProvider().open(Sandbox.config(null, false))) {
                startCounting(datapath);
                for (int programs : List.of(32, 33)) {
                    datapath.commit(IntStream.range(0, programs).boxed().collect(Collectors.toMap(table -> table,
                        table -> List.of(rule(table + 1, table, Match.ANY, 1,
                            table == programs - 1 ? Instructions.output(2) : Instructions.goTo(table + 1))))));
                    datapath.packetOut(1, TO_TABLES, FRAME);
                }
                assertThat(datapath.portCounters(2).sentPackets()).isEqualTo(1);
                assertThat(datapath.losses()).containsEntry("too_many_programs", 1L);
            }
        });
    }

    @Test
    void tensOfThousandsOfRulesAndAThousandMasksCommitAndMatch() throws Throwable {
        List<Flow> flows = new ArrayList<>();
        for (int id = 1; id <= 31_000; id++) {
            Match match = id <= 1000 ? Match.ANY.ipv4().with(org.oko.pipeline.Field.IPV4_SRC, id << 8, id << 8)
                : Match.ANY.ipv4().udp().destinationPort(31_002 - id);
            flows.add(rule(id, 0, match, 0, Instructions.output(id <= 1000 ? 3 : 2)));
        }
        Sandbox.run(() -> {
            try (Datapath datapath = new KernelProvider().open(Sandbox.config(null, false))) {
                datapath.commit(Map.of(0, flows));
                datapath.start(events);
                datapath.packetOut(1, TO_TABLES, FRAME);
                assertThat(datapath.flowCounters(31_000)).isEqualTo(new RuleStats(1, FRAME.length));
            }
        });
    }

    @Test
    void aRefusalGivesTheKernelsReasonOrOurs() throws Throwable {
        Sandbox.run(() -> {
            try (Datapath datapath = new KernelProvider().open(Sandbox.config(null, false))) {
                Map.of(new Assembler().storeImm(4, R10, -7, 0), "misaligned stack access",
                    new Assembler().storeImm(8, R10, -512, 0), "512 bytes of stack",
                    new Assembler().load(1, R0, R1, 0), "may have only 0 bytes").forEach((code, reason) ->
                        assertThatThrownBy(() -> datapath.load(1, code.movImm(R0, 0).exit().build(), List.of()))
                            .isInstanceOf(DatapathException.class).hasMessageContaining(reason));
            }
        });
    }

    @Test
    void aProgramCanPrintAndMarkMaps() throws Throwable {
        BpfObject printing = new Assembler().storeImm(8, R10, -8, '%' | 'd' << 8).mov(R1, R10).aluImm(Alu.ADD, R1, -8)
            .call(Helper.PRINTF).movImm(R0, 1).exit().build();
        Sandbox.run(() -> {
            try (Datapath datapath = new KernelProvider().open(Sandbox.config(null, false))) {
                datapath.load(7, printing, List.of());
                datapath.commit(only(7, new Instructions(List.of(new FlowAction.SendMaps(5)), 0, 0,
                    Instructions.STOP)));
                datapath.start(events);
                send("h1", 1);
                await().until(() -> events.marked().contains(7));
                assertThat(List.of(datapath.takeMarks(7), datapath.takeMarks(7))).containsExactly(5, 0);
            }
        });
    }

    @Test
    void thePreflightCheckNamesWhatIsLacking() throws Throwable {
        assertThat(KernelProvider.systemProblems("Linux", "amd64", "5.10.0-28-amd64"))
            .containsExactly("The kernel datapath needs Linux 6.1 or later, not 5.10.0-28-amd64");
        assertThat(KernelProvider.systemProblems("Linux", "aarch64", "6.1.0-18-arm64")).isEmpty();
        Sandbox.run(() -> {
            assertThat(new KernelProvider().preflight(Sandbox.config(null, true))).isEmpty();
            assertThat(new KernelProvider().preflight(new DatapathProvider.Config(List.of("lo", "p1", "nope"),
                Normal.LEARNING, null, false))).satisfiesExactly(
                    problem -> assertThat(problem).contains("'lo' is not an Ethernet"),
                    problem -> assertThat(problem).contains("'nope'"));
        });
    }
}
