package org.oko.systemtests.tenants;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;
import static org.oko.lab.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.oko.systemtests.dashboard.Browser;
import org.oko.systemtests.dashboard.Scene;
import org.oko.tools.backup.StoredConfig;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Restconf.Answer;
import org.oko.vswitch.EmbeddedSwitch;

/**
 * The tenant amber tries all that the controller offers, beside a neighbour and an operator whose names, addresses and
 * values are markers. Amber has the scene's server, and the neighbour the flooded address and the IPv6 download.
 */
class TenantWalkTest extends TenantTestBase {
    private static final String OWN = "amber";
    private static final String NEIGHBOUR = "secret-neighbour";
    private static final long OTHER_SWITCH = 630_100;
    private static final String VALUE = "7357007357";
    private static final List<String> MARKERS = List.of("secret", "10.77.0.64", "10.77.0.80", "2001:db8:77",
        "198.51.100.7", Long.toString(OTHER_SWITCH), VALUE, "shop", "office", "talkers", "markup");
    private static final List<String> METHODS = List.of("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE");
    private static final String RPCS = "/rests/operations/oko-tenant:";
    private static final String PROGRAM = """
        #include "oko.h"
        OKO_HASH(%1$s, u32, u64, 16);
        OKO_QUEUE(%2$s, u64, 16);
        u64 entry(void *frame, u64 length) {
            u32 key = 0;
            if (oko_lookup(%1$s, &key)) oko_add(%2$s, &length);
            return OKO_NO_MATCH;
        }
        """;

    private final Routes routes = new Routes(controller);
    private final Restconf stranger = restconf.as("", "");
    private final Scene scene = new Scene(controller);
    private final EmbeddedSwitch otherSwitch =
        EmbeddedSwitch.builder(OTHER_SWITCH).upstreamLimits(true).controller(controller.okoPort()).start();
    private String token;

    @AfterEach
    void removeSceneAndUsers() {
        otherSwitch.close();
        scene.close();
        restconf.delete("oko-users:users");
    }

    @TestFactory
    Stream<DynamicTest> aTenantSeesChangesAndInfersNothingOfAnothersOrTheOperators(@TempDir Path folder)
            throws IOException {
        furnish();
        List<Object> before = others();
        return Stream.of(
            dynamicTest("it has its own history, and its neighbour the rest", this::readHistory),
            dynamicTest("every route but its own has one answer", this::walkRoutes),
            dynamicTest("its RPCs treat a neighbour's name as they treat nobody's", this::walkRpcs),
            dynamicTest("hostile C is refused and reads no file", () -> loadHostilePrograms(folder)),
            dynamicTest("a quota's refusal names the quota and the use", this::exceedQuotas),
            dynamicTest("the dashboard shows it only its own page", this::browse),
            dynamicTest("nothing of the others has changed", () -> {
                assertThat(others()).isEqualTo(before);
                Path logs = controller.base().resolve("oko-data/audit");
                assertThat(logs.resolve("tenants.log")).content().contains("\talice\t", "tenant." + OWN);
                assertThat(Files.readString(logs.resolve("audit.log"))).doesNotContain("\talice\t", "tenant." + OWN);
            }));
    }

