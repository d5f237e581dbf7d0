package org.oko.plugin.impl.session;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.Cond;
import org.oko.bpf.Helper;
import org.oko.bpf.Label;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.Match;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageSpec;
import org.oko.vswitch.EmbeddedSwitch;

/** A small program, and packets from hosts that are numbered within 172.16.0.0/12. */
final class Samples {
    static final Match UDP = Match.ANY.ipv4().udp();
    static final String MAP = "listed";
    static final int CAPACITY = 16;

    private static final int SOURCE_OFFSET = 26;

    private Samples() {
    }

    /** Matches the sources in its map, and counts their packets there. Each version is another object. */
    static byte[] program(int version, int capacity) {
        Assembler code = new Assembler();
        Label miss = code.label();
        code.movImm(R0, version).movImm(R3, SOURCE_OFFSET + 4).jumpIf(Cond.GT, R3, R2, miss)
            .load(4, R3, R1, SOURCE_OFFSET).store(4, R10, -4, R3)
            .loadMap(R1, new MapDef(MAP, MapType.HASH, 4, 8, capacity, 0)).mov(R2, R10).aluImm(Alu.ADD, R2, -4)
            .call(Helper.LOOKUP).jumpIfImm(Cond.EQ, R0, 0, miss)
            .load(8, R1, R0, 0).aluImm(Alu.ADD, R1, 1).store(8, R0, 0, R1).movImm(R0, 1).exit();
        code.bind(miss);
        return code.movImm(R0, 0).exit().build().elf();
    }

    static ProgramInstance list(int version, int... hosts) {
        return ProgramInstance.of("list", program(version, CAPACITY)).withEntries(MAP, entries(hosts));
    }

    /** Drops the UDP packets of the listed hosts. */
    static StageSpec blocking(ProgramInstance list) {
        return new StageSpec(List.of(list), List.of(Rule.named("listed").match(UDP).program(list.name()).drop()));
    }

    static Rule.Builder from(int host) {
        return Rule.named("host-" + host).match(UDP.source(address(host), 32));
    }

    static StageSpec rules(Rule... rules) {
        return new StageSpec(List.of(), List.of(rules));
    }

    static List<MapEntry> entries(int... hosts) {
        return Arrays.stream(hosts).mapToObj(host -> entry(host, 0)).toList();
    }

    static MapEntry entry(int host, long packets) {
        return new MapEntry(address(host),
            ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(packets).array());
    }

    static byte[] address(int host) {
        return ByteBuffer.allocate(4).putInt(0xac100000 + host).array();
    }

    /** A UDP packet from the host to 10.0.0.2. */
    static byte[] packet(int host) {
        return ByteBuffer.allocate(60).put(new byte[] {2, 0, 0, 0, 0, 2, 2, 0, 0, 0, 0, 1}).putShort((short) 0x0800)
            .putInt(0x4500002e).putInt(0).putInt(0x40110000).put(address(host)).putInt(0x0a000002)
            .putInt(0x03e807d0).putInt(0x001a0000).array();
    }

    /** Which of the hosts 1 to 8 the switch drops. */
    static List<Integer> blocked(EmbeddedSwitch edge) {
        return IntStream.rangeClosed(1, 8).filter(host -> !edge.forwards(1, packet(host))).boxed().toList();
    }
}
