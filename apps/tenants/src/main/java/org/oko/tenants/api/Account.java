package org.oko.tenants.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.oko.app.Leaves;
import org.oko.packet.IpPrefix;
import org.oko.tenants.model.Holding;
import org.oko.tenants.model.Quota;
import org.oko.tenants.model.Tenant;
import org.oko.tenants.stage.Standing;
import org.oko.tenants.stage.Standings;

/**
 * What a tenant owns, may use and uses.
 *
 * @param absentPorts those that no connected switch has, as after a slip in the config. Empty unless all have said
 */
public record Account(String name, @JsonProperty("prefix") List<IpPrefix> prefixes,
        @JsonProperty("vlan") List<Integer> vlans, @JsonProperty("port") List<String> ports,
        @JsonProperty("absent-port") List<String> absentPorts,
        @JsonProperty("quota") List<Quota.Line> quotas, @JsonProperty("switch") List<Leaves> switches,
        boolean incomplete) {
    /** The report may be of other tenants too. */
    public static Account of(Tenant tenant, Holding holding, Standings.Report report) {
        List<Standing> own = report.switches().stream().filter(one -> one.tenant().equals(tenant.name())).toList();
        boolean known = !own.isEmpty() && !report.incomplete();
        return new Account(tenant.name(), tenant.prefixes(), tenant.vlans(), tenant.ports(), tenant.ports().stream()
                .filter(port -> known && own.stream().allMatch(one -> one.lackedPorts().contains(port))).toList(),
            tenant.quota().lines(holding), own.stream().map(Standing::leaves).toList(), report.incomplete());
    }
}
