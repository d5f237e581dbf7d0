package org.oko.tools.run;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** OpenDaylight reads the addresses of ports 6653 and 6633 from files once, and from its datastore ever after. */
final class PlainPort {
    private PlainPort() {
    }

    /** Moves the ports of a running controller to the addresses in its settings. */
    static void follow(Controller controller) {
        Settings settings = controller.settings();
        move(controller.restconf(), "default", settings.plainAddress());
        if (settings.members().isEmpty()) {
            move(controller.restconf(), "legacy", settings.localAddress());
        }
    }

    private static void move(Restconf restconf, String name, String address) {
        String path = "openflow-switch-connection-config:switch-connection-config"
            + "=openflow-switch-connection-provider-" + name + "-impl";
        JsonNode stored = restconf.get(path);
        if (stored.findParent("port") instanceof ObjectNode port && !port.path("address").asText().equals(address)) {
            port.put("address", address);
            restconf.put(path, stored.toString());
        }
    }
}
