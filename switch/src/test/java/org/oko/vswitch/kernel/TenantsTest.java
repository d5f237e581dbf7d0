package org.oko.vswitch.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;
import static org.oko.bpf.Insn.R6;
import static org.oko.bpf.Insn.R8;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Cond;
import org.oko.bpf.Helper;
import org.oko.bpf.Label;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;
import org.oko.pipeline.Tenancy;
import org.oko.pipeline.TenantUsage;
import org.oko.pipeline.classify.FlowKey;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.datapath.Pipeline;
import org.oko.vswitch.datapath.StageRules;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowAction;
import org.oko.vswitch.flow.Instructions;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.flow.StageHeader;
import org.oko.vswitch.jvm.JvmDatapath;
import org.oko.vswitch.jvm.MemoryPorts;
import org.oko.vswitch.linux.Cable;

/** Port 1 is the uplink. Tenant A has port 2 and VLAN 10, and tenant B port 3 and VLAN 20. Every frame is flooded. */
class TenantsTest {
    private static final int SCENARIOS = Boolean.getBoolean("oko.long") ? 600 : 60;
    private static final int A = 5;
    private static final int B = 9;
    private static final int DENIED_PORT = 22;
    private static final int SILENCED_PORT = 7;
    private static final List<IpPrefix> OF_A =
        List.of(IpPrefix.parse("10.0.1.0/24"), IpPrefix.parse("2001:db8:a::/48"));
    private static final List<IpPrefix> OF_B =
        List.of(IpPrefix.parse("10.0.2.0/24"), IpPrefix.parse("2001:db8:b::/48"));
    private static final List<List<String>> ADDRESSES = List.of(List.of("10.0.1.5", "10.0.2.5", "10.0.0.255"),
        List.of("2001:db8:a::5", "2001:db8:b::5", "2001:db8:c::"));
    private static final long HERE = 0x020000000001L;
    private static final long THERE = 0x020000000002L;

    private final Queue<Sent> fromJvm = new ConcurrentLinkedQueue<>();
    private final Queue<Sent> fromKernel = new ConcurrentLinkedQueue<>();
    private final MemoryPorts ports = new MemoryPorts(Sandbox.PORTS.size());
    private final List<Cable> cables = new ArrayList<>();
    private List<Datapath> both;
    private long nextFlowId = 1;
    private int furtherStages;

