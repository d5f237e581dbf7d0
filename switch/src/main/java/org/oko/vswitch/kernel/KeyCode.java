package org.oko.vswitch.kernel;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;
import static org.oko.bpf.Insn.R4;
import static org.oko.bpf.Insn.R6;
import static org.oko.bpf.Insn.R7;
import static org.oko.bpf.Insn.R8;
import static org.oko.bpf.Insn.R9;

import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.Cond;
import org.oko.bpf.Label;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;
import org.oko.pipeline.classify.FlowKey;
import org.oko.vswitch.kernel.sys.Code;

/**
 * Writes the code that reads a frame's copy into the flow key, to the same effect as {@link FlowKey}. It leaves out the
 * words that no rule looks at. The scratch block is in r6; r7 holds where the packet ends, r8 the offset of the header
 * at hand, r9 its protocol, and r1 its address.
 */
final class KeyCode {
    /** The bytes that the headers take at most, unless there are IPv6 extension headers. */
    static final int USUAL_REACH = 128;

    private static final int FULL_REACH = 1 << 14;
    private static final int NETWORK = Field.IP_PROTO.word();
    private static final int TRANSPORT = Field.TCP_SRC.word();
    private static final int FIRST_FRAGMENT = 1 << Field.IP_FRAG.shift();
    private static final int LATER_FRAGMENT = 3 << Field.IP_FRAG.shift();
    private static final int FRAGMENT_HEADER = 44;
    private static final int AUTHENTICATION_HEADER = 51;
    private static final int[] EXTENSIONS = {0, 43, FRAGMENT_HEADER, AUTHENTICATION_HEADER, 60};
    private static final int NOT_ETHERNET_II = 0x05ff;

    private final Code code;
    private final Assembler asm;
    private final BitSet words;
    private final IntConsumer copyFrame;
    private final Label done;

    KeyCode(Code code, BitSet words, IntConsumer copyFrame) {
        this.code = code;
        this.asm = code.asm();
        this.words = words;
        this.copyFrame = copyFrame;
        done = asm.label();
    }

    void write() {
        asm.storeImm(8, R6, Scratch.key(Field.METADATA.word()), 0);
        if (words.nextSetBit(NETWORK) < 0) {
            return;
        }
        words.stream().forEach(word -> asm.storeImm(8, R6, Scratch.key(word), 0));
        asm.load(4, R0, R6, Scratch.IN_PORT);
        merge(NETWORK, Field.IN_PORT.shift());
        asm.load(4, R7, R6, Scratch.LENGTH).mov(R1, R6);
        ethernet();
        code.when(Cond.EQ, R9, Match.IPV4, this::ipv4);
        code.when(Cond.EQ, R9, Match.IPV6, this::ipv6);
        code.when(Cond.EQ, R9, Match.ARP, this::arp);
        asm.bind(done);
    }

    private void ethernet() {
        for (Field field : List.of(Field.ETH_DST, Field.ETH_SRC)) {
            if (words.get(field.word())) {
                read(8, R0, field == Field.ETH_DST ? 0 : 6).aluImm(Alu.RSH, R0, 16);
                merge(field.word(), 0);
            }
        }
        Label untagged = asm.label();
        read(2, R9, 12).movImm(R8, 14);
        for (int tag = 0; tag < FlowKey.MAX_VLAN_TAGS; tag++) {
            code.when(Cond.NE, R9, 0x8100, () -> asm.jumpIfImm(Cond.NE, R9, 0x88a8, untagged));
            asm.jumpIfImm(Cond.LT, R7, 18 + 4 * tag, untagged);
            if (tag == 0) {
                read(2, R0, 14).aluImm(Alu.OR, R0, Match.VLAN_PRESENT);
                merge(TRANSPORT, 0);
            }
            read(2, R9, 16 + 4 * tag).movImm(R8, 18 + 4 * tag);
        }
        asm.bind(untagged).mov(R0, R9);
        code.when(Cond.LT, R0, NOT_ETHERNET_II, () -> asm.movImm(R0, NOT_ETHERNET_II));
        merge(NETWORK, Field.ETH_TYPE.shift());
        point();
    }

    private void arp() {
        need(28);
        read(8, R0, 0).aluImm(Alu.RSH, R0, 16).movImm(R2, 0x000108000604L).jumpIf(Cond.NE, R0, R2, done);
        field(Field.ARP_OP, 2, 6);
        field(Field.ARP_SPA, 4, 14);
        field(Field.ARP_TPA, 4, 24);
    }

    private void ipv4() {
        need(20);
        endAt(2, 0);
        read(1, R3, 0).aluImm(Alu.AND, R3, 0x0f).aluImm(Alu.LSH, R3, 2).jumpIfImm(Cond.LT, R3, 20, done)
            .alu(Alu.ADD, R8, R3).jumpIf(Cond.GT, R8, R7, done);
        read(1, R9, 9);
        read(1, R0, 1).mov(R3, R9).aluImm(Alu.LSH, R3, Field.IP_PROTO.shift()).alu(Alu.OR, R0, R3);
        merge(NETWORK, 0);
        field(Field.IPV4_DST, 8, 12);
        fragment(6, 0x1fff, 0x2000, done);
        transport(Match.ICMP);
    }

