package org.oko.vswitch.jvm;

import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.IpAddress;
import org.oko.packet.PrefixTable;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;
import org.oko.pipeline.Tenancy;
import org.oko.pipeline.TenantUsage;
import org.oko.pipeline.classify.FlowKey;
import org.oko.vswitch.datapath.Owners;

/** Says whose a packet is. The accounts change, and so do the ports as they come. */
final class Tenants {
    private static final int VLANS = 4096;
    private static final int V6_SOURCE = Field.IPV6_SRC.word();
    private static final int V6_DESTINATION = Field.IPV6_DST.word();

    /** The stage is null while it is skipped. */
    record Tenant(String name, Tenancy terms, int id, Tables.@Nullable Stage stage, Account account) { }

    private final Map<Integer, Tenant> all = new HashMap<>();
    private final @Nullable Tenant[] byId;
    private final Owners owners;
    private final boolean metered;
    private final int[] ofVlan = new int[VLANS];
    private final PrefixTable addresses;
    private int[] ofPort = {};
    private int[] homePorts = {};

    Tenants(Owners owners, IntFunction<Tables.Stage> stages, @Nullable Tenants before) {
        for (Owners.Tenant tenant : owners.tenants()) {
            String name = tenant.stage().header().name();
            Tenant old = before == null ? null : before.all.get(tenant.id());
            all.put(tenant.id(), new Tenant(name, tenant.terms(), tenant.id(),
                tenant.stage().skipped() ? null : stages.apply(tenant.id()),
                old != null && old.name().equals(name) ? old.account() : new Account()));
        }
        byId = new Tenant[all.keySet().stream().reduce(0, Math::max) + 1];
        all.forEach((id, tenant) -> byId[id] = tenant);
        this.owners = owners;
        metered = owners.isMetered();
        owners.vlans().forEach((vlan, id) -> ofVlan[vlan] = id);
        addresses = owners.addresses();
    }

    /** Call this inside a batch, or before the first. */
    void namePorts(Map<Integer, String> names) {
        int[] byPort = new int[names.keySet().stream().reduce(0, Math::max) + 1];
        owners.ports(names).forEach((port, id) -> byPort[port] = id);
        ofPort = byPort;
        Map<Integer, Integer> homes = owners.homePorts(names);
        homePorts = IntStream.range(0, byId.length).map(id -> homes.getOrDefault(id, 0)).toArray();
    }

    int homePort(Tenant tenant) {
        return homePorts[tenant.id()];
    }

    boolean isMetered() {
        return metered;
    }

    boolean isEmpty() {
        return all.isEmpty();
    }

    TenantUsage usage(int id) {
        return all.containsKey(id) ? all.get(id).account().usage() : TenantUsage.NONE;
    }

    @Nullable Tenant ofPort(int port) {
        int owner = ownerOf(port);
        return owner == Owners.UPLINK ? null : byId[owner];
    }

    @Nullable Tenant ofVlan(long[] key) {
        return byId[ofVlan[(int) FlowKey.get(key, Field.VLAN_VID) % VLANS]];
    }

    @Nullable Tenant sender(int port, long[] key) {
        return ownerOf(port) == Owners.NOBODY ? ofVlan(key) : ofPort(port);
    }

    /** The receiver of a packet that the sender, if there is one, and the operator have passed. */
    @Nullable Tenant receiver(long[] key, @Nullable Tenant sender) {
        Tenant ofTag = ofVlan(key);
        if (ofTag != null && sender == null) {
            return ofTag;
        }
        Tenant ofAddress = ofAddress(key, Field.IPV4_DST, V6_DESTINATION);
        return ofTag == null || ofTag == ofAddress ? ofAddress : null;
    }

    @Nullable Tenant ofSource(long[] key) {
        return ofAddress(key, Field.IPV4_SRC, V6_SOURCE);
    }

    private @Nullable Tenant ofAddress(long[] key, Field ipv4, int ipv6) {
        return switch ((int) FlowKey.get(key, Field.ETH_TYPE)) {
            case Match.IPV4 -> byId[addresses.valueOf(IpAddress.v4((int) FlowKey.get(key, ipv4)))];
            case Match.IPV6 -> byId[addresses.valueOf(new IpAddress(key[ipv6], key[ipv6 + 1]))];
            default -> null;
        };
    }

    /** A controller's own packets come from outside. */
    private int ownerOf(int port) {
        if (port < 1) {
            return Owners.UPLINK;
        }
        int[] known = ofPort;
        return port < known.length ? known[port] : Owners.NOBODY;
    }
}