    private void furnish() throws IOException {
        configure(scene.switchId(), """
            'tenant':[{'name':'%s','description':'secret remark','prefix':['10.77.0.0/26'],'check-source':false,
              'switch':['%s'],'quota':{'programs':2,'rules':10,'instructions':2000,'map-bytes':10000}},
              {'name':'%s','prefix':['10.77.0.64/26','2001:db8:77::/48'],'check-source':false}]
            """.formatted(OWN, scene.switchId(), NEIGHBOUR));
        eventually(() -> restconf.get(CONFIG).findValues("since").size() == 3);
        scene.start();
        eventually(() -> standing(call(NEIGHBOUR, "get-usage", ""), otherSwitch.id()).path("status").asText()
            .equals("active"));
        load(NEIGHBOUR, "secret-program", PROGRAM.formatted("secret_map", "secret_log"), "both", "drop");
        call(NEIGHBOUR, "update-map-entries",
            "'program':'secret-program','map':'secret_map','switch':'" + scene.switchId() + "',"
            + "'entry':[{'key':'1','value':'" + VALUE + "'},{'key':'2','value':'" + VALUE + "'}]");
        call(NEIGHBOUR, "set-rules", "'rule':[{'name':'secret-rule','action':'deny','protocol':'udp'}]");
        restconf.rpc("oko-users:add-user", json("{'name':'secret-user','role':'tenant','tenant':'%s'}", NEIGHBOUR));
        restconf.rpc("oko-users:add-user", json("{'name':'alice','role':'tenant','tenant':'%s'}", OWN));
        token = restconf.rpc("oko-users:create-token", json("{'name':'alice'}")).path("token").asText();
    }

    /** All stored config but amber's holding and the record of the flood, and what is in the neighbour's maps. */
    private List<Object> others() {
        ObjectNode config = StoredConfig.read(restconf);
        config.withArray("/" + CONFIG + "/holding").removeIf(holding -> holding.path("tenant").asText().equals(OWN));
        return List.of(config, neighboursEntries(10));
    }

    private JsonNode neighboursEntries(int limit) {
        return call(NEIGHBOUR, "list-map-entries",
            "'program':'secret-program','map':'secret_map','switch':'%s','limit':%d".formatted(scene.switchId(),
                limit));
    }

    private void readHistory() {
        eventually().pollInterval(Duration.ofSeconds(2)).untilAsserted(() -> {
            assertThat(call(NEIGHBOUR, "list-attacks", "").path("attack")).singleElement().asString()
                .contains("10.77.0.80", "SYN flood", "peak-rate").doesNotContain("shop");
            assertThat(call(NEIGHBOUR, "list-slow-connections", "").findValuesAsText("sport")).contains("8002")
                .doesNotContain("8000", "8001");
            assertThat(output("list-slow-connections", "").findValuesAsText("sport")).contains("8000", "8001");
            assertThat(output("list-denials", "").findValuesAsText("destination-port")).hasSizeGreaterThan(1)
                .containsOnly("23");
        });
        assertThat(output("list-attacks", "").toString())
            .isEqualTo(json("{'note':'10.77.0.0/26 is not watched for attacks now.'}"));
        assertThat(output("list-denials", "'limit':1").path("note").asText()).contains("more than these 1");
        assertThat(output("list-denials", "'to':'2001-01-01T00:00:00Z'").has("denial")).isFalse();
        assertThat(call(NEIGHBOUR, "list-denials", "").toString()).doesNotContain("10.77.0.2");
        String operators = Stream.of("oko-anti-ddos:list-attacks", "oko-firewall:search-denials", "oko:list-programs",
            "oko-tenants:list-tenants").map(rpc -> restconf.rpc(rpc, "{}")).toList() + others().toString();
        assertThat(operators).as("each marker is there to be leaked").contains(MARKERS);
    }

    private void walkRoutes() {
        Answer refused = send("GET", "/rests/data/no:such", "");
        assertThat(refused.status()).isEqualTo(403);
        eventually().untilAsserted(() -> assertThat(routes.metrics())
            .filteredOn(metric -> metric.startsWith("oko_tenant_")).contains("oko_tenant_switches_failed"));
        Set<String> paths = routes.all();
        assertThat(List.of("/oko/", "/openapi/explorer/", "/rests/data/" + CONFIG + "/tenant", "/rests/streams/json/",
                "/rests/modules/oko-tenant", "/rests/operations/oko-config:export-config", "/metrics/?name%5B%5D=oko_"))
            .as("each listing finds its kind").allMatch(kind -> paths.stream().anyMatch(path -> path.startsWith(kind)));
        Stream.of(OWN, NEIGHBOUR).forEach(name -> paths.add("/rests/data/" + CONFIG + "/holding=" + name));
        for (String path : paths) {
            for (String method : METHODS) {
                if (method.equals("POST") && path.startsWith(RPCS)) {
                    continue;
                }
                String body = method.startsWith("P") ? "{}" : "";
                Answer answer = send(method, path, body);
                if (path.matches("/(oko|whoami)/?") && List.of("GET", "HEAD").contains(method)) {
                    assertThat(answer.status()).as(method + " " + path).isIn(200, 302, 403);
                } else if (!answer.equals(method.equals("HEAD") ? new Answer(403, "") : refused)) {
                    assertThat(answer).as(method + " " + path + ", which must need no login")
                        .isEqualTo(stranger.send(method, path, body));
                }
            }
        }
    }

