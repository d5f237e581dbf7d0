package org.oko.antiddos.core.model;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oko.app.stage.SetContents;
import org.oko.app.stage.SetUse;
import org.oko.packet.IpPrefix;

/** The whole configuration, with the sets that it names. The constructor refuses one that is ambiguous or too large. */
public record Settings(List<Service> services, Method method, SetContents sets, Network network) {
    public static final Settings NONE = of();
    /** Pairs of prefix and port, and allowed prefixes, over all services. Each costs up to two rules. */
    public static final int MAX_SELECTORS = 4096;

    /** How a signature reaches a switch. */
    public enum Method {
        AUTO, COMPILED, MATCHER
    }

    public Settings {
        services = services.stream().sorted(Comparator.comparing(Service::name)).toList();
        long selectors = services.stream()
            .mapToLong(service -> service.prefixes().size() * (service.ports().size() + 1L) + service.allowed().size())
            .sum();
        if (selectors > MAX_SELECTORS) {
            throw new IllegalArgumentException("The services have " + selectors
                + " combinations of prefix and port; the limit is " + MAX_SELECTORS);
        }
        refuseDoubleClaims(services);
    }

    public Settings(List<Service> services, Method method) {
        this(services, method, SetContents.NONE, Network.PLAIN);
    }

    public static Settings of(Service... services) {
        return new Settings(List.of(services), Method.AUTO);
    }

    public List<SetUse> uses() {
        return services.stream().flatMap(service -> service.sets().stream()).distinct().toList();
    }

    public Settings with(SetContents contents) {
        return new Settings(services, method, contents, network);
    }

    public Settings with(Network other) {
        return new Settings(services, method, sets, other);
    }

    private static void refuseDoubleClaims(List<Service> services) {
        Map<String, String> owners = new HashMap<>();
        for (Service service : services) {
            List<String> ports = service.ports().isEmpty() ? List.of("")
                : service.ports().stream().map(port -> " port " + port).toList();
            for (IpPrefix prefix : service.prefixes()) {
                for (String port : ports) {
                    String other = owners.put(prefix + port, service.name());
                    if (other != null) {
                        throw new IllegalArgumentException("Services '" + other + "' and '" + service.name()
                            + "' both protect " + prefix + port);
                    }
                }
            }
        }
    }
}
