package org.oko.systemtests.tenants;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Restconf;

/** The paths that a running controller says it serves, so that no test has to know of a new one. */
final class Routes {
    private final Controller controller;
    private final Restconf admin;

    Routes(Controller controller) {
        this.controller = controller;
        admin = controller.restconf();
    }

    /** As {@code module:name}. Every export is one of them. */
    List<String> rpcs() {
        return admin.send("GET", "/rests/operations", "").json().elements().next().propertyStream()
            .map(rpc -> rpc.getKey()).toList();
    }

    Set<String> all() {
        Set<String> paths = new TreeSet<>(List.of("/rests/data", "/rests/operations", "/rests/yang-library-version"));
        servlets(paths);
        rpcs().forEach(rpc -> paths.add("/rests/operations/" + rpc));
        admin.send("GET", "/rests/data?depth=3", "").json().properties().forEach(top -> {
            paths.add("/rests/data/" + top.getKey());
            top.getValue().fieldNames().forEachRemaining(child ->
                paths.add("/rests/data/" + top.getKey() + "/" + child));
        });
        admin.get("ietf-yang-library:modules-state").findValue("module").forEach(module ->
            paths.add("/rests/modules/" + module.path("name").asText()));
        admin.rpc("sal-remote:create-notification-stream",
            "{\"notifications\": [\"(urn:oko:events?revision=2026-12-25)event\"]}");
        for (JsonNode stream : admin.get("ietf-restconf-monitoring:restconf-state/streams").findValue("stream")) {
            List.of("json", "xml").forEach(form ->
                paths.add("/rests/streams/" + form + "/" + stream.path("name").asText()));
        }
        metrics().forEach(metric -> paths.add("/metrics/?name%5B%5D=" + metric));
        return paths;
    }

    List<String> metrics() {
        return admin.send("GET", "/metrics/", "").body().lines().filter(line -> line.startsWith("# TYPE "))
            .map(line -> line.split(" ")[2]).toList();
    }

    /** Each pattern of the HTTP whiteboard's servlets and resources, under each of its contexts. */
    private void servlets(Set<String> paths) {
        String services = controller.console("service:list | grep osgi.http.whiteboard");
        for (String context : values(services, "context.path")) {
            for (String pattern : values(services, "(?:servlet|resource).pattern")) {
                Stream.of("", "x").forEach(rest ->
                    paths.add((context + pattern.replace("*", rest)).replace("//", "/")));
            }
        }
    }

    private static List<String> values(String services, String property) {
        return Pattern.compile(property + " = \\[?([^]\\r\\n]*)").matcher(services).results()
            .flatMap(found -> Stream.of(found.group(1).strip().split(", "))).distinct().toList();
    }
}
