package org.oko.packet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.oko.packet.PrefixTable.Entry;

class PrefixTableTest {
    private final Random random = new Random(14);

    @Test
    void anAddressGetsTheValueOfItsLongestPrefix() {
        for (int round = 0; round < 200; round++) {
            // Some rounds are long enough for the radix sort.
            List<Entry> entries = entries(round % 100 == 0 ? 6000 : random.nextInt(40));
            PrefixTable table = table(entries);
            for (IpAddress address : probes(entries)) {
                assertThat(table.valueOf(address)).as("%s in round %d", address, round)
                    .isEqualTo(longestMatch(entries, address));
            }
        }
    }

    @Test
    void theListedPrefixesAreDisjointAndAsFewAsCanBeAndMakeTheSameTable() {
        for (int round = 0; round < 200; round++) {
            List<Entry> entries = entries(random.nextInt(30));
            PrefixTable table = table(entries);
            List<Entry> listed = table.stream().toList();
            assertThat(listed).hasSize(table.size());
            for (int index = 1; index < listed.size(); index++) {
                Entry before = listed.get(index - 1);
                IpPrefix prefix = listed.get(index).prefix();
                assertThat(before.prefix().overlaps(prefix)).isFalse();
                assertThat(before.value() == listed.get(index).value() && before.prefix().length() == prefix.length()
                    && prefix.length() > 0
                    && new IpPrefix(prefix.address(), prefix.length() - 1).contains(before.prefix())).isFalse();
            }
            for (IpAddress address : probes(entries)) {
                int value = longestMatch(entries, address);
                assertThat(longestMatch(listed, address)).isEqualTo(value);
                assertThat(table.entryOf(address).map(Entry::value).orElse(0)).isEqualTo(value);
            }
        }
    }

    @Test
    void setOperationsAgreeWithTheirMembers() {
        for (int round = 0; round < 200; round++) {
            List<Entry> left = entries(random.nextInt(12));
            List<Entry> right = entries(random.nextInt(12));
            PrefixSet one = PrefixSet.of(left.stream().map(Entry::prefix).toList());
            PrefixSet other = PrefixSet.of(right.stream().map(Entry::prefix).toList());
            List<PrefixSet> results = List.of(one.union(other), one.intersection(other), one.without(other));
            for (IpAddress address : probes(Stream.concat(left.stream(), right.stream()).toList())) {
                boolean inOne = left.stream().anyMatch(entry -> entry.prefix().contains(address));
                boolean inOther = right.stream().anyMatch(entry -> entry.prefix().contains(address));
                assertThat(results.stream().map(set -> set.contains(address)))
                    .containsExactly(inOne || inOther, inOne && inOther, inOne && !inOther);
            }
            for (Entry entry : right) {
                assertThat(one.overlaps(entry.prefix()))
                    .isEqualTo(left.stream().anyMatch(own -> own.prefix().overlaps(entry.prefix())));
                assertThat(one.contains(entry.prefix()))
                    .isEqualTo(PrefixSet.of(List.of(entry.prefix())).without(one).isEmpty());
            }
            assertThat(one.ipv4().stream()).containsExactlyElementsOf(one.stream().filter(IpPrefix::isV4).toList());
            assertThat(one.ipv6()).isEqualTo(one.without(one.ipv4()));
            assertThat(other.union(one)).isEqualTo(results.getFirst()).hasSameHashCodeAs(results.getFirst());
        }
    }

    @Test
    void rangesThatOverlapOrTouchAreMerged() {
        PrefixSet set = PrefixSet.builder().addRange(IpAddress.parse("10.0.0.200"), IpAddress.parse("10.0.1.9"))
            .addV4(0x0a000001, 0x0a0000d0).add(IpPrefix.parse("10.0.1.10/31")).add(IpPrefix.parse("10.0.0.0"))
            .addRange(IpAddress.parse("2001:db8::ffff:ffff:ffff:ffff"), IpAddress.parse("2001:db8:0:1::1")).build();
        assertThat(set.stream().map(IpPrefix::toString)).containsExactly("10.0.0.0/24", "10.0.1.0/29", "10.0.1.8/30",
            "2001:db8::ffff:ffff:ffff:ffff/128", "2001:db8:0:1::/127");
        assertThatIllegalArgumentException().isThrownBy(() -> PrefixSet.builder().addV4(-1, 1))
            .withMessage("The range from 255.255.255.255 to 0.0.0.1 ends before it starts");
        assertThatIllegalArgumentException()
            .isThrownBy(() -> PrefixSet.builder().addRange(IpAddress.parse("::1"), IpAddress.v4(1)))
            .withMessageContaining("mixes IPv4 and IPv6");
    }

