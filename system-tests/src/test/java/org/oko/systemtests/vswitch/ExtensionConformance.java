package org.oko.systemtests.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.vswitch.client.RuleRequest.rule;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Target;
import org.oko.packet.IpPrefix;
import org.oko.packet.PrefixTable;
import org.oko.pipeline.MapEntry;
import org.oko.vswitch.client.Reply;
import org.oko.vswitch.client.Requests;
import org.oko.vswitch.client.SamplePrograms;
import org.oko.vswitch.flow.FlowMod.Command;
import org.oko.vswitch.wire.OpenFlow;

/** The extensions of our switch, on top of everything that upstream does. */
abstract class ExtensionConformance extends DialectConformance {
    @Override
    Target target() {
        return Target.EXTENDED;
    }

    @Override
    String refusal(int extensionCode) {
        return "(oko," + extensionCode + ")";
    }

    @BeforeEach
    void exchangeCapabilities() {
        assertThat(controller.ask(Requests.capabilities()).u32(20)).isEqualTo(0x7ffff);
    }

    @Test
    void nothingIsExtendedBeforeTheCapabilitiesExchange() throws IOException {
        rig.reconnectOther();
        assertThat(rig.otherController().refused(Requests.listPrograms()).error()).isEqualTo("(1,4)");
        assertThat(rig.otherController().refused(rule(0, 1, UDP).sendMaps(1).add()).error()).isEqualTo("(2,3)");
        assertThat(rig.otherController().refused(Requests.dumpMap(60_000, 0)).error()).isEqualTo("(1,5)");
    }

    @Test
    void aRefusalCarriesTheVerifiersText() {
        assertThat(controller.refused(Requests.loadProgram(newProgramId(), SamplePrograms.unsafe())).reason())
            .containsIgnoringCase("instruction");
    }

    @Test
    void aLargeProgramIsListedWithItsHashAndRunsUntilItIsUnloaded() {
        byte[] elf = Arrays.copyOf(SamplePrograms.returnsTtl(target()), 200_000);
        int program = newProgramId();
        controller.require(Requests.load(program, "stage/big", Map.of(), elf),
            rule(0, 10, UDP).program(program).output(2).add());
        expect(udpFrom("10.4.0.1").ttl(1), 2);
        expect(udpFrom("10.4.0.1"));
        assertThat(controller.ask(Requests.listPrograms()).toString()).contains("%04x0000%08x%016x%s0009%s"
            .formatted(program, 1, 2, BpfObject.hash(elf), HexFormat.of().formatHex("stage/big".getBytes())));
        assertThat(error(Requests.loadProgram(program, SamplePrograms.returnsTtl(target())))).isEqualTo(refusal(4));
        assertThat(error(Requests.unload(program))).isEqualTo(refusal(5));
        controller.require(rule(0, 10, UDP).as(Command.DELETE_STRICT), Requests.unload(program));
        assertThat(controller.ask(Requests.listPrograms()).toString()).doesNotContain(BpfObject.hash(elf));
    }

    @Test
    void aPrefixMapTakesWholeContentsOrADifferenceAndListsWhatItHolds() {
        int program = load(SamplePrograms.matchesPrefixes(1, 4));
        PrefixTable first = PrefixTable.builder().put(IpPrefix.parse("10.4.0.0/15"), 9)
            .put(IpPrefix.parse("10.5.0.0/16"), 0).build();
        PrefixTable second = PrefixTable.builder().put(IpPrefix.parse("10.5.0.0/24"), 3).build();
        controller.require(Requests.setPrefixes(Requests.prefixes(program, 0, PrefixTable.EMPTY, first)),
            rule(0, 10, UDP).program(program).output(2).add());
        expect(udpFrom("10.4.255.255"), 2);
        expect(udpFrom("10.5.0.0"));
        controller.require(Requests.setPrefixes(Requests.prefixes(program, 0, first, second)));
        expect(udpFrom("10.4.255.255"));
        expect(udpFrom("10.5.0.0"), 2);

        String mapped = "00000000000000000000ffff";
        assertThat(controller.ask(Requests.listPrefixes()).toString())
            .contains("%04x0000%016x".formatted(program, second.digest()));
        assertThat(controller.ask(Requests.mapDump(program, 0, false)).toString())
            .endsWith("00000010" + "00000008" + "00000001" + mapped + "0a050000" + "03000000" + "18000000");
        assertThat(controller.ask(Requests.mapLookup(program, 0, HexFormat.of().parseHex(mapped + "0a050100"),
            HexFormat.of().parseHex(mapped + "0a050007"))).toString())
            .endsWith("00000001" + mapped + "0a050007" + "03000000" + "18000000");
    }