    /** An input that works for each RPC, in an order in which it does. */
    private Map<String, ObjectNode> ownCalls() {
        String map = "'program':'own','switch':'" + scene.switchId() + "','map':";
        Map<String, ObjectNode> calls = new LinkedHashMap<>();
        calls.put("load-program", input("'name':'own'").put("source", PROGRAM.formatted("table", "log")));
        calls.put("attach-program", input("'name':'own','direction':'both'"));
        calls.put("update-map-entries", input(map + "'table','entry':[{'key':'1','value':'5'}]"));
        calls.put("list-map-entries", input(map + "'table'"));
        calls.put("get-map-entries", input(map + "'table','key':['1','2']"));
        calls.put("delete-map-entries", input(map + "'table','key':['1']"));
        calls.put("take-events", input(map + "'log'"));
        calls.put("set-rules", input("'rule':[{'name':'no-udp','action':'deny','protocol':'udp'}]"));
        Stream.of("get-usage", "list-programs", "list-rules", "list-attacks", "list-denials", "list-slow-connections")
            .forEach(rpc -> calls.put(rpc, input("")));
        calls.put("unload-program", input("'name':'own'"));
        return calls;
    }

    private void walkRpcs() {
        Map<String, ObjectNode> calls = ownCalls();
        assertThat(routes.rpcs()).filteredOn(rpc -> rpc.startsWith("oko-tenant:"))
            .as("each RPC of a tenant needs a call in ownCalls").map(rpc -> rpc.substring(rpc.indexOf(':') + 1))
            .containsExactlyInAnyOrderElementsOf(calls.keySet());
        calls.forEach((rpc, input) -> {
            assertAlike(rpc, input, "tenant", NEIGHBOUR, "nobody");
            Map.of("name", List.of("secret-program", "talkers", "count"), "program",
                List.of("secret-program", "talkers"),
                    "map", List.of("secret_map", "secret_log", "sources"), "switch", List.of(otherSwitch.id()))
                .forEach((leaf, taken) -> taken.stream().filter(name -> input.has(leaf)).forEach(name ->
                    assertAlike(rpc, input, leaf, name, leaf.equals("switch") ? "openflow:999999" : "nobodys")));
            if (rpc.equals("list-map-entries")) {
                assertAlike(rpc, input, "cursor", neighboursEntries(1).path("next-cursor").asText(),
                    UUID.randomUUID() + ".1");
            }
            Answer answer = post(rpc, input);
            assertThat(answer.ok()).as(rpc + ": " + answer).isTrue();
        });
    }

    /** An answer may repeat the name that it was given. */
    private void assertAlike(String rpc, ObjectNode input, String leaf, String taken, String free) {
        List<Answer> answers = Stream.of(taken, free).map(name -> {
            Answer answer = unchecked("POST", RPCS + rpc, "{\"input\":" + input.deepCopy().put(leaf, name) + "}");
            if (rpc.equals("load-program") && answer.ok()) {
                output("unload-program", "'name':'" + name + "'");
                return new Answer(answer.status(), answer.json().findValuesAsText("status").toString());
            }
            assertThat(answer.status()).as(rpc + " with " + leaf + " " + name + ": " + answer).isBetween(400, 409);
            return unmarked(rpc, new Answer(answer.status(), answer.body().replace(name, "NAME")));
        }).toList();
        assertThat(answers.getFirst()).as(rpc + " with " + leaf + " " + taken).isEqualTo(answers.getLast());
    }

