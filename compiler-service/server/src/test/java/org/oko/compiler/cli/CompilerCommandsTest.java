package org.oko.compiler.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.bpf.BpfObject;
import org.oko.cli.Commands;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PcapWriter;
import org.oko.packet.TcpOptions;

class CompilerCommandsTest {
    private static final String RAW_SIG = "4:60+4:0:1460:1024,0:mss::0";
    private static final Map<String, Class<?>> COMMANDS = Map.of("compile", CompileCommand.class,
        "verify", VerifyCommand.class, "fingerprint", FingerprintCommand.class, "match", MatchCommand.class);

    private record Ran(int status, String out, String err) {
    }

    @TempDir
    private Path folder;
    private Path capture;
    private Path object;

    @BeforeEach
    void writeASynAckAndATaggedSyn() throws IOException {
        capture = folder.resolve("in.pcap");
        object = folder.resolve("out.o");
        PacketBuilder packet = PacketBuilder.tcp("192.0.2.1", 1, "192.0.2.2", 2).ttl(60).id(1).dontFragment(false)
            .seq(1).window(1024).options(new TcpOptions().mss(1460));
        try (PcapWriter out = PcapWriter.create(capture)) {
            out.write(0, packet.flags(Headers.SYN | Headers.ACK).ack(1).build());
            out.write(0, packet.flags(Headers.SYN).ack(0).vlan(7).build());
        }
    }

    @Test
    void aPrintedRawSigMatchesItsPacket() throws IOException {
        Path database = Files.writeString(folder.resolve("my.fp"), "[tcp:request]\nlabel=s:!:Scan:2\nsig=" + RAW_SIG);
        assertThat(oko("fingerprint", capture, "--json", "--database", database).out())
            .isEqualTo("{\"frame\":2,\"raw_sig\":\"" + RAW_SIG + "\",\"os\":\"Scan 2\",\"fuzzy\":false}\n");
        assertThat(oko("match", "raw_sig=" + RAW_SIG, capture, "--json").out()).isEqualTo("{\"frame\":2}\n");
        assertThat(oko("match", RAW_SIG, capture, "--synack").out()).isEqualTo("1\n");
    }

    @Test
    void whatIsCompiledForATargetVerifiesForIt() {
        assertThat(oko("compile", "--p0f", RAW_SIG, "*:64:0:*:*,*:::*", "-o", object, "--target", "upstream").status())
            .isZero();
        assertThat(oko("verify", object, "--target", "upstream", "--json").out()).contains("\"accepted\":true");
        assertThat(oko("compile", "--p0f", RAW_SIG, "-o", object).status()).isZero();
        assertThat(oko("verify", object, "--disassemble").out()).contains("exit", "accepted");
        Ran refused = oko("verify", object, "--target", "upstream");
        assertThat(refused.status()).isEqualTo(1);
        assertThat(refused.out()).contains("refused: instruction");
    }

    @Test
    void aCFileTakesLocalHeadersMacrosAndConstants() throws IOException {
        Files.writeString(folder.resolve("limit.h"), "const volatile int limit = START;\n");
        Path source = Files.writeString(folder.resolve("my program.c"),
            "#include \"limit.h\"\nlong entry(void *frame, long length) { return length > limit; }\n");
        assertThat(oko("compile", source, "-DSTART=5", "-o", object).status()).isZero();
        Path variant = folder.resolve("variant.o");
        assertThat(oko("compile", object, "--set", "limit=0x10", "-o", variant).status()).isZero();
        assertThat(BpfObject.parse(Files.readAllBytes(object)).constants()).containsEntry("limit", 5L);
        assertThat(BpfObject.parse(Files.readAllBytes(variant)).constants()).containsEntry("limit", 16L);
    }

    @Test
    void badInputExitsWithTwoNamesTheCauseAndWritesNothing() throws IOException {
        Path text = Files.writeString(folder.resolve("text.c"), "this is neither a capture nor a program");
        assertBad("field wsize, column 10", "compile", "--p0f", "4:64:0:*:x,*:::0", "-o", object);
        assertBad("either --p0f", "compile", "-o", object);
        assertBad("text.c:1:1", "compile", text, "-o", object);
        assertBad("overwrite", "compile", text, "-o", text);
        assertBad("not an ELF", "verify", text);
        assertBad("text.c", "fingerprint", text);
        assertBad("folder", "match", RAW_SIG, folder);
        assertThat(object).doesNotExist();
    }

    private static void assertBad(String cause, String name, Object... arguments) {
        Ran ran = oko(name, arguments);
        assertThat(ran.err()).contains(cause);
        assertThat(ran.status()).isEqualTo(2);
        assertThat(ran.out()).isEmpty();
    }

    private static Ran oko(String name, Object... arguments) {
        var out = new StringWriter();
        var err = new StringWriter();
        int status = Commands.run(name, COMMANDS.get(name), new PrintWriter(out), new PrintWriter(err),
            Arrays.stream(arguments).map(Object::toString).toArray(String[]::new));
        return new Ran(status, out.toString(), err.toString());
    }
}
