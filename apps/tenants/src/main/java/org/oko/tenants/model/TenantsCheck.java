package org.oko.tenants.model;

import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.Tenancy;

/** Refuses config in which a packet could be two tenants', or a guarantee could not be kept. */
public final class TenantsCheck {
    /** Stands for the switches that no tenant names. */
    private static final String ANY_SWITCH = "every switch";

    private record Claim<T>(T what, String owner) { }

    private TenantsCheck() {
    }

    public static void check(Tenants config) {
        config.tenants().forEach(tenant -> check(tenant, config));
        checkPrefixes(claims(config, Tenant::prefixes).sorted(Comparator.comparing(Claim::what)).toList());
        Map<Integer, String> vlans = new HashMap<>();
        claims(config, Tenant::vlans).forEach(claim -> {
            String other = vlans.put(claim.what(), claim.owner());
            require(other == null, "VLAN " + claim.what() + " is given to both " + other + " and " + claim.owner());
        });
        Stream.concat(config.uplinks().stream().map(port -> new Claim<>(port, "the uplinks")),
                claims(config, Tenant::ports))
            .collect(Collectors.groupingBy(claim -> Tenant.portName(claim.what()))).values()
            .forEach(TenantsCheck::checkPorts);
        Stream.concat(Stream.of(ANY_SWITCH), config.tenants().stream().flatMap(tenant -> tenant.switches().stream()))
            .distinct().forEach(device -> checkSwitch(device, config));
    }

    private static void check(Tenant tenant, Tenants config) {
        String name = "tenant '" + tenant.name() + "'";
        require(Stream.of(tenant.prefixes(), tenant.vlans(), tenant.ports()).anyMatch(owned -> !owned.isEmpty()),
            name + " owns no prefix, VLAN or port, so no packet would be its");
        require(tenant.vlans().isEmpty() || !config.uplinks().isEmpty(), name + " has a VLAN, so 'uplink' must name "
            + "the ports from which its inbound traffic comes");
        require(tenant.quota().guaranteedCpu() <= tenant.quota().greatestCpu(),
            name + " has a guaranteed-cpu above its greatest-cpu");
        try {
            Stream.concat(Stream.of(ANY_SWITCH), Stream.concat(tenant.ports().stream(), config.uplinks().stream())
                    .filter(port -> port.contains("/")).map(port -> port.substring(0, port.indexOf('/')))).distinct()
                .forEach(device -> tenant.stageOn(device, config.uplinks(), true, false));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(name + ": " + e.getMessage(), e);
        }
    }

    /** In order of address, a prefix that overlaps an earlier one lies within the last that was not within another. */
    private static void checkPrefixes(List<Claim<IpPrefix>> sorted) {
        Claim<IpPrefix> outer = null;
        for (Claim<IpPrefix> claim : sorted) {
            if (outer == null || !outer.what().overlaps(claim.what())) {
                outer = claim;
            }
            require(outer.owner().equals(claim.owner()),
                claim.what() + " of " + claim.owner() + " overlaps " + outer.what() + " of " + outer.owner());
        }
    }

    private static void checkPorts(List<Claim<String>> ofOneName) {
        for (Claim<String> one : ofOneName) {
            for (Claim<String> other : ofOneName) {
                if (!one.owner().equals(other.owner())
                        && (one.what().equals(other.what()) || !one.what().contains("/"))) {
                    throw new IllegalArgumentException(
                        "port " + other.what() + " is given to both " + one.owner() + " and " + other.owner());
                }
            }
        }
    }

    private static void checkSwitch(String device, Tenants config) {
        List<Tenant> there = config.tenants().stream().filter(tenant -> tenant.isOn(device)).toList();
        int guaranteed = there.stream().mapToInt(tenant -> Quota.share(tenant.quota().guaranteedCpu())).sum();
        require(guaranteed <= Tenancy.FOR_TENANTS, "the guaranteed-cpu of the tenants on " + device + " adds up to "
            + BigDecimal.valueOf(guaranteed, 2) + "%, and tenants get " + Tenancy.FOR_TENANTS / 100 + "% of a core");
        require(there.stream().mapToInt(tenant -> tenant.prefixes().size()).sum() <= Tenancy.MAX_PREFIXES,
            "the tenants on " + device + " have more than " + Tenancy.MAX_PREFIXES + " prefixes");
    }

    private static <T> Stream<Claim<T>> claims(Tenants config, Function<Tenant, List<T>> owned) {
        return config.tenants().stream().flatMap(tenant ->
            owned.apply(tenant).stream().map(what -> new Claim<>(what, "tenant '" + tenant.name() + "'")));
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
