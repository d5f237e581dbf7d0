package org.oko.bench.isolation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.oko.cli.FailedException;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Wait;

/** The benchmark's tenants, as their operator and they themselves set them up. Tenant n is {@code tn}. */
final class TenantConfig implements AutoCloseable {
    static final String DROP = "#include \"oko.h\"\nu64 entry(void *frame, u64 length) { return OKO_MATCH; }\n";

    private static final String CONFIG = "oko-tenants:tenants";
    /** Each multiplication waits for the one before. The rounds are as many as the default quota allows. */
    private static final String COSTLY = """
        #include "oko.h"
        u64 entry(void *frame, u64 length) {
            u64 product = length | 1;
            OKO_LOOP for (int round = 0; round < ROUNDS; round++) {
                _Pragma("clang loop unroll(full)") for (int step = 0; step < 100; step++) {
                    asm volatile("%0 *= %0" : "+r"(product));
                }
            }
            return OKO_MATCH;
        }
        """;
    private static final int MOST_ROUNDS = 300;
    private static final int MASKS = 500;

    private final Restconf restconf;

    TenantConfig(Restconf restconf) {
        this.restconf = restconf;
    }

    static IpAddress addressOf(int tenant) {
        return IpAddress.parse("10.64.0.1").plus(512L * tenant);
    }

    static ObjectNode tenant(int number, String switchId, double guaranteed, double greatest) {
        ObjectNode tenant = object().put("name", "t" + number);
        tenant.putArray("prefix").add(addressOf(number).plus(-1) + "/24");
        tenant.putArray("switch").add(switchId);
        tenant.putObject("quota").put("guaranteed-cpu", Double.toString(guaranteed))
            .put("greatest-cpu", Double.toString(greatest));
        return tenant;
    }

    /** Replaces all tenants, and what they had loaded. */
    void start(List<ObjectNode> tenants) {
        close();
        add(object().set("tenant", JsonNodeFactory.instance.arrayNode().addAll(tenants)));
    }

    /** Without isolation, tenants keep their stages, and their time is neither measured nor limited. */
    void isolate(boolean on) {
        add(object().put("fair-cpu", on));
        Wait.pause(Duration.ofSeconds(1));
    }

    void change(ObjectNode tenant) {
        add(object().set("tenant", JsonNodeFactory.instance.arrayNode().add(tenant)));
        Wait.pause(Duration.ofSeconds(1));
    }

    void load(int tenant, String source) {
        requireActive(call(tenant, "load-program", object().put("name", "filter").put("source", source)));
    }

    /** Gives further tenants the program that one has loaded, in one commit. */
    void copyProgram(int from, IntStream to) {
        JsonNode programs = restconf.get(CONFIG + "/holding=t" + from).findValue("program");
        ObjectNode holdings = object();
        to.forEach(number -> holdings.withArray("holding").addObject().put("tenant", "t" + number)
            .set("program", programs));
        add(holdings);
    }

    void loadCostliest(int tenant) {
        for (int rounds = MOST_ROUNDS; rounds > 0; rounds -= 3) {
            Restconf.Answer answer = restconf.tryRpc("oko-tenant:load-program", object().put("tenant", "t" + tenant)
                .put("name", "filter").put("source", COSTLY.replace("ROUNDS", Integer.toString(rounds))).toString());
            if (!answer.body().contains("the quota 'instructions'")) {
                requireActive(answer.json());
                return;
            }
        }
        throw new FailedException("the quota admits no loop at all");
    }

    /** As many rules as the default quota allows, each with a mask of its own. Only the last matches, and denies. */
    void explodeRules(int tenant) {
        ObjectNode rules = object();
        for (int index = 1; index < MASKS; index++) {
            rules.withArray("rule").addObject().put("name", "r" + index).put("action", "allow")
                .put("source", new IpPrefix(IpAddress.parse("198.0.0.0"), 7 + index % 26).toString())
                .put("destination", new IpPrefix(IpAddress.parse("192.0.0.0"), 8 + index / 26).toString());
        }
        rules.withArray("rule").addObject().put("name", "rest").put("action", "deny").put("source", "0.0.0.0/0");
        requireActive(call(tenant, "set-rules", rules));
    }

    /** The packets that the tenant's program has finished with. */
    long filtered(int tenant) {
        return call(tenant, "list-programs", object()).at("/program/0/matched").asLong();
    }

    /** The nanoseconds that the switch has charged for each of the tenant's packets so far. */
    double chargedEach(int tenant) {
        Wait.pause(Duration.ofSeconds(2));
        JsonNode usage = call(tenant, "get-usage", object()).at("/switch/0/usage");
        return usage.path("cpu-nanos").asDouble() / usage.path("packets").asDouble();
    }

    @Override
    public void close() {
        restconf.delete(CONFIG);
        Wait.pause(Duration.ofSeconds(2));
    }

    private void add(ObjectNode members) {
        boolean exists = !restconf.get(CONFIG + "?depth=1").isMissingNode();
        Restconf.Answer answer =
            restconf.send(exists ? "PATCH" : "PUT", "/rests/data/" + CONFIG, object().set(CONFIG, members).toString());
        if (!answer.ok()) {
            throw new FailedException("the tenants were refused: " + answer.body());
        }
        Wait.until("the tenants' stages", Duration.ofMinutes(5), () -> {
            Wait.pause(Duration.ofMillis(500));
            return restconf.rpc("oko-tenants:list-tenants", "{}").path("tenant").valueStream()
                .allMatch(tenant -> tenant.at("/switch/0/status").asText().equals("active"));
        });
    }

    private JsonNode call(int tenant, String rpc, ObjectNode input) {
        return restconf.rpc("oko-tenant:" + rpc, input.put("tenant", "t" + tenant).toString());
    }

    private static void requireActive(JsonNode answer) {
        if (!answer.findValuesAsText("status").equals(List.of("active"))) {
            throw new FailedException("the switch has not taken the change: " + answer);
        }
    }

    private static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }
}
