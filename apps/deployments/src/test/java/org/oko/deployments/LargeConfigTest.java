package org.oko.deployments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oko.plugin.api.BulkStore;
import org.oko.plugin.host.WholeConfig;

/** The testkit refuses each commit that is too large for the journal, so what passes here has gone around it. */
class LargeConfigTest extends DeploymentsTestBase {
    private static final String CONFIG = "oko:config";
    private static final int ROUNDS = Boolean.getBoolean("oko.long") ? 300 : 12;

    private final Random random = new Random(14);
    private final WholeConfig whole = node.node.host.wholeConfig();

    private String noise(int length) {
        byte[] bytes = new byte[length * 3 / 4];
        random.nextBytes(bytes);
        return Base64.getEncoder().encodeToString(bytes);
    }

    private static Map<Integer, JsonNode> byVersion(JsonNode config) {
        Map<Integer, JsonNode> programs = new TreeMap<>();
        config.path(CONFIG).path("program").forEach(program -> programs.put(program.get("version").asInt(), program));
        return programs;
    }

    @Test
    void largeProgramsAreLoadedAgainAndAgainAndOnlyTheirSourceLeavesThePlainConfig() {
        for (long version = 1; version <= 2; version++) {
            String source = "// " + noise(300_000) + "\n" + MATCH_ALL;
            assertThat(node.load("p", source).version()).isEqualTo(version);
            assertThat(node.app.config().newest("p").orElseThrow().source()).isEqualTo(source);
        }
        assertThat(node.cluster.config(CONFIG).findValuesAsText("node")).containsExactly("source", "source");
        node.app.library().remove("p", 1);
        assertThat(node.app.library().list()).hasSize(1);
    }

    @Test
    void theModelHoldsAlsoForWhatTheDatastoreNeverSeesPlainly() {
        ObjectNode config = Fixture.json("{}", ObjectNode.class);
        ArrayNode exemptions = config.putObject(CONFIG).putArray("exemption");
        IntStream.range(0, 400).forEach(number -> exemptions.addObject()
            .put("prefix", "10.0." + number / 200 + "." + number % 200 + "/32").put("reason", noise(1000)));
        exemptions.addObject().put("prefix", "10.9.9.9/32");
        assertThatIllegalArgumentException().isThrownBy(() -> whole.replace(before -> config))
            .withMessageStartingWith(CONFIG).withMessageContaining("reason");
        assertThat(whole.read()).isEmpty();
    }

    @Test
    void anySeriesOfLibrariesReadsBackAsItWasWritten() {
        node.load("p", MATCH_ALL);
        ObjectNode sample = (ObjectNode) byVersion(whole.read()).get(1);
        Map<Integer, JsonNode> wanted = new TreeMap<>();
        for (int round = 0; round < ROUNDS; round++) {
            int changes = List.of(1, 3, 30).get(round % 3);
            for (int change = 0; change < changes; change++) {
                wanted.compute(1 + random.nextInt(30), (version, old) -> changed(sample, version, old));
            }
            whole.replace(config -> {
                config.putObject(CONFIG).putArray("program").addAll(wanted.values());
                return config;
            });
            node.cluster.skip(BulkStore.GRACE);
            node.node.host.tidyBulk();

            assertThat(byVersion(whole.read()).equals(wanted)).as("round %d reads back", round).isTrue();
            JsonNode stored = node.cluster.config(CONFIG);
            assertThat(stored.findValues("returning")).isEmpty();
            assertThat(stored.path("program").size()).isEqualTo(wanted.size());
        }
    }

    private JsonNode changed(ObjectNode sample, int version, JsonNode old) {
        if (old != null && random.nextInt(5) == 0) {
            return null;
        }
        ObjectNode program = (old == null ? sample : (ObjectNode) old).deepCopy().put("version", version);
        if (random.nextBoolean()) {
            program.put("source", noise(List.of(100, 20_000, 150_000, 235_000, 300_000).get(random.nextInt(5))));
        }
        // Their order counts, and is all that a change may differ by.
        List<String> signatures = new ArrayList<>(List.of("a", "b", "c"));
        Collections.shuffle(signatures, random);
        signatures.forEach(program.putArray("signature")::add);
        return program;
    }
}