    @Test
    void allOfIpv6HoldsNoIpv4Address() {
        PrefixSet set = PrefixSet.of(List.of(IpPrefix.ANY_V6))
            .without(PrefixSet.of(List.of(IpPrefix.parse("::fffe:0:0/96"))));
        assertThat(set.hasV4()).isFalse();
        assertThat(set.contains(IpAddress.v4(1))).isFalse();
        assertThat(set.stream()).hasSize(95).noneMatch(IpPrefix::isV4);
    }

    @Test
    void aDifferenceSurvivesItsBytesAndTurnsOneTableIntoTheOther() {
        for (int round = 0; round < 200; round++) {
            List<Entry> entries = entries(1 + random.nextInt(40));
            PrefixTable before = table(entries.subList(1, entries.size()));
            PrefixTable after = table(entries);
            PrefixTable patched = before.xor(PrefixTable.fromBytes(before.xor(after).toBytes()));
            assertThat(patched).isEqualTo(after);
            assertThat(patched.digest()).isEqualTo(after.digest());
            assertThat(before.digest() == after.digest()).isEqualTo(before.equals(after));
        }
    }

    /** The digest is what {@code sha256sum} gives for the words that docs/protocol.md names. */
    @Test
    void storedBytesAndDigestsStayTheSame() {
        PrefixSet set = PrefixSet.of(List.of(IpPrefix.parse("192.0.2.0/24"), IpPrefix.parse("2001:db8::/32")));
        assertThat(HexFormat.of().formatHex(set.toBytes()))
            .isEqualTo("01" + "00000002" + "00000002" + "02c0000201" + "200300" + "0320010db801" + "30b900");
        assertThat(PrefixSet.fromBytes(set.toBytes())).isEqualTo(set);
        assertThat(set.digest()).isEqualTo(0xea275b99e5f9d3f8L);
    }

    @Test
    void damagedBytesAreRefusedOrAreAnotherSoundTable() {
        int refused = 0;
        for (int round = 0; round < 2000; round++) {
            byte[] bytes = table(entries(6)).toBytes();
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            try {
                PrefixTable table = PrefixTable.fromBytes(Arrays.copyOf(bytes, bytes.length - random.nextInt(8) / 7));
                assertThat(table.combine(PrefixTable.EMPTY, (value, none) -> value)).isEqualTo(table);
            } catch (IllegalArgumentException e) {
                assertThat(e).hasMessageStartingWith("The bytes are no table of prefixes: ");
                refused++;
            }
        }
        assertThat(refused).isBetween(500, 1900);
        assertThatIllegalArgumentException()
            .isThrownBy(() -> PrefixSet.fromBytes(PrefixTable.builder().put(IpPrefix.ANY_V4, 2).build().toBytes()));
    }

    private static PrefixTable table(List<Entry> entries) {
        PrefixTable.Builder builder = PrefixTable.builder();
        entries.forEach(entry -> builder.put(entry.prefix(), entry.value()));
        return builder.build();
    }

    private static int longestMatch(List<Entry> entries, IpAddress address) {
        return entries.stream().filter(entry -> entry.prefix().contains(address))
            .reduce((best, next) -> next.prefix().length() >= best.prefix().length() ? next : best)
            .map(Entry::value).orElse(0);
    }

    /** Bytes come from a few extremes, so that prefixes often nest, touch and reach the ends of their family. */
    private List<Entry> entries(int count) {
        List<Entry> entries = new ArrayList<>();
        while (entries.size() < count) {
            byte[] bytes = new byte[random.nextBoolean() ? 4 : 16];
            int common = random.nextInt(bytes.length + 1);
            Arrays.fill(bytes, (byte) -random.nextInt(2));
            for (int index = common; index < bytes.length; index++) {
                bytes[index] = (byte) new int[] {0, 1, 127, 128, 255, random.nextInt()}[random.nextInt(6)];
            }
            IpAddress address = IpAddress.of(bytes);
            int length = Math.max(random.nextInt(address.bits() + 1), random.nextInt(address.bits() + 1));
            int value = random.nextInt(5) == 0 ? random.nextInt() : random.nextInt(3);
            entries.add(new Entry(new IpPrefix(address, length), value));
        }
        return entries;
    }

    private static List<IpAddress> probes(List<Entry> entries) {
        return entries.stream().limit(60).map(Entry::prefix).flatMap(prefix ->
            Stream.of(prefix.address().plus(-1), prefix.address(), prefix.last(), prefix.last().plus(1))).toList();
    }
}
