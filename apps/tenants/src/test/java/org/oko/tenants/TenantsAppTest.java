package org.oko.tenants;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.app.Json;
import org.oko.bpf.Target;
import org.oko.compiler.core.CSource;
import org.oko.compiler.core.CompileException;
import org.oko.compiler.core.Compiler;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.StageDefinition;
import org.oko.plugin.admin.Administration;
import org.oko.plugin.api.AccessControlState;
import org.oko.plugin.api.SwitchPort;
import org.oko.plugin.host.Edit;
import org.oko.plugin.testkit.OfflineSwitch;
import org.oko.plugin.testkit.TestCluster;
import org.oko.plugin.testkit.TestNode;
import org.oko.tenants.api.Holdings;
import org.oko.tenants.model.Holding;
import org.oko.tenants.model.Quota;
import org.oko.tenants.model.Tenants;

class TenantsAppTest {
    private static final String CONFIG = "oko-tenants:tenants";
    private static final String ACME = "{'name':'acme','prefix':['10.0.1.0/24']%s}";
    private static final String DROP = "return OKO_MATCH;";

    private final TestCluster cluster = new TestCluster();
    private TestNode node;
    private OfflineSwitch device;

    @BeforeEach
    void start(@TempDir Path folder) {
        node = cluster.node("a", folder);
        node.host.setAccessControl(new AccessControlState.Fixed(true, List.of()));
        node.run(new TenantsApp(node.host, node.run(new Administration(node.host)), null));
        node.switches.register(StageDefinition.of("tenant.acme", 1, "acme"));
        device = node.switches.attach(1);
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        {'name':'b','prefix':['10.0.0.0/16']}                       | 10.0.1.0/24 of tenant 'acme' overlaps 10.0.0.0/16
        {'name':'b','prefix':['10.0.1.0/25']}                       | overlaps
        {'name':'b','prefix':['10.0.1.0']}                          | overlaps
        {'name':'b'}                                                | owns no prefix, VLAN or port
        {'name':'b','vlan':[7]}                                     | 'uplink' must name
        {'name':'b','port':['openflow:2/tap0']}                     | port openflow:2/tap0 is given to both
        {'name':'b','port':['tap*']}                                | tap*
        {'name':'b','port':['2'],'quota':{'guaranteed-cpu':'90'}}   | adds up to 90.05%
        {'name':'b','port':['2'],'quota':{'greatest-cpu':'0.01'}}   | above its greatest-cpu
        """)
    void configInWhichTenantsClashIsRefused(String second, String cause) {
        assertThatThrownBy(() ->
            cluster.put(CONFIG, "{'tenant':[" + ACME.formatted(",'port':['tap0']") + "," + second + "]}"))
            .hasMessageContaining(cause);
    }

    @Test
    void withoutAccessControlThereAreNoTenants() {
        configure("");
        node.host.setAccessControl(AccessControlState.OFF);
        assertThatThrownBy(() -> configure("'programs':1")).hasMessageContaining("access control");
        assertThatThrownBy(() -> call("get-usage", "")).hasMessageContaining("access control");
    }

    @Test
    void theModelsDefaultsAreThoseThatSwitchesGetWithoutTheApp() {
        configure("");
        assertThat(call("get-usage", "").path("quota")).map(line -> line.path("limit").asDouble()).isEqualTo(
            Quota.DEFAULT.lines(Holding.empty("acme")).stream().map(line -> line.limit().doubleValue()).toList());
    }

    @Test
    void aRefusalNamesTheQuotaAndItsUseAndChangesNothing() throws Exception {
        configure("'programs':1,'instructions':500,'map-bytes':1000,'rules':3");
        assertThatThrownBy(() -> load("big", "OKO_HASH(m, u64, u64, 100);", "u64 k = 0; return !oko_lookup(m, &k);"))
            .hasMessageContaining("the quota 'map-bytes' is 1000; 0 are in use, and this change needs 8000");
        assertThatThrownBy(() -> load("loop", "",
            "u64 sum = length; OKO_LOOP for (int i = 0; i < 300; i++) sum = oko_opaque(sum * 3); return sum == 1;"))
            .hasMessageContaining("the quota 'instructions' is 500; 0 are in use");
        assertThatThrownBy(() -> load("sums", "", "return oko_sum(oko_scratch(1024), 1024, 0) == 1;"))
            .hasMessageContaining("the quota 'instructions' is 500");
        load("one", "", DROP);
        assertThatThrownBy(() -> load("two", "", DROP))
            .hasMessageContaining("the quota 'programs' is 1; 1 are in use, and this change needs 2");
        assertThatThrownBy(() ->
            call("set-rules", "'rule':[{'name':'r','action':'deny','protocol':'tcp','destination-port':'1-3'}]"))
            .hasMessageContaining("the quota 'rules' is 3; 0 are in use, and this change needs 4");
        assertThat(call("list-programs", "").path("program")).map(one -> one.path("name").asText())
            .containsExactly("one");
    }

    @Test
    void aProgramThatWritesToTheOperatorsLogIsRefused() {
        configure("");
        assertThatThrownBy(() -> load("loud", "", "oko_printf(\"hello\"); return 0;"))
            .hasMessageContaining("oko_printf");
    }

    @Test
    void aProgramThatTheSwitchRefusesHoldsUpNoRuleAndTellsTheTenantNothingOfTheSwitch() throws Exception {
        configure("");
        device.refuse(spec -> !spec.instances().isEmpty());
        JsonNode standing = load("one", "", DROP).at("/switch/0");
        assertThat(standing.path("status").asText()).isEqualTo("failed");
        assertThat(standing.toString()).doesNotContain("out of memory");
        call("set-rules", "'rule':[{'name':'dns','action':'deny','protocol':'udp','destination-port':'53'}]");
        assertThat(List.of(passes(53), passes(54))).containsExactly(false, true);
        assertThat(node.console("tenants:usage")).contains("acme on openflow:1: out of memory");
        await().untilAsserted(() ->
            assertThat(node.metrics()).containsEntry("oko_tenant_switches_failed{tenant=acme}", 1.0));
        await().until(() -> node.events.raised().toString().contains("tenant-failed"));
    }

    @Test
    void aTenantKeepsItsMapsAndGetsItsEventsUpToTheQuota() throws Exception {
        configure("'events-per-second':1");
        load("list", "OKO_HASH(blocked, u32, u32, 8); OKO_QUEUE(log, u64, 64);",
            "u32 k = 1; oko_add(log, &length); return oko_lookup(blocked, &k) != 0;");
        String map = "'program':'list','map':'blocked'";
        call("update-map-entries", map + ",'entry':[{'key':'1','value':'7'}]");
        assertThat(IntStream.range(0, 30).filter(count -> passes(53))).isEmpty();
        assertThat(call("get-map-entries", map + ",'key':['1','2']").toString()).contains("\"7\"", "missing");
        call("delete-map-entries", map + ",'key':['1']");
        JsonNode taken = call("take-events", "'program':'list','map':'log'");
        assertThat(List.of(taken.path("entry").size(), taken.path("discarded").asInt())).containsExactly(10, 20);
        assertThat(passes(53)).isTrue();
        assertThatThrownBy(() -> call("list-map-entries", map + ",'switch':'openflow:2'"))
            .hasMessageContaining("are [openflow:1]");
    }

    @Test
    void aKeptEntryReachesLaterSwitchesAndProgramsUntilItIsDeleted() throws Exception {
        configure("");
        String body = "u32 k = 1; u32 *v = oko_lookup(blocked, &k); return v && *v == 7;";
        load("list", "OKO_HASH(blocked, u32, u32, 8);", body);
        String map = "'program':'list','map':'blocked'";
        assertThat(call("update-map-entries", map + ",'keep':true,'entry':[{'key':'1','value':'6'}]").toString())
            .contains("kept", "active");
        call("update-map-entries", map + ",'entry':[{'key':'1','value':'7'},{'key':'2','value':'9'}]");
        load("list", "OKO_HASH(blocked, u32, u32, 16);", body);
        device = node.switches.attach(2);
        await().until(() -> !passes(53));
        assertThat(call("list-map-entries", map + ",'switch':'openflow:2'").path("entry")).hasSize(1);
        assertThat(call("list-programs", "").at("/program/0/kept-entries").asInt()).isOne();

        call("delete-map-entries", map + ",'key':['1']");
        assertThat(passes(53)).isTrue();
        assertThat(call("list-programs", "").at("/program/0/kept-entries").asInt()).isZero();
    }

    @Test
    void keptEntriesMustFitTheirMapAndGoWithItsShape() throws Exception {
        configure("");
        String body = "u64 k = 0; return oko_lookup(table, &k) != 0;";
        load("list", "OKO_ARRAY(table, u32, 4);", body);
        String keep = "'program':'list','map':'table','keep':true,'entry':[{'key':'%d','value':'1'}]";
        assertThatThrownBy(() -> call("update-map-entries", keep.formatted(4)))
            .hasMessageContaining("map 'table': has the keys 0 to 3, not 4");
        assertThatThrownBy(() -> call("update-map-entries", keep.formatted(3) + ",'switch':'openflow:1'"))
            .hasMessageContaining("the same on all switches");
        call("update-map-entries", keep.formatted(3));
        assertThatThrownBy(() -> load("list", "OKO_ARRAY(table, u32, 2);", body))
            .hasMessageContaining("the kept entries of map 'table'");
        assertThatThrownBy(() -> load("list", "OKO_ARRAY(table, u64, 2);", body)).hasMessageContaining("'drop-kept'");
        call("load-program", program("list", "OKO_ARRAY(table, u64, 2);", body) + ",'drop-kept':true");
        assertThat(call("list-programs", "").at("/program/0/kept-entries").asInt()).isZero();
    }

    @Test
    void aChangeOfAMapGoesToTheSwitchesThatRunItsProgram() throws Exception {
        configure("");
        node.switches.attach(new OfflineSwitch(2, Capabilities.UPSTREAM));
        await().until(() -> call("get-usage", "").path("switch").size() == 2);
        load("list", "OKO_HASH(blocked, u32, u32, 8); OKO_QUEUE(log, u64, 64);",
            "u32 k = 1; oko_add(log, &length); return oko_lookup(blocked, &k) != 0;");
        call("update-map-entries", "'program':'list','map':'blocked','entry':[{'key':'1','value':'7'}]");
        assertThat(passes(53)).isFalse();
        assertThat(call("list-map-entries", "'program':'list','map':'blocked'").path("entry")).hasSize(1);
    }

    @Test
    void aPortThatNoSwitchHasIsNamed() {
        device.ports.addAll(List.of(new SwitchPort(1, "tap0", true), new SwitchPort(2, "tap1", false)));
        node.switches.attach(2).ports.add(new SwitchPort(9, "tap9", true));
        cluster.put(CONFIG,
            "{'tenant':[" + ACME.formatted(",'port':['tap0','2','tap9','tpa3','openflow:2/tap1']") + "]}");
        await().untilAsserted(() -> assertThat(call("get-usage", "").path("absent-port")).map(JsonNode::asText)
            .containsExactly("openflow:2/tap1", "tpa3"));
        assertThat(node.console("tenants:usage")).contains("acme: no connected switch has the port tpa3");
    }

    @Test
    void aDetachedProgramMeetsNoPacketAndADeletedTenantCanComeBackForADay() throws Exception {
        configure("");
        load("one", "", DROP);
        call("attach-program", "'name':'one','direction':'none'");
        assertThat(passes(53)).isTrue();
        call("attach-program", "'name':'one','direction':'both'");
        assertThat(passes(53)).isFalse();
        String holdings = cluster.config(CONFIG).path("holding").toString();
        cluster.put(CONFIG, "{'holding':" + holdings + "}");
        await().until(() -> passes(53) && cluster.config(CONFIG).toString().contains("orphaned"));
        Tenants deleted = Json.YANG.read(cluster.config(CONFIG), Tenants.class);
        assertThat(Holdings.repairs(deleted, Instant.now().plus(Duration.ofHours(23)))).isEmpty();
        assertThat(Holdings.repairs(deleted, Instant.now().plus(Duration.ofHours(25))))
            .containsExactly(Edit.delete("holding", "acme"));
        cluster.patch(CONFIG, "{'tenant':[" + ACME.formatted("") + "]}");
        await().until(() -> !passes(53) && !cluster.config(CONFIG).toString().contains("orphaned"));
    }

    @Test
    void rulesGiveTheVerdictOfTheFirstThatMatches() {
        configure("");
        Random random = new Random(1);
        for (int round = 0; round < 20; round++) {
            List<int[]> ranges = Stream.generate(() -> random.ints(2, 1, 300).sorted().toArray()).limit(4).toList();
            call("set-rules", IntStream.range(0, 4).mapToObj(index ->
                "{'name':'r%d','action':'%s','protocol':'udp','destination-port':'%d - %d'}".formatted(9 - index,
                    index % 2 == 0 ? "deny" : "allow", ranges.get(index)[0], ranges.get(index)[1]))
                .collect(Collectors.joining(",", "'rule':[", "]")));
            for (int port : IntStream.range(1, 300).toArray()) {
                assertThat(passes(port)).isEqualTo(IntStream.range(0, 4)
                    .filter(index -> ranges.get(index)[0] <= port && port <= ranges.get(index)[1])
                    .findFirst().orElse(1) % 2 == 1);
            }
        }
    }

    @Test
    void headersThatHideThePortsGetNoPacketPastARule() {
        configure("");
        call("set-rules", "'rule':[{'name':'dns','action':'deny','protocol':'udp','destination-port':'53'}]");
        String ethernet = "020000000001020000000002";
        String udp = "0fa0003500080000";
        String ipv4 = "0800" + "4500001c0000%s40110000c63364010a000105";
        assertThat(List.of(ethernet + "81000000".repeat(3) + ipv4.formatted("0000") + udp,
            ethernet + ipv4.formatted("2000").replace("001c", "0018") + udp,
            ethernet + "86dd6000000000403c40" + "20010db8".repeat(8) + "3c00010400000000".repeat(6)
                + "1100010400000000" + udp)).noneMatch(hex -> device.passes(HexFormat.of().parseHex(hex)));
        assertThat(device.passes(HexFormat.of().parseHex(ethernet + ipv4.formatted("0001") + udp))).isTrue();
    }

    private void configure(String quota) {
        cluster.put(CONFIG, "{'tenant':[" + ACME.formatted(quota.isEmpty() ? "" : ",'quota':{" + quota + "}") + "]}");
        await().until(() -> cluster.config(CONFIG).has("holding") && !device.accepted.isEmpty());
    }

    private JsonNode call(String rpc, String members) {
        return node.rpc("oko-tenant:" + rpc, "{'tenant':'acme'" + (members.isEmpty() ? "" : "," + members) + "}");
    }

    private JsonNode load(String name, String maps, String body) throws CompileException {
        return call("load-program", program(name, maps, body));
    }

    private static String program(String name, String maps, String body) throws CompileException {
        String source = "#include \"oko.h\"\n" + maps + "\nu64 entry(void *frame, u64 length) {" + body + "}\n";
        byte[] elf = new Compiler().compile(new CSource(name + ".c", source, Map.of(), Map.of()), Map.of(),
            Target.EXTENDED).object().elf();
        return "'name':'" + name + "','elf':'" + Base64.getEncoder().encodeToString(elf) + "'";
    }

    private boolean passes(int port) {
        return device.passes(PacketBuilder.udp("198.51.100.1", 4000, "10.0.1.5", port));
    }
}
