package org.oko.vswitch.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.BpfMap;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Disassembler;
import org.oko.bpf.Label;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.bpf.Verifier;
import org.oko.bpf.random.RandomPrograms;
import org.oko.packet.IpPrefix;
import org.oko.packet.PrefixTable;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.datapath.Pipeline;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowAction;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.jvm.JvmDatapath;
import org.oko.vswitch.jvm.MemoryPorts;
import org.oko.vswitch.kernel.sys.MapHandle;

/** Random rules, programs and frames on both datapaths. The {@code jvm} one is the reference. */
class DifferentialTest {
    private static final int SCENARIOS = Boolean.getBoolean("oko.long") ? 1000 : 12;
    private static final int PROGRAMS = 4;
    private static final int FRAMES = 200;
    /** It tells apart most of the keys that the programs' stacks start with. */
    private static final PrefixTable PREFIXES = PrefixTable.builder().put(IpPrefix.parse("::/7"), 7)
        .put(IpPrefix.parse("::/72"), 72).put(IpPrefix.parse("100::100:0:0:0/72"), 0)
        .put(IpPrefix.parse("200::200:0:0:0/128"), -1).put(IpPrefix.parse("8000::/1"), 1).build();

    private final AtomicLong now = new AtomicLong(1);
    private final Recorder expectedEvents = new Recorder();
    private final Recorder actualEvents = new Recorder();
    private Datapath expected;
    private Datapath actual;
    private long nextMapId = 1;
    private long programMatches;
    private long stageMatches;
    private long mapEntries;

    @Test
    void tcGivesTheSameOutputsCountersAndMapContents() throws Throwable {
        Sandbox.run(() -> compare(false));
    }

    @Test
    void xdpGivesTheSameOutputsCountersAndMapContents() throws Throwable {
        Sandbox.run(() -> compare(true));
    }

    private void compare(boolean xdp) throws DatapathException {
        try (Datapath jvm = new JvmDatapath(new MemoryPorts(Sandbox.PORTS.size()), Normal.LEARNING, now::get);
                Datapath kernel = KernelDatapath.open(Sandbox.config(null, xdp), now::get)) {
            expected = jvm;
            actual = kernel;
            jvm.start(expectedEvents);
            kernel.start(actualEvents);
            for (int scenario = 0; scenario < SCENARIOS; scenario++) {
                scenario(2L * scenario + (xdp ? 1 : 0));
            }
            assertThat(kernel.losses().values()).containsOnly(0L);
        }
        assertThat(List.of(programMatches, stageMatches, mapEntries, (long) expectedEvents.packetIns().size()))
            .allMatch(count -> count > 50);
    }

    private void scenario(long seed) throws DatapathException {
        Random random = new Random(seed);
        Map<BpfMap, BpfMap> maps = new IdentityHashMap<>();
        long firstMapId = nextMapId;
        for (int program = 1; program <= PROGRAMS; program++) {
            load(program, program(random), maps);
        }
        RandomTraffic traffic = new RandomTraffic(random);
        Pipeline first = traffic.pipeline(PROGRAMS);
        List<Pipeline> pipelines = List.of(first, traffic.changed(first, PROGRAMS));
        for (int count = 0; count < FRAMES; count++) {
            if (count % (FRAMES / 2) == 0) {
                expected.commit(pipelines.get(count / (FRAMES / 2)));
                actual.commit(pipelines.get(count / (FRAMES / 2)));
            }
            byte[] frame = traffic.frame();
            int port = 1 + random.nextInt(Sandbox.PORTS.size());
            now.incrementAndGet();
            assertThat(outputs(actual, port, frame)).as("seed %d, frame %s", seed, HexFormat.of().formatHex(frame))
                .isEqualTo(outputs(expected, port, frame));
        }
        List<Flow> flows = pipelines.stream().flatMap(Pipeline::allFlows).distinct().toList();
        assertThat(counters(actual, flows)).as("seed %d", seed).isEqualTo(counters(expected, flows));
        maps.forEach((reference, map) -> assertThat(contents(map)).as("seed %d, %s", seed, map.def().name())
            .isEqualTo(contents(reference)));
        await().pollInterval(Duration.ofMillis(1))
            .until(() -> actualEvents.packetIns().size() >= expectedEvents.packetIns().size());
        assertThat(actualEvents.packetIns()).as("seed %d", seed).isEqualTo(expectedEvents.packetIns());
        programMatches += flows.stream().filter(flow -> flow.program() != 0)
            .mapToLong(flow -> expected.flowCounters(flow.id()).packets()).sum();
        stageMatches += first.stages().stream().flatMap(stage -> stage.tables().values().stream()).flatMap(List::stream)
            .mapToLong(flow -> expected.flowCounters(flow.id()).packets()).sum();
        for (Datapath datapath : List.of(expected, actual)) {
            datapath.commit(Map.of());
            flows.forEach(flow -> datapath.forget(flow.id()));
            IntStream.rangeClosed(1, PROGRAMS).forEach(datapath::unload);
            LongStream.range(firstMapId, nextMapId).forEach(datapath::deleteMap);
        }
    }

