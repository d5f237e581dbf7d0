package org.oko.tools.run;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** OpenDaylight reads the address of port 6653 from a file once, and from its config datastore ever after. */
final class PlainPort {
    private static final String CONFIG = "openflow-switch-connection-config:switch-connection-config"
        + "=openflow-switch-connection-provider-default-impl";

    private PlainPort() {
    }

    /** Moves the port of a running controller to the address in its settings. */
    static void follow(Controller controller) {
        String address = controller.settings().plainAddress();
        JsonNode stored = controller.restconf().get(CONFIG);
        if (stored.findParent("port") instanceof ObjectNode port && !port.path("address").asText().equals(address)) {
            port.put("address", address);
            controller.restconf().put(CONFIG, stored.toString());
        }
    }
}
