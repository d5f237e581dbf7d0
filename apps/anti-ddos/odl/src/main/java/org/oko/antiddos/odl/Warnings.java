package org.oko.antiddos.odl;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oko.app.HostBits;
import org.oko.plugin.host.App;

/** Finds the prefixes with host bits in each service. It reads the config as text, which a record has lost. */
final class Warnings {
    private volatile Map<String, List<String>> byService = Map.of();

    Warnings(App app) {
        app.config("anti-ddos", JsonNode.class, "service").follow(config -> {
            Map<String, List<String>> found = new HashMap<>();
            config.ifPresent(tree -> tree.path("service")
                .forEach(service -> found.put(service.path("name").asText(), HostBits.in(service))));
            found.forEach((name, warnings) -> warnings.stream().filter(warning -> !of(name).contains(warning))
                .forEach(warning -> app.log().warn("Service {}, {}", name, warning)));
            byService = found;
        });
    }

    List<String> of(String service) {
        return byService.getOrDefault(service, List.of());
    }
}
