package org.oko.firewall.odl;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.concurrent.CompletableFuture;

/** The RPCs of {@code oko-firewall} in JSON, for the console. An OSGi service. */
public interface FirewallService {
    /** Not an RPC: gives the content of {@code firewall-state}. */
    String STATE = "state";

    CompletableFuture<JsonNode> call(String rpc, JsonNode input);
}
