package org.oko.vswitch.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R6;
import static org.oko.bpf.Insn.R7;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Cond;
import org.oko.bpf.Helper;
import org.oko.bpf.Label;
import org.oko.bpf.MapDef;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;
import org.oko.packet.PrefixTable;
import org.oko.pipeline.Match;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.DatapathProvider;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.datapath.WallClock;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowAction;
import org.oko.vswitch.flow.Instructions;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.jvm.JvmDatapath;
import org.oko.vswitch.jvm.MemoryPorts;
import org.oko.vswitch.kernel.sys.MapHandle;
import org.oko.vswitch.state.Compiling;
import org.oko.vswitch.state.Overrides;
import org.oko.vswitch.state.PrefixChange;
import org.oko.vswitch.state.StateDirectory;
import org.oko.vswitch.state.SwitchState;

/** The frames here hold an address, and then the value that a search for it should give. */
class KernelPrefixesTest {
    private static final int ADDRESS = 14;
    private static final int VALUE = 30;
    private static final MapDef FIRST = MapDef.ofPrefixes("first", MapDef.MAX_PREFIXES);
    private static final MapDef SECOND = MapDef.ofPrefixes("second", MapDef.MAX_PREFIXES);
    private static final IpAddress HOST = IpAddress.parse("192.0.2.1");
    /** They give trees of each height that is likely, with leaves that are full and that are not. */
    private static final List<Integer> SIZES = Boolean.getBoolean("oko.long")
        ? List.of(0, 1, 6, 16, 96, 1024, 2000, 70_000, 2_000_000) : List.of(0, 1, 6, 16, 96, 1024, 2000, 70_000);

    private final Random random = new Random(7);

    @Test
    void bothDatapathsGiveWhatAPlainLongestMatchGives() throws Throwable {
        Sandbox.run(() -> {
            try (Datapath jvm = new JvmDatapath(new MemoryPorts(3), Normal.LEARNING, WallClock.SYSTEM);
                    Datapath kernel = new KernelProvider().open(Sandbox.config(null, false))) {
                for (Datapath datapath : List.of(jvm, kernel)) {
                    start(datapath, expecting());
                    assertThat(List.of(gives(datapath, HOST, 0), gives(datapath, HOST, 1)))
                        .containsExactly(true, false);
                }
                assertThat(kernel.verifiedInstructions(1)).isLessThan(5000);
                for (int size : SIZES) {
                    compare(size, jvm, kernel);
                }
            }
        });
    }

    @Test
    void aPacketSeesTwoMapsBothOldOrBothNewHoweverOftenItSearchesThem() throws Throwable {
        Sandbox.run(() -> {
            try (Datapath datapath = new KernelProvider().open(Sandbox.config(null, false));
                    ExecutorService sender = Executors.newSingleThreadExecutor()) {
                start(datapath, agreeing());
                AtomicBoolean done = new AtomicBoolean();
                Future<?> sending = sender.submit(() -> {
                    Sandbox.send("h1", Stream.generate(() -> frame(HOST, 0)).limit(50_000_000)
                        .takeWhile(frame -> !done.get()));
                    return done;
                });
                try {
                    Sandbox.soon().until(() -> datapath.runs(1) > 0);
                    for (int version = 1; version <= 80; version++) {
                        datapath.setPrefixes(Map.of(1L, everything(version), 2L, everything(version)));
                    }
                } finally {
                    done.set(true);
                }
                sending.get();
                Sandbox.soon().atMost(Duration.ofSeconds(10)).untilAsserted(() ->
                    assertThat(datapath.flowCounters(1).packets()).isEqualTo(datapath.runs(1)));
                datapath.setPrefixes(Map.of(2L, everything(-1)));
                assertThat(gives(datapath, HOST, 0)).isFalse();
            }
        });
    }

