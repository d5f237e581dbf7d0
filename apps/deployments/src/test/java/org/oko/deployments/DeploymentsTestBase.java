package org.oko.deployments;

import org.junit.jupiter.api.AfterEach;
import org.oko.packet.PacketBuilder;
import org.oko.plugin.admin.maps.MapRequest;

/** A fresh node for each test, and short ways to write deployments and packets. */
abstract class DeploymentsTestBase {
    static final String DROP = "'action':[{'order':0,'drop-action':{}}]";
    static final String MATCH_ALL = "#include \"oko.h\"\nu64 entry(void *frame, u64 length) { return 1; }\n";
    static final String MATCH_NONE = MATCH_ALL.replace("return 1", "return 0");

    final Fixture node = new Fixture();

    @AfterEach
    void stop() {
        node.close();
    }

    static PacketBuilder udp(String source, int port) {
        return PacketBuilder.udp(source, 4000, "10.0.0.2", port);
    }

    /** A deployment with one rule that drops what the program matches on a UDP port. */
    static String dropping(String name, String program, int port, String more) {
        return "{'name':'%s','program':'%s','rule':[{'name':'r','match':{'udp-destination-port':%d},%s}]%s}"
            .formatted(name, program, port, DROP, more.isEmpty() ? "" : "," + more);
    }

    static MapRequest map(String deployment, String map, String more) {
        return Fixture.json("{'switch':'openflow:1','deployment':'%s','map':'%s'%s}"
            .formatted(deployment, map, more.isEmpty() ? "" : "," + more), MapRequest.class);
    }
}
