package org.oko.packet.list;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;
import org.oko.packet.PrefixSet;

class AddressListTest {
    private static final String TWO = "192.0.2.0/24 198.51.100.0/24";
    private static final String HOSTS = "192.0.2.7 198.51.100.9";

    private static AddressList read(String text) {
        return AddressList.read(text.getBytes(StandardCharsets.UTF_8), Columns.ANY);
    }

    private static PrefixSet set(String prefixes) {
        return PrefixSet.of(Stream.of(prefixes.split(" ")).map(IpPrefix::parse).toList());
    }

    private static byte[] gzip(byte[] plain) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(packed)) {
            out.write(plain);
        }
        return packed.toByteArray();
    }

    static Stream<Arguments> published() {
        return Stream.of(
            Arguments.of("Spamhaus DROP", TWO, """
                ; Spamhaus DROP List 2026/12/25
                ; Expires: Fri, 25 Dec 2026 19:00:00 GMT
                192.0.2.0/24 ; SBL1
                ; 203.0.113.0/24 ; SBL2
                198.51.100.0/24 ; SBL3, see 203.0.113.1
                """),
            Arguments.of("Spamhaus DROP as JSON", "192.0.2.0/24 2001:db8::/32", """
                {"cidr":"192.0.2.0/24","sblid":"SBL1","rir":"arin"}
                {"cidr": "2001:db8::/32","sblid":"SBL2","rir":"ripencc"}
                {"type":"metadata","timestamp":1,"records":2}
                """),
            Arguments.of("FireHOL", "192.0.2.0/24 198.51.100.9", """
                #
                # Source URL : http://203.0.113.1/list
                #
                192.0.2.0/24
                198.51.100.9
                """),
            Arguments.of("DShield", TWO, """
                #    (1) start of netblock
                192.0.2.0\t192.0.2.255\t24\t6286\tEXAMPLE No.31,"Street\tCN\tabuse@example.net
                198.051.100.000\t198.051.100.255\t24\t2769\t\t\t
                """),
            Arguments.of("abuse.ch Feodo", HOSTS, """
                ################
                "first_seen_utc","dst_ip","dst_port","c2_status"
                "2026-06-04 21:24:53","192.0.2.7","8080","offline"
                "2026-12-20 13:56:31","198.51.100.9","443","online"
                # END 2 entries
                """),
            Arguments.of("abuse.ch ThreatFox", HOSTS, """
                "2026-12-25 10:00:00", "1, or 2", "192.0.2.7:443", "ip:port"
                "2026-12-25 10:00:01", "2", "198.51.100.9:8080", "ip:port"
                """),
            Arguments.of("counts after tabs", HOSTS, "192.0.2.7\t24\n198.51.100.9\t3\n"),
            Arguments.of("remarks", HOSTS, "192.0.2.7#a 10.0.0.1\n  198.51.100.9 - bad host // x\n// 10.0.0.2\n"),
            Arguments.of("ranges", TWO + " 2001:db8::/127", """
                192.0.2.0-192.0.2.99
                192.0.2.100 \u2013 192.0.2.255
                198.51.100.0 to 198.51.100.255
                2001:db8:: - 2001:db8::1
                """),
            Arguments.of("a spaced range first", "192.0.2.0/24", "192.0.2.0 - 192.0.2.255\n"),
            Arguments.of("ranges under headings", TWO, """
                ip_start,ip_end,country
                192.0.2.0,192.0.2.255,AU
                198.51.100.0,198.51.100.255,CN
                """),
            Arguments.of("netmasks", TWO, "192.0.2.0 255.255.255.0\n198.51.100.0/255.255.255.0\n"),
            Arguments.of("lengths under a heading", TWO, "Network;Prefix length\n192.0.2.0;24\n198.51.100.0;24\n"),
            Arguments.of("a spreadsheet", HOSTS, """
                sep=;
                Blocked hosts, 25.12.2026;;
                ;;
                Who;Address;Why
                a;192.0.2.7;"two
                lines"
                ;198.51.100.9;
                ;;
                """),
            Arguments.of("IPv6 as people write it", "2001:db8::1 2001:db8::3 2001:db8::c000:207 192.0.2.0/24", """
                [2001:DB8::1]:443
                2001:0db8:0:0:0:0:0:3
                2001:db8::192.0.2.7
                ::ffff:192.0.2.0/120
                """));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("published")
    void listsAreReadAsTheyArePublishedInEveryEncoding(String name, String expected, String text) throws IOException {
        for (String ending : List.of("\n", "\r\n", "\r")) {
            String lines = text.replace("\n", ending);
            for (byte[] bytes : List.of(lines.getBytes(StandardCharsets.UTF_8), marked(lines.strip(), "UTF-8"),
                    marked(lines, "UTF-16LE"), marked(lines, "UTF-16BE"))) {
                assertThat(AddressList.read(bytes, Columns.ANY).prefixes()).isEqualTo(set(expected));
                assertThat(AddressList.read(gzip(bytes), Columns.ANY).prefixes()).isEqualTo(set(expected));
            }
        }
        assertThat(read(text).warnings()).isEmpty();
    }

    private static byte[] marked(String text, String charset) {
        return ("\ufeff" + text).getBytes(Charset.forName(charset));
    }

    @ParameterizedTest
    @ValueSource(strings = {"192.0.2", "192.0.2.256", "192.0.2.010", "192.0.2.1.5", "192.0.2.0/33", "192.0.2.0/",
        "192.0.2.0/24x", "192.0.2.9-192.0.2.1", "192.0.2.1-20", "192.0.2.1 - 20", "192.0.2.1-2001:db8::1",
        "192.0.2.0/255.0.255.0", "2001:db8::1::2", "2001:db8:1:2:3:4:5", "2001:db8:1:2:3:4:5:6:7", "12345::", "::1/129",
        "::ffff:192.0.2.0/24", "fe80::1%eth0", "3221225985", "192.0.2.*"})
    void aMistypedEntryIsRefusedByItsLineWhereverItStandsAndIsNotQuoted(String entry) {
        assertThatThrownBy(() -> read("# list\n10.0.0.1\n" + entry + "\n10.0.0.2\n"))
            .hasMessage("line 3 is not an address, a prefix or a rising range, one a line");
        assertThatThrownBy(() -> read(entry + "\n10.0.0.2\n")).hasMessageStartingWith("line 1 is not");
        assertThatThrownBy(() -> AddressList.of(List.of(entry))).hasMessageContaining(entry);
    }

    @Test
    void twoAddressesOnALineNeedTheColumns() {
        byte[] table = "a,192.0.2.1,192.0.2.2\n".getBytes(StandardCharsets.UTF_8);
        assertThatThrownBy(() -> AddressList.read(table, Columns.ANY)).hasMessageContaining("columns 2 and 3");
        assertThat(AddressList.read(table, new Columns(3, 0)).prefixes()).isEqualTo(set("192.0.2.2"));
        assertThat(AddressList.read(table, new Columns(2, 3)).prefixes()).isEqualTo(set("192.0.2.1 192.0.2.2"));
        assertThat(AddressList.read("add  bad 192.0.2.1\n".getBytes(StandardCharsets.UTF_8), new Columns(3, 0))
            .prefixes()).isEqualTo(set("192.0.2.1"));
        assertThatThrownBy(() -> read("192.0.2.1 192.0.2.2\n")).hasMessageContaining("columns 1 and 2");
        assertThatThrownBy(() -> read("10.0.0.1\n192.0.2.1, 192.0.2.2\n")).hasMessageStartingWith("line 2 is not");
    }

    @Test
    void whatIsNoListIsRefusedByItsKind() throws IOException {
        assertThatThrownBy(() -> read("\n<!DOCTYPE html>\n192.0.2.1\n")).hasMessageContaining("HTML");
        assertThatThrownBy(() -> read("Slow down.\nYour address 192.0.2.1 is blocked\n"))
            .hasMessageStartingWith("line 2 is not an address");
        assertThatThrownBy(() -> read("evil.example\nworse.example\n")).hasMessageContaining("no address");
        assertThatThrownBy(() -> read("{\"error\":\"key\"}")).hasMessageContaining("JSON");
        assertThatThrownBy(() -> read("PK\3\4")).hasMessageContaining("zip");
        assertThatThrownBy(() -> read("1\0.\0")).hasMessageContaining("not text");
        assertThatThrownBy(() -> read("1".repeat(70_000))).hasMessageContaining("longer than");
        byte[] packed = gzip("192.0.2.1\n".repeat(200_000).getBytes(StandardCharsets.UTF_8));
        assertThatThrownBy(() -> AddressList.read(Arrays.copyOf(packed, packed.length - 4), Columns.ANY))
            .hasMessageContaining("cut short");
        assertThatThrownBy(() -> AddressList.readLeniently(new ByteArrayInputStream(packed), Columns.ANY, 1 << 20))
            .hasMessage("the list is larger than 1 MiB unpacked");
    }

    @Test
    void hostBitsAndLinesThatWereLeftOutAreWarnedOf() throws IOException {
        byte[] text = "192.0.2.7/24\nsecret\n198.51.100.1/24\n".getBytes(StandardCharsets.UTF_8);
        AddressList list = AddressList.readLeniently(new ByteArrayInputStream(text), Columns.ANY, 1000);
        assertThat(list.prefixes()).isEqualTo(set(TWO));
        assertThat(list.warnings()).containsExactly(
            "line 2 was left out: not an address, a prefix or a rising range",
            "line 1 and 1 more have host bits set, and are read as the whole network");
    }

    @Test
    void randomPrefixesReadAsTheJdkAndIpPrefixWriteThem() throws IOException {
        Random random = new Random(14);
        List<IpPrefix> all = new ArrayList<>();
        for (int count = 0; count < 3000; count++) {
            byte[] address = new byte[random.nextBoolean() ? 4 : 16];
            for (int at = 0; at < address.length; at += 2) {
                boolean zero = random.nextInt(3) == 0;
                address[at] = zero ? 0 : (byte) random.nextInt();
                address[at + 1] = zero ? 0 : (byte) random.nextInt();
            }
            IpPrefix prefix = new IpPrefix(IpAddress.of(address), random.nextInt(8 * address.length + 1));
            String jdk = InetAddress.getByAddress(address).getHostAddress() + "/" + prefix.length();
            assertThat(read(jdk).prefixes()).as(jdk).isEqualTo(PrefixSet.of(List.of(prefix)));
            all.add(IpPrefix.host(IpAddress.of(address)));
        }
        assertThat(AddressList.read(AddressList.text(PrefixSet.of(all)), Columns.ANY).prefixes())
            .isEqualTo(PrefixSet.of(all));
    }

    @Test
    void damagedListsAreReadOrRefusedAndNothingElse() {
        Random random = new Random(14);
        List<String> samples = published().map(sample -> (String) sample.get()[2]).toList();
        String noise = "0129af.:/-,;|#\"\t \n[]{<";
        int refused = 0;
        for (int round = 0; round < 5000; round++) {
            StringBuilder text = new StringBuilder(samples.get(round % samples.size()));
            for (int edit = random.nextInt(4); edit >= 0; edit--) {
                int at = random.nextInt(text.length());
                text.replace(at, at + random.nextInt(3), String.valueOf(noise.charAt(random.nextInt(noise.length()))));
            }
            try {
                assertThat(read(text.toString()).unreadable().count()).isZero();
            } catch (IllegalArgumentException e) {
                assertThat(e.getMessage()).as(text.toString()).matches("(line \\d+|the list) [^.]*");
                refused++;
            }
        }
        assertThat(refused).isBetween(500, 4500);
    }
}