    private record Sent(int port, String hex) {
        long[] key() {
            return keyOf(HexFormat.of().parseHex(hex));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noProgramOfATenantSeesAnothersPacketOrSendsWhatItsMachinesCouldNot(boolean xdp) throws Throwable {
        onBoth(xdp, () -> {
            for (int seed = 0; seed < SCENARIOS; seed++) {
                // So many that one packet could not meet them twice.
                furtherStages = seed < SCENARIOS / 2 ? 0 : 20;
                hostileScenario(new Random(seed));
            }
            TenantUsage usage = both.getFirst().usage(A);
            assertThat(List.of(usage.outOfBounds(), usage.sentBytes())).allMatch(count -> count > SCENARIOS);
            assertThat(both.getLast().usage(A)).usingRecursiveComparison().ignoringFields("cpuNanos").isEqualTo(usage);
            assertThat(both.getLast().losses().values()).containsOnly(0L);
            assertThat(both.getLast().portCounters(1).receivedPackets())
                .isEqualTo(both.getFirst().portCounters(1).receivedPackets());
        });
    }

    @Test
    void answersStopAtTheTenantsBytesASecond() throws Throwable {
        onBoth(false, () -> {
            install(program(new Random(1), Helper.ANSWER, 0, 14, true), terms(OF_A, 10, "p2", Tenancy.WHOLE_CORE, 10));
            byte[] question = frame("198.51.100.1", "10.0.1.5", 53, 0);
            IntStream.range(0, 50).forEach(count -> send(1, question));
            Sandbox.soon().untilAsserted(() -> assertThat(both).allSatisfy(datapath -> assertThat(datapath.usage(A))
                .extracting(TenantUsage::sentBytes, TenantUsage::overSendRate).containsExactly(100L, 49L)));
            Sandbox.soon().untilAsserted(() -> assertThat(List.of(fromJvm, fromKernel)).allSatisfy(sent ->
                assertThat(sent).extracting(Sent::port).containsExactly(1)));
        });
    }

    @Test
    void aTenantAtItsGreatestShareLosesPacketsAndItsNeighbourNone() throws Throwable {
        onBoth(false, () -> {
            Assembler code = new Assembler();
            Label round = code.label();
            install(code.movImm(R6, 0).storeImm(8, R10, -8, 0).bind(round).mov(R1, R10).aluImm(Alu.ADD, R1, -8)
                .movImm(R2, 8).call(Helper.HASH).store(8, R10, -8, R0).aluImm(Alu.ADD, R6, 1)
                .jumpIfImm(Cond.LT, R6, 2000, round).movImm(R0, 0).exit().build(), terms(OF_A, 10, "p2", 1, 0));
            byte[] costly = frame("198.51.100.1", "10.0.1.5", 53, 0);
            byte[] cheap = frame("198.51.100.1", "10.0.2.5", 53, 0);
            AtomicLong rounds = new AtomicLong();
            Sandbox.soon().until(() -> {
                IntStream.range(0, 100).forEach(count -> List.of(costly, cheap).forEach(frame -> send(1, frame)));
                rounds.addAndGet(100);
                return both.stream().allMatch(datapath -> datapath.usage(A).overShare() > 100);
            });
            Sandbox.soon().untilAsserted(() -> assertThat(both).allSatisfy(datapath -> {
                assertThat(datapath.usage(B).packets()).isEqualTo(rounds.get());
                assertThat(datapath.usage(B).cpuNanos()).isPositive();
                assertThat(datapath.usage(A).packets() + datapath.usage(A).overShare()).isEqualTo(rounds.get());
            }));
        });
    }

    @Test
    void eachAddressOfManyTenantsIsFoundByBothDatapaths() throws Throwable {
        onBoth(false, () -> {
            Random random = new Random(3);
            Map<Integer, IpPrefix> owned = new HashMap<>();
            for (int id = 1; id <= 60; id++) {
                owned.put(id, IpPrefix.parse(id % 2 == 0 ? "%d.0.0.0/%d".formatted(4 * id, 6 + random.nextInt(27))
                    : "%x::/%d".formatted(1024 * id, 6 + random.nextInt(123))));
            }
            for (Datapath datapath : both) {
                datapath.commit(pipeline(owned.keySet().stream()
                    .map(id -> tenant(id, terms(List.of(owned.get(id)), 100 + id, "none", 0, 0), List.of())).toList()));
            }
            List<IpAddress> asked = owned.values().stream().flatMap(prefix -> Stream.of(prefix.address(), prefix.last(),
                new IpAddress(prefix.address().high() - (prefix.isV4() ? 0 : 1), prefix.address().low() - 1),
                new IpAddress(prefix.last().high() + (prefix.isV4() ? 0 : 1), prefix.last().low() + 1))).toList();
            asked.forEach(address ->
                send(1, frame(address.isV4() ? "1.1.1.1" : "1::1", address.toString(), 53, 0)));
            Sandbox.soon().untilAsserted(() -> owned.forEach((id, prefix) -> assertThat(both).as("%s", prefix)
                .allMatch(datapath -> datapath.usage(id).packets() == asked.stream().filter(prefix::contains)
                .count())));
        });
    }

    private void hostileScenario(Random random) throws Exception {
        int vlan = random.nextInt(3) == 0 ? 10 : 0;
        boolean ipv4 = random.nextBoolean();
        Helper helper = List.of(Helper.ANSWER, Helper.ANSWER, Helper.REWRITE, Helper.REPLACE).get(random.nextInt(4));
        install(program(random, helper, random.nextInt(3), vlan == 0 ? 14 : 18, ipv4),
            terms(OF_A, 10, "p2", 0, Long.MAX_VALUE));
        List<String> addresses = ADDRESSES.get(ipv4 ? 0 : 1);
        for (int count = 0; count < 20; count++) {
            int port = 1 + random.nextInt(3);
            int tag = count % 5 == 0 ? 20 : vlan;
            int to = random.nextInt(4) % 3;
            int service = List.of(53, 53, DENIED_PORT, SILENCED_PORT).get(random.nextInt(4));
            byte[] frame = frame(addresses.get(random.nextInt(3)), addresses.get(to), service, tag);
            int before = fromJvm.size();
            long runs = both.getFirst().runs(1);
            send(port, frame);
            fromJvm.stream().skip(before).forEach(sent -> requireAllowed(port, keyOf(frame), sent));
            if (tag == 20 || port != 2 && tag == 0 && to != 0) {
                assertThat(both.getFirst().runs(1)).as("runs on a packet of another").isEqualTo(runs);
            }
        }
        Sandbox.soon().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
            assertThat(fromKernel).containsExactlyInAnyOrderElementsOf(fromJvm);
            assertThat(both.getLast().runs(1)).isEqualTo(both.getFirst().runs(1));
            assertThat(both.getLast().usage(B).packets()).isEqualTo(both.getFirst().usage(B).packets());
        });
        fromJvm.clear();
        fromKernel.clear();
        for (Datapath datapath : both) {
            datapath.commit(pipeline(List.of(tenant(A, terms(OF_A, 10, "p2", 0, 0), List.of()), neighbour())));
            datapath.unload(1);
        }
    }