    /** A random program whose result is cut to one bit that depends on all of it, so that it often matches. */
    private static BpfObject program(Random random) {
        BpfObject object = RandomPrograms.generate(random, RandomPrograms.everyMapType(), 4 + random.nextInt(20), 40);
        Assembler code = new Assembler();
        object.code().subList(0, object.code().size() - 3).forEach(code::emit);
        Label fold = code.label();
        code.jump(fold).movImm(R0, 0).bind(fold).movImm(R1, 0x9e3779b97f4a7c15L).alu(Alu.MUL, R0, R1)
            .aluImm(Alu.RSH, R0, 63).exit();
        BpfObject folded = BpfObject.of(code.code(), object.maps(), object.data(), object.lines());
        return Verifier.verify(folded).accepted() ? folded : program(random);
    }

    private void load(int program, BpfObject object, Map<BpfMap, BpfMap> maps) throws DatapathException {
        List<Long> ids = new ArrayList<>();
        for (MapDef def : object.maps()) {
            maps.put(expected.openMap(nextMapId, def), actual.openMap(nextMapId, def));
            if (def.type() == MapType.PREFIX) {
                expected.setPrefixes(Map.of(nextMapId, PREFIXES));
                actual.setPrefixes(Map.of(nextMapId, PREFIXES));
            }
            ids.add(nextMapId++);
        }
        expected.load(program, object, ids);
        try {
            actual.load(program, object, ids);
        } catch (DatapathException e) {
            throw new AssertionError(Disassembler.disassemble(object), e);
        }
    }

    /** The ports that a frame leaves by. The kernel sends one copy where rules name a port twice. */
    private static List<Boolean> outputs(Datapath datapath, int inPort, byte[] frame) {
        long[] before = sent(datapath);
        datapath.packetOut(inPort, List.of(new FlowAction.Output(Ports.TABLE, 0)), frame);
        long[] after = sent(datapath);
        return IntStream.range(0, after.length).mapToObj(port -> after[port] > before[port]).toList();
    }

    private static long[] sent(Datapath datapath) {
        return IntStream.rangeClosed(1, Sandbox.PORTS.size()).mapToObj(datapath::portCounters)
            .mapToLong(counters -> counters.sentPackets() + counters.sendDrops()).toArray();
    }

    private static List<Object> counters(Datapath datapath, List<Flow> flows) {
        List<Object> counters = new ArrayList<>();
        flows.forEach(flow -> counters.add(datapath.flowCounters(flow.id())));
        IntStream.rangeClosed(0, RandomTraffic.TABLES + 1)
            .forEach(table -> counters.add(datapath.tableCounters(table)));
        IntStream.rangeClosed(1, PROGRAMS).forEach(program ->
            counters.add(List.of(datapath.runs(program), datapath.takeMarks(program))));
        return counters;
    }

    /** A sketch is asked about the items that the programs' stacks start with. */
    private List<String> contents(BpfMap map) {
        List<String> entries = new ArrayList<>();
        map.forEach((key, value) -> entries.add(HexFormat.of().formatHex(key) + " " + HexFormat.of().formatHex(value)));
        mapEntries += map.def().type() == MapType.ARRAY ? 0 : entries.size();
        for (int item = 0; !map.dumpable() && item < 9; item++) {
            entries.add(Arrays.toString(map.lookup(MapHandle.ints(item / 3, 0, item % 3, 0))));
        }
        return map.def().type() == MapType.QUEUE || !map.dumpable() ? entries : entries.stream().sorted().toList();
    }
}
