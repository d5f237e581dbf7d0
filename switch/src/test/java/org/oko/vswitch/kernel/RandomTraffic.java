package org.oko.vswitch.kernel;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.oko.bpf.random.RandomPrograms;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;
import org.oko.pipeline.classify.FlowKey;
import org.oko.vswitch.datapath.Pipeline;
import org.oko.vswitch.datapath.StageRules;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowAction;
import org.oko.vswitch.flow.Instructions;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.flow.StageHeader;

/** Seeded frames from small pools of addresses, and rules made from such frames, so that many of them match. */
final class RandomTraffic {
    static final int TABLES = 4;

    private static final int[] OUTPUTS = {1, 2, 3, 9, Ports.NORMAL, Ports.NORMAL, Ports.FLOOD, Ports.IN_PORT,
        Ports.CONTROLLER};

    private final Random random;
    private long nextFlowId = 1;

    RandomTraffic(Random random) {
        this.random = random;
    }

    byte[] frame() {
        String prefix = random.nextInt(3) == 0 ? "fd00::" : "10.0.0.";
        IpAddress from = IpAddress.parse(prefix + random.nextInt(4));
        IpAddress to = IpAddress.parse(prefix + random.nextInt(4));
        PacketBuilder packet = switch (random.nextInt(5)) {
            case 0 -> PacketBuilder.udp(from, random.nextInt(200), to, random.nextInt(4));
            case 1 -> PacketBuilder.icmp(from, to, random.nextInt(3), random.nextInt(2));
            case 2 -> PacketBuilder.ip(from, to, Match.SCTP);
            default -> PacketBuilder.tcp(from, random.nextInt(200), to, random.nextInt(4)).flags(random.nextInt(32));
        };
        packet.macs(station(), random.nextInt(9) == 0 ? 0x0180c2000002L : station()).trafficClass(random.nextInt(8))
            .payload(RandomPrograms.frame(random));
        for (int tags = random.nextInt(8) - 4; tags > 0; tags--) {
            packet.vlan(random.nextInt(2) << 13 | random.nextInt(3));
        }
        for (int more = prefix.contains(":") ? random.nextInt(12) - 4 : 0; more > 0; more--) {
            packet.extension(random.nextBoolean() ? 60 : 43, new byte[6 + 8 * random.nextInt(5)]);
        }
        if (random.nextInt(8) == 0) {
            packet.fragment(8 * random.nextInt(2), random.nextBoolean());
        }
        return damaged(random.nextInt(12) == 0 ? arp() : packet.build());
    }

    /** Now and then a table has hundreds of rules with few masks, which the kernel keeps in hash maps. */
    Map<Integer, List<Flow>> tables(int programs) {
        Map<Integer, List<Flow>> tables = new TreeMap<>();
        for (int table = 0; table < TABLES; table++) {
            List<Flow> flows = new ArrayList<>();
            for (int count = random.nextInt(10); count > 0; count--) {
                flows.add(flow(table, match(), programs));
            }
            for (int count = random.nextInt(3) == 0 ? 300 : 0; count > 0; count--) {
                flows.add(random.nextInt(flows.size() / 20 + 1), flow(table,
                    Match.ANY.ipv4().protocol(count % 2 == 0 ? Match.TCP : Match.UDP).sourcePort(count / 2), programs));
            }
            if (random.nextInt(6) > 0) {
                flows.add(flow(table, Match.ANY, 0));
            }
            if (!flows.isEmpty()) {
                tables.put(table, flows);
            }
        }
        return tables;
    }

    /** Tables whose first rule mostly runs the stages. Now and then there are hundreds, which see few packets each. */
    Pipeline pipeline(int programs) {
        Map<Integer, List<Flow>> tables = tables(programs);
        int count = List.of(0, 3, 3, 200).get(random.nextInt(4));
        if (count > 0) {
            tables.put(0, List.of(new Flow(nextFlowId++, 0, 1, Match.ANY, 0, new Instructions(
                List.of(FlowAction.RUN_STAGES), random.nextLong(), 3L << 31, 1), 0, Flow.Options.NONE, 0)));
        }
        return new Pipeline(tables, IntStream.rangeClosed(1, count).mapToObj(id -> stage(id, programs)).toList());
    }