    @Test
    void aRefusedChangeOfPrefixesLeavesEveryMapOfItAsItWas() {
        int program = load(SamplePrograms.matchesPrefixes(1, 1));
        int other = load(SamplePrograms.matchesPrefixes(2, 1));
        int hash = load(SamplePrograms.countsListedSources(target(), 4));
        PrefixTable none = PrefixTable.EMPTY;
        PrefixTable one = PrefixTable.builder().put(IpPrefix.parse("10.4.0.0/16"), 1).build();
        PrefixTable two = one.xor(PrefixTable.builder().put(IpPrefix.parse("2001:db8::/32"), 1).build());
        byte[] sound = Requests.prefixes(program, 0, none, one);
        byte[] damaged = Requests.prefixes(other, 0, none, one);
        damaged[20] = 2;
        controller.require(rule(0, 10, UDP).program(program).output(2).add());
        assertThat(Stream.of(Requests.prefixes(other, 0, none, two), Requests.prefixes(other, 0, two, one),
            Requests.prefixes(hash, 0, none, one), Requests.prefixes(other, 1, none, one), sound, damaged)
            .map(change -> error(Requests.setPrefixes(sound, change))))
            .containsExactly(refusal(8), refusal(13), refusal(9), refusal(6), refusal(1), refusal(1));
        assertThat(Stream.of(Requests.updateMap(program, 0, List.of(new MapEntry(new byte[16], new byte[8]))),
            Requests.mapDelete(program, 0, new byte[16]), Requests.mapDump(program, 0, true)).map(this::error))
            .containsOnly(refusal(9));
        expect(udpFrom("10.4.0.1"));
    }

    @Test
    void entriesAreLookedUpAndDeleted() {
        int program = load(SamplePrograms.countsListedSources(target(), 4));
        MapEntry one = entry("10.5.0.1", 1);
        MapEntry two = entry("10.5.0.2", 2);
        controller.require(Requests.updateMap(program, 0, List.of(one, two)));
        assertThat(read(Requests.mapLookup(program, 0, two.key(), new byte[4], one.key()))).containsExactly(two, one);
        controller.require(Requests.mapDelete(program, 0, one.key(), new byte[4]));
        assertThat(read(Requests.mapDump(program, 0, false))).containsExactly(two);
    }

    @Test
    void aLargeMapIsDumpedInPartsAndCleared() {
        int program = load(SamplePrograms.countsListedSources(target(), 20_000));
        List<MapEntry> all = IntStream.range(0, 20_000)
            .mapToObj(index -> entry("10.6." + index / 256 + "." + index % 256, index)).toList();
        for (int first = 0; first < all.size(); first += 5000) {
            controller.require(Requests.updateMap(program, 0, all.subList(first, first + 5000)));
        }
        assertThat(error(Requests.dumpMap(program, 0))).isEqualTo(refusal(10));
        assertThat(controller.require(Requests.mapDump(program, 0, false))).extracting(part -> part.u16(20))
            .containsExactly(1, 1, 1, 0);
        for (boolean clear : List.of(false, true)) {
            List<MapEntry> dumped = read(Requests.mapDump(program, 0, clear));
            assertThat(dumped.size() == all.size() && new HashSet<>(dumped).containsAll(all)).isTrue();
        }
        assertThat(read(Requests.mapDump(program, 0, false))).isEmpty();
    }

    @Test
    void aSharedMapOutlivesAnUpgradeButNotItsLastProgram() {
        byte[] elf = SamplePrograms.countsListedSources(target(), 4);
        int old = newProgramId();
        int next = newProgramId();
        Map<Integer, String> binding = Map.of(0, "customers");
        controller.require(Requests.load(old, "", binding, elf),
            Requests.updateMap(old, 0, List.of(entry("10.7.0.1", 5))),
            Requests.load(next, "", binding, elf), Requests.unload(old),
                rule(0, 10, UDP).program(next).output(2).add());
        expect(udpFrom("10.7.0.1"), 2);
        assertThat(dump(next)).containsExactly(entry("10.7.0.1", 6));
        assertThat(error(Requests.load(old, "", binding, SamplePrograms.countsListedSources(target(), 5))))
            .isEqualTo(refusal(7));
        controller.require(rule(0, 10, UDP).as(Command.DELETE), Requests.unload(next),
            Requests.load(old, "", binding, elf));
        assertThat(dump(old)).isEmpty();
    }

