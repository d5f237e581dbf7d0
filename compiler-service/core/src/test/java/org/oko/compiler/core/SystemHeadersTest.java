package org.oko.compiler.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Program;
import org.oko.bpf.Target;
import org.oko.packet.PacketBuilder;

class SystemHeadersTest {
    private static final List<String> NETWORK = Headers.all().keySet().stream().filter(name -> name.contains("/"))
        .sorted().toList();
    private static final String FIELDS = """
        ether_addr ether_addr_octet[5]
        ether_header ether_dhost[5] ether_shost[5] ether_type
        ethhdr h_dest[5] h_source[5] h_proto
        arphdr ar_hrd ar_pro ar_hln ar_pln ar_op
        ether_arp arp_op arp_sha[5] arp_spa[3] arp_tha[5] arp_tpa[3]
        in6_addr s6_addr[15] s6_addr16[7] s6_addr32[3]
        iphdr ihl version tos tot_len id frag_off ttl protocol check saddr daddr
        ip ip_hl ip_v ip_tos ip_len ip_id ip_off ip_ttl ip_p ip_sum ip_src.s_addr ip_dst.s_addr
        ip6_hdr ip6_flow ip6_vfc ip6_plen ip6_nxt ip6_hlim ip6_hops ip6_src.s6_addr[0] ip6_dst.s6_addr[0]
        ip6_ext ip6e_nxt ip6e_len
        ip6_frag ip6f_nxt ip6f_reserved ip6f_offlg ip6f_ident
        tcphdr source dest seq ack_seq res1 doff fin syn rst psh ack urg res2 window check urg_ptr
        tcphdr th_sport th_dport th_seq th_ack th_x2 th_off th_flags th_win th_sum th_urp
        udphdr source dest len check uh_sport uh_dport uh_ulen uh_sum
        icmphdr type code checksum un.echo.id un.echo.sequence un.frag.mtu un.gateway
        icmp6_hdr icmp6_type icmp6_code icmp6_cksum icmp6_id icmp6_seq icmp6_mtu icmp6_pptr icmp6_data32[0]
        icmp6_hdr icmp6_data16[1] icmp6_data8[3]
        """;

    @TempDir
    private Path folder;

    @Test
    void everyFieldAndConstantIsWhatTheCLibrarySays() throws Exception {
        var shown = new ArrayList<>(List.of("htons(0x102)", "ntohs(0x102)", "htonl(0x1020304)", "ntohl(0x1020304)"));
        FIELDS.lines().map(line -> line.split(" ")).forEach(words -> {
            shown.add("sizeof(struct " + words[0] + ")");
            Stream.of(words).skip(1).forEach(field -> shown.add("((struct " + words[0] + " *)bytes)->" + field));
        });
        for (String header : NETWORK) {
            Pattern.compile("#define ([A-Z]\\w+) ").matcher(Headers.all().get(header)).results()
                .forEach(constant -> shown.add(constant.group(1)));
            Files.createDirectories(folder.resolve("ours").resolve(header).getParent());
        }
        for (var header : Headers.all().entrySet()) {
            Files.writeString(folder.resolve("ours").resolve(header.getKey()), header.getValue());
        }
        Files.writeString(folder.resolve("show.c"), includes() + """
            int printf(const char *, ...);
            int main(void)
            {
                _Alignas(8) unsigned char bytes[64];
                for (unsigned round = 0, state = 1; round < 16; round++) {
                    for (int at = 0; at < 64; at++) {
                        bytes[at] = (state = state * 69069 + 1) >> 24;
                    }
            """ + shown.stream().map(value -> "printf(\"" + value + " %lu\\n\", (unsigned long)(" + value + "));\n")
                .collect(Collectors.joining()) + "}}");

        assertThat(output("-nostdinc -Iours")).hasSize(16 * shown.size()).isEqualTo(output(""));
    }

    @ParameterizedTest
    @EnumSource
    void aProgramReadsPacketsThroughThemEvenIfItIsNamedLikeTheirFolder(Target target) throws Exception {
        BpfObject object = new Compiler().compile(CSource.of("net", includes() + """
            #include <inttypes.h>
            #include "oko.h"
            uint64_t entry(void *frame, uint64_t length)
            {
                const struct ether_header *link = frame;
                const struct iphdr *ip = (const void *)(link + 1);
                const struct udphdr *udp = (const void *)(ip + 1);
                if (length < 42 || link->ether_type != htons(ETHERTYPE_IP) || ip->ihl != 5) {
                    return 0;
                }
                return ip->protocol == IPPROTO_UDP && ntohs(udp->dest) == 53;
            }
            """), Map.of(), target).object();
        Program program = Program.compile(object, Program.createMaps(object, () -> 0), () -> 0);
        assertThat(Stream.of(53, 54).map(port -> PacketBuilder.udp("192.0.2.1", 53, "192.0.2.2", port).build())
            .map(frame -> program.run(frame, 0, frame.length))).containsExactly(1L, 0L);
    }

    @Test
    void aHeaderThatIsNotThereStaysNotFound() {
        assertThatThrownBy(() -> new Compiler().compile(CSource.of("a.c", "#include <sys/socket.h>"), Map.of(),
            Target.EXTENDED)).hasMessageContaining("'sys/socket.h' file not found");
    }

    @ParameterizedTest
    @ValueSource(strings = {"xdp", "xdp.frags", "xdp/devmap", "xdp_drop", "tc", "tc/ingress", "tcx/egress",
        "classifier", "action"})
    void aProgramForAHookOfLinuxIsRefusedAsSuch(String section) {
        assertThatThrownBy(() -> new Compiler().compile(CSource.of("a.c", inSection(section)), Map.of(),
            Target.EXTENDED)).hasMessageContainingAll(section.startsWith("xdp") ? "an XDP program" : "a TC program",
                "u64 entry(void *frame, u64 length)");
    }

    @Test
    void anotherSectionNameIsTheAuthorsOwnBusiness() throws Exception {
        BpfObject object = new Compiler().compile(CSource.of("a.c", inSection("tcp_filter")), Map.of(),
            Target.EXTENDED).object();
        assertThat(Program.compile(object, Program.createMaps(object, () -> 0), () -> 0).run(new byte[64], 0, 64))
            .isEqualTo(2);
    }

    private static String inSection(String name) {
        return "__attribute__((section(\"" + name + "\"), used)) int pass(void *context) { return 2; }";
    }

    private static String includes() {
        return NETWORK.stream().map(name -> "#include <" + name + ">\n").collect(Collectors.joining());
    }

    private List<String> output(String flags) throws Exception {
        Process process = new ProcessBuilder("sh", "-c", "clang " + flags + " -o show show.c && ./show")
            .directory(folder.toFile()).redirectErrorStream(true).start();
        List<String> lines = process.inputReader().lines().toList();
        assertThat(process.waitFor()).as("%s", lines).isZero();
        return lines;
    }
}
