package org.oko.vswitch.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;
import static org.oko.bpf.Insn.R6;
import static org.oko.bpf.Insn.R7;
import static org.oko.bpf.Insn.R8;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Cond;
import org.oko.bpf.Helper;
import org.oko.bpf.Label;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowAction;
import org.oko.vswitch.flow.Instructions;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.jvm.JvmDatapath;
import org.oko.vswitch.jvm.MemoryPorts;
import org.oko.vswitch.linux.Cable;

/** Random programs that answer and edit, on frames from real cables. Both datapaths must send the same bytes. */
class AnswersDifferentialTest {
    private static final int SCENARIOS = Boolean.getBoolean("oko.long") ? 500 : 25;
    private static final int FRAMES = 30;
    private static final int SCRATCH = 1024;
    private static final int MACS = 12;

    private final Queue<String> expected = new ConcurrentLinkedQueue<>();
    private final Queue<String> actual = new ConcurrentLinkedQueue<>();
    private long nextFlowId = 1;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void bothSendTheSameFrames(boolean xdp) throws Throwable {
        Sandbox.run(() -> {
            // A veth takes XDP frames only while it polls. GRO makes it, and would merge frames if it had checksums.
            Sandbox.shell("for n in 1 2 3; do ethtool -K h$n gro " + (xdp ? "on" : "off") + "; done");
            MemoryPorts ports = new MemoryPorts(Sandbox.PORTS.size());
            ports.onOutput((port, frame) -> expected.add(text(port, frame)));
            try (Datapath jvm = new JvmDatapath(ports, Normal.LEARNING, () -> 1);
                    Datapath kernel = KernelDatapath.open(Sandbox.config(null, xdp), () -> 1);
                    Cable one = listen(1);
                    Cable two = listen(2);
                    Cable three = listen(3)) {
                jvm.start(new Recorder());
                kernel.start(new Recorder());
                for (int seed = 0; seed < SCENARIOS; seed++) {
                    scenario(new Random(seed), List.of(jvm, kernel), ports, one);
                }
                assertThat(kernel.losses().values()).containsOnly(0L);
                assertThat(List.of(1, 2, 3)).allMatch(port -> jvm.portCounters(port).sentPackets() > 5 * SCENARIOS);
            }
        });
    }

    private Cable listen(int port) throws IOException {
        return Sandbox.listen("h" + port, frame -> actual.add(text(port, frame)));
    }

    private static String text(int port, byte[] frame) {
        return port + " " + HexFormat.of().formatHex(frame);
    }

    private void scenario(Random random, List<Datapath> both, MemoryPorts ports, Cable cable) throws Exception {
        List<BpfObject> programs = List.of(program(random), program(random));
        // The last table tells whether the key was read again from the changed frame.
        Map<Integer, List<Flow>> tables = Map.of(
            0, List.of(flow(0, Match.ANY, 1, List.of(), 1), flow(0, Match.ANY, 0, List.of(), 1)),
            1, List.of(flow(1, Match.ANY, 2, List.of(), 2), flow(1, Match.ANY, 0, List.of(), 2)),
            2, List.of(flow(2, Match.ANY.with(Field.ETH_SRC, 1, 3), 0, List.of(), Instructions.STOP),
                flow(2, Match.ANY.ipv4().with(Field.IP_TTL, 64), 0, List.of(2, 3), Instructions.STOP),
                flow(2, Match.ANY, 0, List.of(2), Instructions.STOP)));
        for (Datapath datapath : both) {
            datapath.load(1, programs.get(0), List.of());
            datapath.load(2, programs.get(1), List.of());
            datapath.commit(tables);
        }
        RandomTraffic traffic = new RandomTraffic(random);
        for (int count = 0; count < FRAMES; count++) {
            byte[] drawn = traffic.frame();
            byte[] frame = Arrays.copyOf(drawn, Math.max(60, drawn.length));
            if (count % 10 == 0) {
                both.forEach(each -> each.packetOut(1, List.of(new FlowAction.Output(Ports.TABLE, 0)), frame));
            } else {
                ports.inject(1, frame, 0, frame.length);
                cable.send(frame);
            }
        }
        Sandbox.soon().atMost(Duration.ofSeconds(30)).untilAsserted(() -> assertThat(without(actual, expected))
            .as("what only the kernel sent, and what only the JVM").isEqualTo(without(expected, actual)));
        tables.values().stream().flatMap(List::stream).forEach(flow ->
            assertThat(both.getLast().flowCounters(flow.id())).isEqualTo(both.getFirst().flowCounters(flow.id())));
        expected.clear();
        actual.clear();
        for (Datapath datapath : both) {
            datapath.commit(Map.of());
            List.of(1, 2).forEach(datapath::unload);
        }
    }