    @Test
    void contentsStayInForceWithoutAnAgentAndTheNextOneChangesThem(@TempDir Path state) throws Throwable {
        Sandbox.run(() -> {
            try {
                try (Datapath first = new KernelProvider().open(Sandbox.config(state, false))) {
                    start(first, expecting());
                    first.setPrefixes(Map.of(1L, everything(5)));
                }
                Sandbox.send("h1", frame(HOST, 5), 3);
                try (Datapath second = new KernelProvider().open(Sandbox.config(state, false))) {
                    start(second, expecting());
                    Sandbox.soon().until(() -> second.flowCounters(1).packets() == 3);
                    assertThat(gives(second, HOST, 5)).isTrue();
                    second.setPrefixes(Map.of(1L, everything(6)));
                    assertThat(gives(second, HOST, 6)).isTrue();
                }
            } finally {
                new KernelProvider().detach(state);
            }
        });
    }

    @Test
    void contentsOverTheBudgetAreRefusedAndTheOldOnesStay() throws Throwable {
        Sandbox.run(() -> {
            try (Datapath datapath = new KernelProvider().open(withBudget(1 << 20))) {
                start(datapath, expecting());
                datapath.setPrefixes(Map.of(1L, everything(5)));
                assertThatThrownBy(() -> datapath.setPrefixes(Map.of(1L, hosts(70_000))))
                    .hasMessageContaining("The new prefixes need 2 MiB").hasMessageContaining("--map-memory");
                assertThat(gives(datapath, HOST, 5)).isTrue();
            }
        });
    }

    @Test
    void savedContentsThatNoLongerFitCostTheirProgramAndAreKeptForALaterStart(@TempDir Path folder) throws Throwable {
        PrefixTable large = hosts(70_000);
        Sandbox.run(() -> {
            for (int mebibytes : List.of(8, 1, 4)) {
                try (StateDirectory directory = new StateDirectory(folder);
                        Datapath datapath = new KernelProvider().open(withBudget(mebibytes << 20))) {
                    SwitchState state = new SwitchState(datapath, Compiling.Work::run, false,
                        new Overrides(false, false, Map.of()), directory, WallClock.SYSTEM, (flow, why, stats) -> { });
                    datapath.start(new Recorder());
                    if (mebibytes == 8) {
                        state.load(1, "", Map.of(), expecting().elf());
                        state.setPrefixes(
                            List.of(new PrefixChange(state.programs().map(1, 0), large, false, large.toBytes())));
                    } else if (mebibytes == 1) {
                        assertThat(state.programs().refusals().get(1)).contains("--map-memory");
                    } else {
                        datapath.commit(matching());
                        assertThat(gives(datapath, IpAddress.v4(2 * 69_999), 1)).isTrue();
                    }
                }
            }
        });
    }

    private void compare(int size, Datapath... datapaths) throws DatapathException {
        List<IpPrefix> prefixes = new ArrayList<>();
        Map<IpPrefix, Integer> values = new HashMap<>();
        PrefixTable.Builder builder = PrefixTable.builder();
        for (int count = 0; count < 2 * size; count++) {
            IpPrefix prefix = prefix(count % 2 == 0 ? 4 : 16, size);
            prefixes.add(prefix);
            values.put(prefix, random.nextInt(9) == 0 ? 0 : random.nextInt());
            builder.put(prefix, values.get(prefix));
        }
        List<IpAddress> probes = new ArrayList<>(Stream.of(IpPrefix.ANY_V4, IpPrefix.ANY_V6)
            .flatMap(all -> Stream.of(all.address(), all.last())).toList());
        prefixes.stream().limit(250).forEach(prefix -> probes.addAll(
            List.of(prefix.address().plus(-1), prefix.address(), prefix.last(), prefix.last().plus(1))));
        PrefixTable table = builder.build();
        for (Datapath datapath : datapaths) {
            datapath.setPrefixes(Map.of(1L, table));
        }
        for (IpAddress address : probes) {
            int value = IntStream.rangeClosed(0, address.bits())
                .mapToObj(length -> new IpPrefix(address, address.bits() - length)).filter(values::containsKey)
                .findFirst().map(values::get).orElse(0);
            for (Datapath datapath : datapaths) {
                assertThat(gives(datapath, address, value)).as("%s among %d, %s", address, size, datapath.kind())
                    .isTrue();
            }
        }
    }

