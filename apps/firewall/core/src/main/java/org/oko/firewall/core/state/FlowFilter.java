package org.oko.firewall.core.state;

import org.eclipse.jdt.annotation.Nullable;
import org.oko.firewall.core.policy.Flow;
import org.oko.firewall.core.policy.JsonFields;
import org.oko.firewall.core.policy.Protocols;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;

/** What an operator looks for among connections or denials. A null fits everything. */
public record FlowFilter(@Nullable String zone, @Nullable IpPrefix address, @Nullable IpPrefix source,
        @Nullable IpPrefix destination, @Nullable Integer port, @Nullable Integer protocol, @Nullable String state) {
    public static final FlowFilter ALL = new FlowFilter(null, null, null, null, null, null, null);

    /** From the leaves of an RPC's input. */
    public static FlowFilter of(JsonFields input) {
        return new FlowFilter(input.text("zone").orElse(null), input.prefix("address"), input.prefix("source"),
            input.prefix("destination"), input.number("port", 0, 0xffff).map(Long::intValue).orElse(null),
            input.parsed("protocol", Protocols::parse).orElse(null),
            input.has("state") ? input.choice("state", Connection.STATES.toArray(String[]::new)) : null);
    }

    public boolean matches(Connection connection) {
        Flow flow = connection.flow();
        return (zone == null || zone.equals(connection.zone()))
            && (holds(address, flow.source()) || holds(address, flow.destination()))
            && holds(source, flow.source()) && holds(destination, flow.destination())
            && (port == null || Protocols.hasPorts(flow.protocol()) && (port == flow.first() || port == flow.second()))
            && (protocol == null || protocol == flow.protocol())
            && (state == null || state.equals(connection.state()));
    }

    private static boolean holds(@Nullable IpPrefix prefix, IpAddress address) {
        return prefix == null || prefix.contains(address);
    }
}