    private void ipv6() {
        need(40);
        endAt(4, 40);
        for (int half = 0; half < 4; half++) {
            if (words.get(Field.IPV6_SRC.word() + half)) {
                read(8, R0, 8 + half * Long.BYTES);
                merge(Field.IPV6_SRC.word() + half, 0);
            }
        }
        read(2, R0, 0).aluImm(Alu.RSH, R0, 4).aluImm(Alu.AND, R0, 0xff);
        merge(NETWORK, 0);
        read(1, R9, 6).aluImm(Alu.ADD, R8, 40);
        Label walked = asm.label();
        for (int seen = 0; seen < FlowKey.MAX_EXTENSION_HEADERS; seen++) {
            Label extension = asm.label();
            IntStream.of(EXTENSIONS).forEach(protocol -> asm.jumpIfImm(Cond.EQ, R9, protocol, extension));
            asm.jump(walked).bind(extension);
            if (seen == 0) {
                copyFrame.accept(FULL_REACH);
            }
            code.point(R0, R8, 8).jumpIf(Cond.GT, R0, R7, walked);
            extension(walked);
        }
        asm.bind(walked).mov(R0, R9);
        merge(NETWORK, Field.IP_PROTO.shift());
        transport(Match.ICMPV6);
    }

    private void extension(Label walked) {
        point();
        read(1, R4, 1).aluImm(Alu.ADD, R4, 1).aluImm(Alu.LSH, R4, 3);
        code.when(Cond.EQ, R9, AUTHENTICATION_HEADER, () -> asm.aluImm(Alu.RSH, R4, 1).aluImm(Alu.ADD, R4, 4));
        code.when(Cond.EQ, R9, FRAGMENT_HEADER, () -> {
            fragment(2, 0xfff8, 1, walked);
            asm.movImm(R4, 8);
        });
        read(1, R9, 0).alu(Alu.ADD, R8, R4);
    }

    private void fragment(int offset, int positionBits, int moreBit, Label ifLater) {
        read(2, R3, offset).mov(R0, R3).aluImm(Alu.AND, R0, positionBits);
        code.when(Cond.NE, R0, 0, () -> {
            asm.movImm(R0, LATER_FRAGMENT);
            merge(TRANSPORT, 0);
            asm.jump(ifLater);
        });
        asm.aluImm(Alu.AND, R3, moreBit);
        code.when(Cond.NE, R3, 0, () -> {
            asm.movImm(R0, FIRST_FRAGMENT);
            merge(TRANSPORT, 0);
        });
    }

    private void transport(int icmp) {
        if (words.get(TRANSPORT)) {
            point();
            header(Match.TCP, 20, () -> {
                field(Field.TCP_DST, 4, 0);
                read(2, R0, 12).aluImm(Alu.AND, R0, (int) Field.TCP_FLAGS.fullMask());
                merge(TRANSPORT, Field.TCP_FLAGS.shift());
            });
            header(Match.UDP, 8, () -> field(Field.UDP_DST, 4, 0));
            header(Match.SCTP, 12, () -> field(Field.SCTP_DST, 4, 0));
            header(icmp, 4, () -> {
                field(Field.ICMPV4_TYPE, 1, 0);
                field(Field.ICMPV4_CODE, 1, 1);
            });
        }
        asm.jump(done);
    }

    private void header(int protocol, int size, Runnable fields) {
        code.when(Cond.EQ, R9, protocol, () -> {
            need(size);
            fields.run();
            asm.jump(done);
        });
    }

    /** Ends the packet where its length field says. It says 0 in an offloaded packet that is too long for it. */
    private void endAt(int offset, int uncounted) {
        Label oversized = asm.label();
        read(2, R0, offset);
        code.when(Cond.EQ, R0, 0, () -> asm.mov(R2, R8).aluImm(Alu.ADD, R2, uncounted + 0xffff)
            .jumpIf(Cond.GT, R7, R2, oversized));
        asm.alu(Alu.ADD, R0, R8).aluImm(Alu.ADD, R0, uncounted).jumpIf(Cond.GT, R0, R7, done).mov(R7, R0)
            .bind(oversized);
    }

    private void need(int bytes) {
        code.point(R0, R8, bytes).jumpIf(Cond.GT, R0, R7, done);
    }

    /** The offset passes through memory, so that the verifier does not tell the paths that led here apart. */
    private void point() {
        asm.store(8, R6, Scratch.TEMPORARY, R8).load(2, R8, R6, Scratch.TEMPORARY).mov(R1, R6).alu(Alu.ADD, R1, R8);
    }

    /** Puts bytes of the header into the key, at the place of a field and on into those above it. */
    private void field(Field lowest, int bytes, int offset) {
        if (words.get(lowest.word())) {
            read(bytes, R0, offset);
            merge(lowest.word(), lowest.shift());
        }
    }

    private Assembler read(int bytes, int register, int offset) {
        asm.load(bytes, register, R1, Scratch.FRAME + offset);
        return bytes == 1 ? asm : asm.toBigEndian(register, bytes * Byte.SIZE);
    }

    /** Adds the bits in r0 to a word of the key, using r2. */
    private void merge(int word, int shift) {
        if (words.get(word)) {
            if (shift > 0) {
                asm.aluImm(Alu.LSH, R0, shift);
            }
            asm.load(8, R2, R6, Scratch.key(word)).alu(Alu.OR, R2, R0).store(8, R6, Scratch.key(word), R2);
        }
    }
}
