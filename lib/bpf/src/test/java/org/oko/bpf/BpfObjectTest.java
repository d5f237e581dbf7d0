package org.oko.bpf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BpfObjectTest {
    private static final BpfObject TYPED = Samples.compile("""
        typedef u32 oko_ipv4; typedef u16 oko_be16; typedef struct { u64 words[2]; } oko_ip;
        typedef struct { u8 bytes[6]; } oko_mac;
        enum state { NEW, OPEN = 5 };
        struct key { oko_ipv4 source; oko_be16 port; u16 pad; };
        struct value { oko_ip peer; struct { short delta; oko_mac mac; } link; enum state state; u32 n[2]; u8 tag[4]; };
        MAP(unused, 4, u32, u32, 1);
        static MAP(flows, 4, struct key, struct value, 16);
        const volatile u32 limit = 5;
        const u32 folded = 6;
        u64 entry(u8 *p, u64 length) {
            if (length < 8) return folded;
            print("%d of %lu: %04x%%", -1, length, 0xab);
            struct value *value = lookup(&flows, p);
            return value ? value->state : limit;
        }
        """);

    @Test
    void mapsHaveNamedTypedFieldsThatSurviveRewriting() {
        assertThat(TYPED.maps()).extracting(MapDef::name).containsExactly("flows");
        Layout value = TYPED.map("flows").value();
        String text = "peer=2001:db8::1:0:0:1 link.delta=-2 link.mac=02:00:00:00:00:ff state=OPEN n[0]=1 "
            + "n[1]=4294967295 tag=deadbeef";
        assertThat(value.toText(value.fromText(text))).isEqualTo(text);
        assertThat(value.format(value.parse(Map.of("peer", "10.0.0.1")))).containsEntry("peer", "10.0.0.1");
        BpfObject rewritten = BpfObject.parse(TYPED.compact().elf());
        assertThat(rewritten.maps()).isEqualTo(TYPED.maps());
        assertThat(Disassembler.disassemble(rewritten)).isEqualTo(Disassembler.disassemble(TYPED))
            .contains("; sample.c:11", "r1 = map flows", "call map_lookup");
        assertThat(rewritten.compact().hash()).isEqualTo(rewritten.hash());
    }

    @Test
    void anAddressWrittenAsAKeyIsTheOneThatAPacketHits() {
        MapDef flows = TYPED.map("flows");
        Program program = Program.compile(TYPED, Program.createMaps(TYPED, () -> 0), () -> 0);
        List<String> lines = new ArrayList<>();
        program.onPrint(lines::add);
        program.map("flows").update(flows.key().fromText("source=172.16.0.14 port=443"),
            flows.value().fromText("state=open n[0]=0x10"));
        assertThat(program.run(new byte[] {(byte) 172, 16, 0, 14, 1, (byte) 187, 0, 0}, 0, 8)).isEqualTo(5);
        assertThat(lines).containsExactly("-1 of 8: 00ab%");
    }

    @Test
    void pastedTextGivesTheSameBytesAndBadTextNamesTheField() {
        Layout key = TYPED.map("flows").key();
        assertThat(key.fromText("\ufeff Source = \u201c172.16.0.14\u201d,\r\nPORT=\u00a0443\r\n"))
            .isEqualTo(key.fromText("source=172.16.0.14 port=443"));
        Map.of("port=65536", "field 'port': '65536' is not a number from 0 to 65535", "source=1.2.3", "IPv4 address",
            "source=example.org", "IPv4 address", "prot=1", "no field 'prot'", "port=1 port=2", "twice",
            "80", "expected name=value").forEach((text, problem) -> assertThatThrownBy(() -> key.fromText(text))
                .isInstanceOf(BpfException.class).hasMessageContaining(problem));
    }

    @Test
    void volatileConstantsCanBePatchedForBothTargets() {
        assertThat(TYPED.constants()).isEqualTo(Map.of("limit", 5L));
        for (Target target : Target.values()) {
            byte[] elf = Verifier.prepare(TYPED.withConstants(Map.of("limit", 4_000_000_000L)), target).elf();
            assertThat(Samples.run(BpfObject.parse(elf), new byte[8])).isEqualTo(4_000_000_000L);
        }
        assertThatThrownBy(() -> TYPED.withConstants(Map.of("folded", 1L))).hasMessageContaining("it has [limit]");
        assertThatThrownBy(() -> TYPED.withConstants(Map.of("limit", 1L << 32))).hasMessageContaining("32 bits");
    }

    @Test
    void onlyASignedConstantTakesANegativeValue() {
        BpfObject object = BpfObject.parse(Samples.compile("""
            const volatile int offset = 1;
            const volatile unsigned short port = 2;
            u64 entry(void) { return offset + port; }""").compact().elf());
        assertThat(object.withConstants(Map.of("offset", -5L)).constants()).containsEntry("offset", -5L);
        assertThatThrownBy(() -> object.withConstants(Map.of("port", -1L))).hasMessageContaining("is unsigned");
    }

    @Test
    void anUnknownExternalSymbolIsNamed() {
        assertThatThrownBy(() -> Samples.compile("extern u64 shout(void); u64 entry(void) { return shout(); }"))
            .isInstanceOf(BpfException.class).hasMessageContaining("'shout'");
    }

    @Test
    void llvmReadsWhatWeWriteAndPrintsTheSameInstructions(@TempDir Path folder) throws IOException {
        BpfObject object = BpfObject.parse(Samples.recorded("tcpopt.o")).compact();
        Path file = Files.write(folder.resolve("tcpopt.o"), object.elf());
        Process objdump = new ProcessBuilder("llvm-objdump", "-d", "--no-show-raw-insn", file.toString()).start();
        Function<String, List<String>> instructions = listing -> listing.lines()
            .filter(line -> line.matches("\\s+\\d+:.*")).map(line -> line.replaceAll(" <\\w.*>$|\\s", "")).toList();
        assertThat(instructions.apply(Disassembler.disassemble(object))).hasSizeGreaterThan(100)
            .isEqualTo(instructions.apply(new String(objdump.getInputStream().readAllBytes(), StandardCharsets.UTF_8)));
    }
}