    @Test
    void anEntryPastItsDeadlineIsAbsent() {
        int program = load(SamplePrograms.matchesUntilDeadline());
        long now = System.currentTimeMillis() * 1_000_000;
        MapEntry live = entry("10.8.0.1", now + 3_600_000_000_000L);
        controller.require(Requests.updateMap(program, 0, List.of(live, entry("10.8.0.2", now - 1_000_000_000))),
            rule(0, 10, UDP).program(program).output(2).add());
        expect(udpFrom("10.8.0.1"), 2);
        expect(udpFrom("10.8.0.2"));
        assertThat(read(Requests.mapDump(program, 0, false))).containsExactly(live);
    }

    @Test
    void sendMapsPushesAHashAsItIs() {
        int program = load(SamplePrograms.countsListedSources(target(), 4));
        controller.require(Requests.updateMap(program, 0, List.of(entry("10.9.0.1", 0))),
            rule(0, 10, UDP).program(program).sendMaps(1).output(2).add());
        expect(udpFrom("10.9.0.1"), 2);
        Reply push = controller.awaitEvent(OpenFlow.EXPERIMENTER);
        assertThat(List.of(push.xid(), push.u16(16), push.u16(18))).containsExactly(0, program, 0);
        assertThat(push.entries()).containsExactly(entry("10.9.0.1", 1)).isEqualTo(dump(program));
        assertThat(error(rule(0, 11, UDP).program(program).sendMaps(2).add())).isEqualTo(refusal(6));
        assertThat(error(rule(0, 11, UDP).sendMaps(1).add())).isEqualTo("(2,5)");
    }

    @Test
    void sendMapsDeliversEachRecordOfAQueueOnceAndInOrder() {
        int program = load(SamplePrograms.queuesSources(256));
        controller.require(rule(0, 10, UDP).program(program).sendMaps(1).add());
        IntStream.range(0, 100).forEach(index -> expect(udpFrom("10.10.0." + index)));
        List<Integer> records = new ArrayList<>();
        while (records.size() < 100) {
            controller.awaitEvent(OpenFlow.EXPERIMENTER).entries().forEach(seen -> records.add((int) seen.value()[3]));
        }
        assertThat(records).isEqualTo(IntStream.range(0, 100).boxed().toList());
        assertThat(read(Requests.mapDump(program, 0, true))).isEmpty();
    }

    @Test
    void aRefusedBatchChangesNothing() {
        controller.require(rule(0, 10, UDP).output(2).add());
        Reply error = controller.refused(Requests.batch(rule(0, 10, UDP).as(Command.DELETE_STRICT),
            rule(0, 20, UDP).output(3).add(), rule(0, 30, UDP).program(60_000).add()));
        assertThat(error.error() + error.reason()).startsWith("(oko,11)Rule 2");
        assertThat(rules()).hasSize(1);
        expect(udpFrom("10.11.0.1"), 2);
    }

    @Test
    void packetsNeverSeeHalfABatch() {
        controller.require(Requests.batch(generation(0)));
        CompletableFuture<Void> changes = CompletableFuture.runAsync(
            () -> IntStream.range(1, 40).forEach(number -> controller.require(Requests.batch(generation(number)))));
        do {
            expect(udpFrom("10.12.0.1"), 2);
        } while (!changes.isDone());
        changes.join();
    }

    /** Two tables that forward only if a packet meets the same generation in both. */
    private static byte[][] generation(int number) {
        return new byte[][] {
            rule(0xff, 0, UDP).as(Command.DELETE),
            rule(0, 10, UDP).writeMetadata(number, 0xff).goTo(1).add(),
            rule(1, 10, UDP.metadata(number, 0xff)).output(2).add()};
    }

    @Test
    void anAddOverARuleSwapsItsProgramWithoutLimit() {
        int strict = load(SamplePrograms.returnsTtl(target()));
        int lax = load(SamplePrograms.queuesSources(1));
        controller.require(IntStream.rangeClosed(0, 600)
            .mapToObj(round -> rule(0, 10, UDP).program(round % 2 == 0 ? lax : strict).output(2).add())
            .toArray(byte[][]::new));
        expect(udpFrom("10.13.0.1"), 2);
        controller.require(rule(0, 10, UDP).program(strict).output(2).add());
        expect(udpFrom("10.13.0.1"));
    }

    private List<MapEntry> read(byte[] request) {
        return controller.require(request).stream().flatMap(part -> part.entries().stream()).toList();
    }
}
