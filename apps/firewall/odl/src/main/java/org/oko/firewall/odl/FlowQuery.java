package org.oko.firewall.odl;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import org.oko.app.Paging;
import org.oko.firewall.core.policy.Protocols;
import org.oko.firewall.core.state.FlowFilter;
import org.oko.packet.IpPrefix;
import org.oko.plugin.api.SwitchId;

/** The input of the RPCs and commands about connections, hits and denials. What is null fits everything. */
record FlowQuery(@JsonProperty("switch") String switchId, String zone, IpPrefix address, IpPrefix source,
        IpPrefix destination, Integer port, String protocol, String state, Instant since, Instant until, boolean all,
        boolean reset, Long offset, Integer limit) {
    FlowQuery {
        switchId = switchId == null ? null : SwitchId.parse(switchId).toString();
    }

    FlowFilter filter() {
        return new FlowFilter(zone, address, source, destination, port,
            protocol == null ? null : Protocols.parse(protocol.strip()), state);
    }

    Paging paging() {
        return Paging.of(offset, limit, 100);
    }
}
