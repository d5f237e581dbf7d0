package org.oko.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.vswitch.client.RuleRequest.rule;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PrefixSet;
import org.oko.packet.PrefixTable;
import org.oko.pipeline.Match;
import org.oko.vswitch.client.Requests;
import org.oko.vswitch.client.SamplePrograms;

class SavedPrefixesTest {
    private static final int FIRST_HOST = 0x0a000000;
    private static final int HOSTS = 20_000;

    @TempDir
    private Path folder;

    @Test
    void eachConfirmedChangeIsEnforcedAfterACrashAndASmallOneWritesLittle() throws IOException {
        Path live = folder.resolve("live");
        try (Wired wired = Wired.start(EmbeddedSwitch.builder(1).state(live))) {
            wired.controller().require(Requests.capabilities(),
                Requests.load(7, "", Map.of(0, "set"), SamplePrograms.matchesPrefixes(1, HOSTS)),
                Requests.load(8, "", Map.of(0, "set"), SamplePrograms.matchesPrefixes(2, HOSTS)),
                Requests.setPrefixes(Requests.prefixes(7, 0, PrefixTable.EMPTY, hostsFrom(0))),
                rule(0, 2, Wired.UDP).program(8).add(), rule(0, 1, Match.ANY).output(2).add());
            List<Path> whole = pieces(live);
            for (int first = 1; first <= 35; first++) {
                wired.controller()
                    .require(Requests.setPrefixes(Requests.prefixes(7, 0, hostsFrom(first - 1), hostsFrom(first))));
                assertThat(pieces(live).equals(whole)).as("the first file is kept at change %d", first)
                    .isEqualTo(first < 32);
                if (first % 17 == 1) {
                    restartFromACopy(live, first, wired.controller().ask(Requests.listPrefixes()).bytes());
                }
            }
            wired.controller().require(Requests.unload(7), rule(0, 2, Wired.UDP).add(), Requests.unload(8));
            assertThat(pieces(live)).isEmpty();
        }
    }

    /** A copy taken while the switch runs is what a crash would leave. */
    private void restartFromACopy(Path live, int first, byte[] digests) throws IOException {
        Path crashed = Files.createDirectory(folder.resolve("crashed-" + first));
        for (String file : List.of("rules", "entries", pieces(live).getFirst().getFileName().toString())) {
            Files.copy(live.resolve(file), crashed.resolve(file));
        }
        for (int start = 0; start < 2; start++) {
            try (Wired wired = Wired.start(EmbeddedSwitch.builder(1).state(crashed))) {
                assertThat(IntStream.of(first - 1, first, first + HOSTS - 1, first + HOSTS).mapToObj(host ->
                    wired.device().forwards(1, PacketBuilder.udp(IpAddress.v4(FIRST_HOST + 2 * host).toString(), 1,
                        "192.0.2.1", 2).build()))).containsExactly(true, false, false, true);
                wired.controller().require(Requests.capabilities());
                assertThat(wired.controller().ask(Requests.listPrefixes()).bytes()).isEqualTo(digests);
            }
        }
    }

    private static PrefixTable hostsFrom(int first) {
        PrefixSet.Builder builder = PrefixSet.builder();
        IntStream.range(first, first + HOSTS).map(host -> FIRST_HOST + 2 * host)
            .forEach(address -> builder.addV4(address, address));
        return builder.build().table(1);
    }

    private static List<Path> pieces(Path state) throws IOException {
        try (Stream<Path> files = Files.list(state)) {
            return files.filter(file -> file.getFileName().toString().startsWith("piece-")).toList();
        }
    }
}