    /** Many share a start of zeros or ones, so that each word of an address decides some comparison. */
    private IpPrefix prefix(int bytes, int size) {
        byte[] address = new byte[bytes];
        random.nextBytes(address);
        Arrays.fill(address, 0, Math.max(0, random.nextInt(2 * bytes) - bytes), (byte) -random.nextInt(2));
        int hostBits = random.nextInt(size) < 3 ? random.nextInt(8 * bytes + 1) : random.nextInt(7);
        IpAddress first = IpAddress.of(address);
        return new IpPrefix(first, Math.max(0, first.bits() - hostBits));
    }

    private static PrefixTable everything(int value) {
        return PrefixTable.builder().put(IpPrefix.ANY_V4, value).build();
    }

    private static PrefixTable hosts(int count) {
        PrefixTable.Builder builder = PrefixTable.builder();
        IntStream.range(0, count).forEach(host -> builder.put(IpPrefix.host(IpAddress.v4(2 * host)), 1));
        return builder.build();
    }

    private static DatapathProvider.Config withBudget(long bytes) {
        return new DatapathProvider.Config(Sandbox.PORTS, Normal.LEARNING, null, false, bytes);
    }

    /** Matches if the first map gives the frame's value. */
    private static BpfObject expecting() {
        Assembler code = new Assembler();
        Label miss = code.label();
        code.jumpIfImm(Cond.LT, R2, VALUE + Integer.BYTES, miss).mov(R6, R1).load(4, R7, R6, VALUE);
        search(code, FIRST).jumpIf(Cond.NE, R0, R7, miss);
        return code.movImm(R0, 1).exit().bind(miss).movImm(R0, 0).exit().build();
    }

    /** Matches if many searches of both maps give one value. They take most of a packet's time. */
    private static BpfObject agreeing() {
        Assembler code = new Assembler();
        Label miss = code.label();
        code.jumpIfImm(Cond.LT, R2, VALUE, miss).mov(R6, R1);
        search(code, FIRST).mov(R7, R0);
        for (int turn = 0; turn < 200; turn++) {
            search(code, turn % 2 == 0 ? SECOND : FIRST).jumpIf(Cond.NE, R0, R7, miss);
        }
        return code.movImm(R0, 1).exit().bind(miss).movImm(R0, 0).exit().build();
    }

    private static Assembler search(Assembler code, MapDef map) {
        Label absent = code.label();
        return code.mov(R2, R6).aluImm(Alu.ADD, R2, ADDRESS).loadMap(R1, map).call(Helper.LOOKUP).mov(R1, R0)
            .movImm(R0, 0).jumpIfImm(Cond.EQ, R1, 0, absent).load(4, R0, R1, 0).bind(absent);
    }

    private static void start(Datapath datapath, BpfObject program) throws DatapathException {
        List<Long> ids = new ArrayList<>();
        for (MapDef map : program.maps()) {
            ids.add(ids.size() + 1L);
            datapath.openMap(ids.getLast(), map);
        }
        datapath.load(1, program, ids);
        datapath.commit(matching());
        datapath.start(new Recorder());
    }

    private static Map<Integer, List<Flow>> matching() {
        Instructions drop = new Instructions(List.of(), 0, 0, Instructions.STOP);
        return Map.of(0, List.of(new Flow(1, 0, 1, Match.ANY, 1, drop, 0, Flow.Options.NONE, 0)));
    }

    private static boolean gives(Datapath datapath, IpAddress address, int value) {
        long before = datapath.flowCounters(1).packets();
        datapath.packetOut(1, List.of(new FlowAction.Output(Ports.TABLE, 0)), frame(address, value));
        return datapath.flowCounters(1).packets() > before;
    }

    private static byte[] frame(IpAddress address, int value) {
        return ByteBuffer.allocate(60).put(0, (byte) 2).put(6, (byte) 4).putShort(12, (short) 0x88b5)
            .put(ADDRESS, address.mappedBytes()).put(VALUE, MapHandle.ints(value)).array();
    }
}