    /** The same, but for one stage that is new and one that has gone. */
    Pipeline changed(Pipeline pipeline, int programs) {
        List<StageRules> stages = new ArrayList<>(pipeline.stages());
        if (!stages.isEmpty()) {
            stages.removeFirst();
            stages.set(0, stage(stages.getFirst().id(), programs));
        }
        return new Pipeline(pipeline.tables(), stages);
    }

    private StageRules stage(int id, int programs) {
        List<Match> traffic = new ArrayList<>();
        for (int count = id > 3 ? 2 : random.nextInt(3); count > 0; count--) {
            Match match = id > 3 ? Match.ANY.ipv4().tcp().sourcePort(random.nextInt(200)) : match();
            traffic.add(match.has(Field.METADATA) ? Match.ANY.ipv4() : match);
        }
        Map<Integer, List<Flow>> tables = id <= 3 ? tables(id == 2 ? programs : 0)
            : Map.of(0, List.of(flow(0, Match.ANY, 0)));
        return new StageRules(new StageHeader(id, "s" + id, id, traffic, (long) random.nextInt(4) << 31, false), tables,
            random.nextInt(9) == 0);
    }

    private Flow flow(int table, Match match, int programs) {
        int program = programs > 0 && random.nextInt(3) == 0 ? 1 + random.nextInt(programs) : 0;
        List<FlowAction> actions = new ArrayList<>();
        for (int count = random.nextInt(3); count > 0; count--) {
            actions.add(program != 0 && random.nextInt(4) == 0 ? new FlowAction.SendMaps(1 << random.nextInt(3))
                : new FlowAction.Output(OUTPUTS[random.nextInt(OUTPUTS.length)], random.nextBoolean() ? 20 : 0xffff));
        }
        int next = random.nextInt(5) == 0 ? Instructions.STOP : table + 1 + random.nextInt(5) / 4;
        return new Flow(nextFlowId++, table, 1, match, program,
            new Instructions(actions, random.nextLong(), (long) random.nextInt(4) << 31, next), 0,
            Flow.Options.NONE, 0);
    }

    private Match match() {
        long[] key = FlowKey.create();
        byte[] frame = frame();
        FlowKey.extract(key, 1 + random.nextInt(3), frame, 0, frame.length);
        key[Field.METADATA.word()] = (long) random.nextInt(4) << 31;
        Match match = Match.ANY;
        for (Field field : Field.values()) {
            boolean opensOthers = field == Field.ETH_TYPE || field == Field.IP_PROTO;
            if (!match.allows(field) || random.nextInt(10) >= (opensOthers ? 8 : 2)) {
                continue;
            }
            if (field.bits() > Long.SIZE) {
                byte[] mask = new byte[field.bytes()];
                random.nextBytes(mask);
                match = match.with(field, ByteBuffer.allocate(mask.length).putLong(key[field.word()] & longAt(mask, 0))
                    .putLong(key[field.word() + 1] & longAt(mask, 8)).array(), mask);
            } else {
                long mask = field.fullMask() & (field.maskable() && random.nextBoolean() ? random.nextLong() : -1);
                match = match.with(field, FlowKey.get(key, field) & mask, mask);
            }
        }
        return match;
    }

    private static long longAt(byte[] bytes, int at) {
        return ByteBuffer.wrap(bytes).getLong(at);
    }

    private long station() {
        return 0x020000000001L + random.nextInt(4);
    }

    private byte[] arp() {
        return ByteBuffer.allocate(60).putShort((short) -1).putInt(-1).putShort((short) 0x0200).putInt(1)
            .putShort((short) Match.ARP).putLong(0x0001080006040001L + random.nextInt(2))
            .putInt(28, random.nextInt(3)).putInt(38, random.nextInt(3)).array();
    }

    /** The kernel does not run a frame from the agent that is shorter than an IP header. */
    private byte[] damaged(byte[] frame) {
        byte[] result = Arrays.copyOf(frame, Math.max(54, random.nextInt(6) == 0 ? random.nextInt(frame.length)
            : frame.length));
        if (random.nextInt(4) == 0) {
            result[12 + random.nextInt(result.length - 12)] = (byte) (random.nextBoolean() ? random.nextInt() : 51);
        }
        return result;
    }
}