    private static void requireAllowed(int inPort, long[] given, Sent sent) {
        long[] key = sent.key();
        if (sent.port() != inPort) {
            assertThat(flowOf(key, false)).as("%s", sent).isEqualTo(flowOf(given, false));
            assertThat(FlowKey.get(key, Field.UDP_DST)).isNotEqualTo(DENIED_PORT);
            return;
        }
        assertThat(flowOf(key, false).subList(0, 9)).as("%s", sent).isEqualTo(flowOf(given, true).subList(0, 9));
        assertThat(OF_A).as("%s", sent).anyMatch(prefix -> Match.ANY.source(prefix).matches(key));
        // An answer to the tenant's own machine leaves nobody's network.
        if (inPort != 2) {
            assertThat(List.of(Match.ANY.ipv4(), Match.ANY.ipv6()))
                .noneMatch(family -> family.udp().sourcePort(SILENCED_PORT).matches(key));
        }
    }

    private static List<Long> flowOf(long[] key, boolean reversed) {
        List<List<Long>> ends = new ArrayList<>(List.of(
            List.of(FlowKey.get(key, Field.ETH_SRC), FlowKey.get(key, Field.IPV4_SRC), key[6], key[7]),
            List.of(FlowKey.get(key, Field.ETH_DST), FlowKey.get(key, Field.IPV4_DST), key[8], key[9])));
        return Stream.concat((reversed ? ends.reversed() : ends).stream().flatMap(List::stream), Stream.of(
            Field.VLAN_VID, Field.IP_PROTO, Field.UDP_SRC, Field.UDP_DST).map(field -> FlowKey.get(key, field)))
                .toList();
    }

    /** Copies the frame, turns it round if it answers, spoils some bytes of its headers, and has it sent. */
    private static BpfObject program(Random random, Helper helper, int spoilt, int ip, boolean ipv4) {
        Assembler code = new Assembler().movImm(R1, 256).call(Helper.SCRATCH).mov(R8, R0);
        copy(code, 0, 0, 100);
        int size = ipv4 ? 4 : 16;
        int source = ip + (ipv4 ? 12 : 8);
        int udp = source + 2 * size;
        if (helper == Helper.ANSWER) {
            for (int[] pair : new int[][] {{0, 6}, {source, size}, {udp, 2}}) {
                copy(code, pair[0], pair[0] + pair[1], pair[1]);
                copy(code, pair[0] + pair[1], pair[0], pair[1]);
            }
        }
        for (int count = 0; count < spoilt; count++) {
            int at = random.nextInt(udp + 30);
            // A rewrite cannot change the first EtherType, and Linux takes apart a frame that claims another tag.
            code.storeImm(1, R8, at == 12 || at == 13 ? 0 : at, random.nextBoolean() ? DENIED_PORT
                : random.nextInt(128));
        }
        return code.mov(R1, R8).movImm(R2, helper == Helper.REPLACE ? 100 + random.nextInt(50) : 100).call(helper)
            .movImm(R0, 1).exit().build();
    }

