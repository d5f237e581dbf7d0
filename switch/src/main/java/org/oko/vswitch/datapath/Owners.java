package org.oko.vswitch.datapath;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oko.packet.IpPrefix;
import org.oko.packet.PrefixTable;
import org.oko.pipeline.Tenancy;

/**
 * Which tenant has each port, VLAN and address. A tenant goes by the id of its stage. While a controller moves one of
 * them from tenant to tenant, the later stage has it. Ports come and go, so their names are given with each question.
 */
public final class Owners {
    public static final int NOBODY = 0;
    /** In place of a port's tenant. */
    public static final int UPLINK = 0xffff;

    public record Tenant(StageRules stage, Tenancy terms) {
        public int id() {
            return stage.id();
        }
    }

    private final List<Tenant> tenants = new ArrayList<>();
    private final Map<String, Integer> ports = new HashMap<>();
    private final Map<Integer, Integer> vlans = new HashMap<>();
    private final PrefixTable addresses;

    public Owners(Pipeline pipeline) {
        Map<IpPrefix, Integer> prefixes = new HashMap<>();
        pipeline.stages().forEach(stage -> stage.header().tenancy().ifPresent(terms -> {
            terms.ports().forEach(port -> ports.put(port, stage.id()));
            terms.uplinks().forEach(port -> ports.putIfAbsent(port, UPLINK));
            terms.vlans().forEach(vlan -> vlans.put(vlan, stage.id()));
            terms.prefixes().forEach(prefix -> prefixes.put(prefix, stage.id()));
            tenants.add(new Tenant(stage, terms));
        }));
        PrefixTable.Builder table = PrefixTable.builder();
        prefixes.forEach(table::put);
        addresses = table.build();
    }

    public List<Tenant> tenants() {
        return Collections.unmodifiableList(tenants);
    }

    /** Whether the time of any tenant is measured. */
    public boolean isMetered() {
        return tenants.stream().anyMatch(tenant -> tenant.terms().guaranteed() > 0);
    }

    /** The owner of each of these ports, which are given as numbers with their names. */
    public Map<Integer, Integer> ports(Map<Integer, String> names) {
        Map<Integer, Integer> owners = new HashMap<>();
        names.forEach((port, name) ->
            owners.put(port, ports.getOrDefault(name, ports.getOrDefault(port.toString(), NOBODY))));
        return owners;
    }

    /** For each tenant that has one of these ports, the lowest. Its programs' answers seem to come from there. */
    public Map<Integer, Integer> homePorts(Map<Integer, String> names) {
        Map<Integer, Integer> homes = new HashMap<>();
        ports(names).forEach((port, tenant) -> homes.merge(tenant, port, Math::min));
        return homes;
    }

    public Map<Integer, Integer> vlans() {
        return Collections.unmodifiableMap(vlans);
    }

    public PrefixTable addresses() {
        return addresses;
    }
}