    private static List<String> without(Queue<String> all, Queue<String> others) {
        List<String> left = new ArrayList<>(all);
        others.forEach(left::remove);
        return left;
    }

    private Flow flow(int table, Match match, int program, List<Integer> outputs, int next) {
        List<FlowAction> actions = new ArrayList<>(outputs.stream().map(to -> new FlowAction.Output(to, 0)).toList());
        return new Flow(nextFlowId++, table, 1, match, program, new Instructions(actions, nextFlowId << 30, -1L, next),
            0, Flow.Options.NONE, 0);
    }

    /** The packet is in r6, its length in r7 and the scratch memory in r8. A copy of the frame starts at an offset. */
    private static BpfObject program(Random random) {
        Assembler code = new Assembler();
        Label miss = code.label();
        int start = random.nextInt(40);
        code.mov(R6, R1).mov(R7, R2).jumpIfImm(Cond.LT, R7, 60, miss).jumpIfImm(Cond.GT, R7, 800, miss)
            .storeImm(8, R10, -8, random.nextInt()).storeImm(8, R10, -16, random.nextInt())
            .movImm(R1, SCRATCH).call(Helper.SCRATCH).mov(R8, R0);
        at(code, R1, start).movImm(R2, 0).mov(R3, R7).call(Helper.COPY);
        for (int steps = random.nextInt(6); steps > 0; steps--) {
            switch (random.nextInt(4)) {
                case 0 -> at(code, R1, start + 30 + random.nextInt(200)).movImm(R2, random.nextInt(150))
                    .movImm(R3, random.nextInt(60)).call(Helper.COPY);
                case 1 -> at(code, R1, random.nextInt(100)).movImm(R2, random.nextInt(300))
                    .movImm(R3, random.nextLong()).call(Helper.SUM);
                case 2 -> code.mov(R1, R10).aluImm(Alu.ADD, R1, -16).mov(R2, random.nextBoolean() ? R6 : R8)
                    .movImm(R3, random.nextInt(50)).call(Helper.SIPHASH);
                default -> code.call(Helper.METADATA).aluImm(Alu.RSH, R0, 28);
            }
            // Linux would take a frame apart that claims tags which it does not have.
            code.store(4, R8, start + (random.nextBoolean() ? random.nextInt(MACS - 3) : 22 + random.nextInt(60)), R0);
        }
        for (Helper helper : List.of(Helper.ANSWER, random.nextBoolean() ? Helper.REWRITE : Helper.REPLACE)) {
            if (random.nextInt(3) > 0) {
                at(code, R1, start)
                    .movImm(R2, helper == Helper.REWRITE ? random.nextInt(200) : 30 + random.nextInt(300)).call(helper);
            }
        }
        return code.load(1, R0, R6, 11).jumpIfImm(Cond.EQ, R0, 4, miss).movImm(R0, 1).exit()
            .bind(miss).movImm(R0, 0).exit().build();
    }

    private static Assembler at(Assembler code, int register, int offset) {
        return code.mov(register, R8).aluImm(Alu.ADD, register, offset);
    }
}
