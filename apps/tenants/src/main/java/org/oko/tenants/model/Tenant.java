package org.oko.tenants.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.Match;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageId;
import org.oko.pipeline.Tenancy;

/** A tenant as the operator has configured it. */
public record Tenant(String name, @JsonProperty("prefix") List<IpPrefix> prefixes,
        @JsonProperty("vlan") List<Integer> vlans, @JsonProperty("port") List<String> ports,
        @JsonProperty("switch") List<String> switches, boolean checkSource, Quota quota) {
    private static final String STAGE = "tenant.";
    /** Only a switch without tenants of its own goes by this. It is after Dapper, where upstream Oko has room. */
    private static final int ORDER = 45_000;
    /** No packet comes from there. */
    private static final Match NOTHING = Match.ANY.inPort(0xfeff);

    public Tenant {
        prefixes = prefixes.stream().distinct().sorted().toList();
        vlans = vlans.stream().sorted().toList();
        ports = ports.stream().sorted().toList();
        switches = switches.stream().sorted().toList();
        quota = Objects.requireNonNullElse(quota, Quota.DEFAULT);
    }

    public static Optional<String> ofStage(StageId stage) {
        return Optional.of(stage.name()).filter(name -> name.startsWith(STAGE))
            .map(name -> name.substring(STAGE.length()));
    }

    public static StageId stageOf(String tenant) {
        return new StageId(STAGE + tenant);
    }

    public boolean isOn(String switchId) {
        return switches.isEmpty() || switches.contains(switchId);
    }

    public boolean owns(IpAddress address) {
        return prefixes.stream().anyMatch(prefix -> prefix.contains(address));
    }

    /** The stage fails closed once the tenant has rules. */
    public StageDefinition stageOn(String switchId, List<String> uplinks, boolean fairCpu, boolean hasRules) {
        StageDefinition stage = StageDefinition.of(stageOf(name).name(), ORDER, stageOf(name).name()).neverSkipped()
            .seeing(prefixes.isEmpty() ? new Match[] {NOTHING}
                : prefixes.stream().map(Match.ANY::destination).toArray(Match[]::new))
            .forTenant(new Tenancy(prefixes, vlans, on(switchId, ports), vlans.isEmpty() ? List.of()
                : on(switchId, uplinks), fairCpu ? Quota.share(quota.guaranteedCpu()) : 0,
                Quota.share(quota.greatestCpu()), quota.sentBytesPerSecond()));
        return hasRules ? stage.failingClosed() : stage;
    }

    private static List<String> on(String switchId, List<String> ports) {
        return ports.stream().filter(port -> mayBeOn(switchId, port)).map(Tenant::portName).distinct().sorted()
            .toList();
    }

    private static boolean mayBeOn(String switchId, String port) {
        return !port.contains("/") || port.startsWith(switchId + "/");
    }

    /** Its ports, as they are configured, that a switch with these names and numbers of ports does not have. */
    public List<String> portsLacked(String switchId, Set<String> present) {
        return ports.stream().filter(port -> !mayBeOn(switchId, port) || !present.contains(portName(port))).toList();
    }

    /** Without the switch. */
    static String portName(String port) {
        return port.substring(port.indexOf('/') + 1);
    }
}
