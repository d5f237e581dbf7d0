package org.oko.tenants.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.oko.app.Names;

/** The whole config. */
public record Tenants(boolean fairCpu, @JsonProperty("uplink") List<String> uplinks,
        @JsonProperty("tenant") List<Tenant> tenants, @JsonProperty("holding") List<Holding> holdings) {
    public static final Tenants NONE = new Tenants(true, List.of(), List.of(), List.of());

    public Tenants {
        uplinks = List.copyOf(uplinks);
        tenants = Names.sorted(tenants, Tenant::name);
        holdings = Names.sorted(holdings, Holding::tenant);
    }

    public Optional<Tenant> find(String name) {
        return tenants.stream().filter(tenant -> tenant.name().equals(name)).findAny();
    }

    public Tenant tenant(String name) {
        return find(name).orElseThrow(() ->
            new NoSuchElementException("the operator has not configured a tenant '" + name + "'"));
    }

    public Holding holding(String name) {
        return holdings.stream().filter(holding -> holding.tenant().equals(name)).findAny()
            .orElseGet(() -> Holding.empty(name));
    }
}
