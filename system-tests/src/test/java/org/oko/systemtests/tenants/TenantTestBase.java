package org.oko.systemtests.tenants;

import static org.oko.lab.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import org.junit.jupiter.api.AfterEach;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Restconf;

/** JSON in these tests is written with apostrophes for quotes. */
abstract class TenantTestBase {
    static final String CONFIG = "oko-tenants:tenants";

    final Controller controller = SharedController.get();
    final Restconf restconf = controller.restconf();

    @AfterEach
    void removeTenants() {
        restconf.delete(CONFIG);
        restconf.delete("oko-firewall:firewall");
        restconf.delete("oko-firewall:firewall-history");
        eventually(() -> !restconf.rpc("oko-tenants:list-tenants", "{}").has("tenant"));
    }

    static String json(String template, Object... arguments) {
        return template.formatted(arguments).replace('\'', '"');
    }

    /** Replaces the config by these members of it, and waits until the switch holds every tenant. */
    void configure(String switchId, String members) {
        restconf.put(CONFIG, json("{'%s':{%s}}", CONFIG, members));
        awaitActive(switchId);
    }

    void awaitActive(String switchId) {
        eventually(() -> restconf.rpc("oko-tenants:list-tenants", "{}").path("tenant").valueStream()
            .allMatch(tenant -> standing(tenant, switchId).path("status").asText().equals("active")));
    }

    static JsonNode standing(JsonNode answer, String switchId) {
        return answer.path("switch").valueStream().filter(one -> one.path("id").asText().equals(switchId)).findAny()
            .orElse(MissingNode.getInstance());
    }

    /** Calls a tenant's RPC as the administrator, with these further members of the input. */
    JsonNode call(String tenant, String rpc, String members) {
        return restconf.rpc("oko-tenant:" + rpc,
            json("{'tenant':'%s'%s}", tenant, members.isEmpty() ? "" : "," + members));
    }

    JsonNode load(String tenant, String name, String source, String direction, String onMatch) {
        return restconf.rpc("oko-tenant:load-program", JsonNodeFactory.instance.objectNode().put("tenant", tenant)
            .put("name", name).put("source", source).put("direction", direction).put("on-match", onMatch).toString());
    }
}
