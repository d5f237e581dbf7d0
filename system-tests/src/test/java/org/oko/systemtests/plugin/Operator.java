package org.oko.systemtests.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Collectors;
import org.oko.packet.PacketBuilder;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Restconf;

/** What these tests do over RESTCONF. They deploy the example access list, under the name {@code acl}. */
record Operator(Restconf restconf) {
    static final int ICMP = 1;
    static final int UDP = 17;
    /** A table of OpenDaylight's own flows, behind the pipeline. */
    static final int TABLE = 100;

    private static final String DEPLOYMENT = "oko:config/deployment=acl";

    static String json(String template, Object... arguments) {
        return template.formatted(arguments).replace('\'', '"');
    }

    static byte[] udp(String source) {
        return PacketBuilder.udp(source, 4000, "10.0.0.2", 53).payload(20).build();
    }

    /** Stores a version of the access list. The versions differ in how much a packet counts. */
    void load(int version) {
        try {
            String source = Files.readString(Installation.root().resolve("examples/acl.c"))
                .replace("->packets, 1)", "->packets, " + version + ")");
            restconf.rpc("oko:load-program", JsonNodeFactory.instance.objectNode().put("name", "acl")
                .put("version", version).put("source", source).toString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Commits a deployment to every switch, and does not wait for them. */
    void configure(int version, int protocol, List<String> denied) {
        restconf.put(DEPLOYMENT, json("{'oko:deployment':[%s]}", deployment(version, protocol, denied)));
    }

    void deploy(String switchId, int version, int protocol, List<String> denied) {
        configure(version, protocol, denied);
        awaitActive(switchId, version);
    }

    void undeploy() {
        restconf.delete(DEPLOYMENT);
    }

    void awaitActive(String switchId, int version) {
        eventually().untilAsserted(() -> {
            JsonNode state = state(switchId).path("deployment").path(0);
            assertThat(state.path("status").asText() + " " + state.path("version").asInt()).as(state.toString())
                .isEqualTo("active " + version);
        });
    }

    JsonNode state(String switchId) {
        return restconf.get("oko:state/switch=" + switchId).path("oko:switch").path(0);
    }

    JsonNode awaitStatus(String switchId, String status) {
        return eventually().until(() -> state(switchId), state -> state.path("status").asText().equals(status));
    }

    void deny(String switchId, String source) {
        restconf.rpc("oko:update-map-entries",
            json("{'switch':'%s','deployment':'acl','map':'acl','entry':[%s]}", switchId, entry(source)));
    }

    /** Puts a flow of OpenDaylight's own into its config. Program 0 is none. */
    Restconf.Answer putFlow(String switchId, String name, int priority, int program) {
        String extension = program == 0 ? "" : json(",'openflowplugin-extension-general:extension-list':[{"
            + "'extension-key':'oko-openflow:filter-prog-key','extension':{'oko-openflow:filter-prog':%d}}]", program);
        return restconf.send("PUT", "/rests/data/%s/flow-node-inventory:table=%d/flow=%s"
            .formatted(node(switchId), TABLE, name), json("{'flow':[{'id':'%s','table_id':%d,'priority':%d,"
                + "'idle-timeout':600,'hard-timeout':1200,'match':{'ethernet-match':{'ethernet-type':{'type':2048}},"
                + "'ip-match':{'ip-protocol':17}%s}}]}", name, TABLE, priority, extension));
    }

    /** OpenDaylight's own flows as its statistics give them: priority, timeouts and program. */
    List<String> flowStatistics(String switchId) {
        return restconf.rpc("opendaylight-direct-statistics:get-flow-statistics", "{\"table_id\":" + TABLE
            + ",\"node\":\"/opendaylight-inventory:nodes/node[id='" + switchId + "']\"}")
            .path("flow-and-statistics-map-list").valueStream().map(flow -> "%d %d/%d %d".formatted(
                flow.path("priority").asInt(), flow.path("idle-timeout").asInt(), flow.path("hard-timeout").asInt(),
                flow.findPath("oko-openflow:filter-prog").asInt())).toList();
    }

    boolean isInInventory(String switchId) {
        return restconf.send("GET", "/rests/data/" + node(switchId) + "?content=nonconfig&depth=1", "").ok();
    }

    void removeAllConfig() {
        restconf.delete("oko:config");
        restconf.delete("opendaylight-inventory:nodes");
    }

    private static String node(String switchId) {
        return "opendaylight-inventory:nodes/node=" + switchId;
    }

    private static String deployment(int version, int protocol, List<String> denied) {
        return json("{'name':'acl','program':'acl','version':%d,'instance':[{'name':'main','map':[{'name':'acl',"
            + "'entry':[%s]}]}],'rule':[{'name':'deny','match':{'ip-match':{'ip-protocol':%d}},"
            + "'action':[{'order':0,'drop-action':{}}]}]}", version,
            denied.stream().map(Operator::entry).collect(Collectors.joining(",")), protocol);
    }

    private static String entry(String source) {
        return json("{'key':'source=%s port=0','value':'decision=DENY packets=0'}", source);
    }
}