    private void loadHostilePrograms(Path folder) throws IOException {
        Path present = Files.writeString(folder.resolve("present"), "#error secret\n");
        for (String reader : List.of("#include \"%s\"", "asm(\".incbin \\\"%s\\\"\");",
                "#if __has_include(\"%s\")\n#error it exists\n#else\n#error it does not\n#endif")) {
            assertThat(refusal(reader.formatted(present), "return 0;").replace("present", "missing"))
                .isEqualTo(refusal(reader.formatted(folder.resolve("missing")), "return 0;"));
        }
        Random random = new Random(Long.getLong("oko.seed", 1));
        assertThat(refusal("", "return ((u8 *) frame)[length + %d];".formatted(random.nextInt(4000))))
            .contains("frame");
        assertThat(refusal("", "return ((u8 *) frame)[-%d];".formatted(1 + random.nextInt(4000)))).contains("frame");
        assertThat(refusal("", "return ((u64 (*)(void)) %d)();".formatted(200 + random.nextInt(800))))
            .contains("helper");
        assertThat(refusal("", "oko_printf(\"hello\"); return 0;")).contains("may not call oko_printf");
        assertThat(output("list-programs", "").has("program")).isFalse();
    }

    private void exceedQuotas() {
        assertThat(refusal("OKO_HASH(big, u64, u64, 1000);", "u64 key = 0; return !oko_lookup(big, &key);"))
            .contains("the quota 'map-bytes' is 10000; 0 are in use, and this change needs 80000");
        assertThat(post("set-rules", input("'rule':[{'name':'r','action':'deny','protocol':'tcp',"
            + "'destination-port':'1-1000'}]")).body()).contains("the quota 'rules' is 10; 2 are in use");
    }

    private void browse() {
        assertThat(post("load-program", ownCalls().get("load-program")).ok()).isTrue();
        output("set-rules", "'rule':[{'name':'web','action':'allow','protocol':'tcp','destination-port':'8000-8001'}]");
        try (Browser browser = Browser.run("pages.tenants", controller,
                Map.of("OKO_SWITCH", scene.switchId(), "OKO_ALICE_PASSWORD", token))) {
            browser.assertPasses();
        }
    }

    private String refusal(String top, String body) {
        Answer answer = post("load-program", input("'name':'refused'").put("source",
            "#include \"oko.h\"\n" + top + "\nu64 entry(void *frame, u64 length) {" + body + "}\n"));
        assertThat(answer.status()).as(top + body + ": " + answer).isEqualTo(400);
        return answer.json().findValue("error-message").asText();
    }

    private static ObjectNode input(String members) {
        return (ObjectNode) new Answer(200, json("{%s}", members)).json();
    }

    private JsonNode output(String rpc, String members) {
        Answer answer = post(rpc, input(members));
        assertThat(answer.ok()).as(rpc + ": " + answer).isTrue();
        return answer.json().path("oko-tenant:output");
    }

    private Answer post(String rpc, ObjectNode input) {
        return send("POST", RPCS + rpc, "{\"input\":" + input + "}");
    }

    private Answer send(String method, String path, String body) {
        return unmarked(method + " " + path, unchecked(method, path, body));
    }

    private static Answer unmarked(String request, Answer answer) {
        assertThat(answer.body()).as(request).doesNotContain(MARKERS);
        return answer;
    }

    private Answer unchecked(String method, String path, String body) {
        return stranger.send(stranger.request(path).header("Authorization", "Bearer " + token)
            .header("Content-Type", "application/yang-data+json").timeout(Duration.ofMinutes(2))
            .method(method, body.isEmpty() ? BodyPublishers.noBody() : BodyPublishers.ofString(body)).build());
    }
}