    private static void copy(Assembler code, int to, int from, int count) {
        code.mov(R1, R8).aluImm(Alu.ADD, R1, to).movImm(R2, from).movImm(R3, count).call(Helper.COPY);
    }

    private static byte[] frame(String from, String to, int port, int vlan) {
        PacketBuilder packet = PacketBuilder.udp(from, 4000, to, port).macs(THERE, HERE).payload(4);
        return Arrays.copyOf((vlan == 0 ? packet : packet.vlan(vlan)).build(), 100);
    }

    private static long[] keyOf(byte[] frame) {
        long[] key = FlowKey.create();
        FlowKey.extract(key, 0, frame, 0, frame.length);
        return key;
    }

    private static Tenancy terms(List<IpPrefix> prefixes, int vlan, String port, int share, long bytesPerSecond) {
        return new Tenancy(prefixes, List.of(vlan), List.of(port), List.of("1"), share, share, bytesPerSecond);
    }

    private void install(BpfObject program, Tenancy ofA) throws DatapathException {
        Pipeline pipeline = pipeline(List.of(neighbour(),
            tenant(A, ofA, List.of(flow(Match.ANY, 1, Instructions.goTo(Instructions.PASS))))));
        for (Datapath datapath : both) {
            datapath.load(1, program, List.of());
            datapath.commit(pipeline);
        }
    }

    private StageRules neighbour() {
        return tenant(B, terms(OF_B, 20, "p3", Tenancy.WHOLE_CORE / 2, 0), List.of());
    }

    private static StageRules tenant(int id, Tenancy terms, List<Flow> rules) {
        return new StageRules(new StageHeader(id, "t" + id, 1, List.of(), 0, false, Optional.of(terms)),
            Map.of(0, rules), false);
    }

    private Pipeline pipeline(List<StageRules> tenants) {
        StageRules operator = new StageRules(new StageHeader(1000, "firewall", 2, List.of(), 0, false),
            Map.of(0, Stream.of(Match.ANY.ipv4().udp(), Match.ANY.ipv6().udp())
                .flatMap(udp -> Stream.of(udp.destinationPort(DENIED_PORT), udp.sourcePort(SILENCED_PORT)))
                .map(match -> flow(match, 0, Instructions.goTo(Instructions.STOP))).toList()), false);
        return new Pipeline(Map.of(
            0, List.of(flow(Match.ANY, 0, new Instructions(List.of(FlowAction.RUN_STAGES), 0, 0, 1))),
            1, List.of(flow(Match.ANY, 0, Instructions.output(Ports.FLOOD)))),
            Stream.of(tenants.stream(), Stream.of(operator), IntStream.range(0, furtherStages).mapToObj(id ->
                    new StageRules(new StageHeader(900 + id, "s" + id, 3, List.of(), 0, false), Map.of(), false)))
                .flatMap(Function.identity()).toList());
    }

    private Flow flow(Match match, int program, Instructions instructions) {
        return new Flow(nextFlowId++, 0, 1, match, program, instructions, 0, Flow.Options.NONE, 0);
    }

    private void send(int port, byte[] frame) {
        ports.inject(port, frame, 0, frame.length);
        cables.get(port - 1).send(frame);
    }

    private void onBoth(boolean xdp, Sandbox.Body body) throws Throwable {
        Sandbox.run(() -> {
            Sandbox.shell("for n in 1 2 3; do ethtool -K h$n gro " + (xdp ? "on" : "off") + "; done");
            ports.onOutput((port, frame) -> fromJvm.add(new Sent(port, HexFormat.of().formatHex(frame))));
            try (Datapath jvm = new JvmDatapath(ports, Normal.LEARNING, () -> 1);
                    Datapath kernel = KernelDatapath.open(Sandbox.config(null, xdp), () -> 1)) {
                both = List.of(jvm, kernel);
                jvm.start(new Recorder());
                kernel.start(new Recorder());
                for (int port : List.of(1, 2, 3)) {
                    cables.add(Sandbox.listen("h" + port,
                        frame -> fromKernel.add(new Sent(port, HexFormat.of().formatHex(frame)))));
                }
                body.run();
            } finally {
                cables.forEach(Cable::close);
            }
        });
    }
}
