package org.oko.firewall.core.state;

import java.util.Locale;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.firewall.core.policy.Flow;
import org.oko.firewall.core.policy.Protocols;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;

/** What an operator looks for among connections or denials. A null fits everything. */
public record FlowFilter(@Nullable String zone, @Nullable IpPrefix address, @Nullable IpPrefix source,
        @Nullable IpPrefix destination, @Nullable Integer port, @Nullable Integer protocol, @Nullable String state) {
    public static final FlowFilter ALL = new FlowFilter(null, null, null, null, null, null, null);

    public FlowFilter {
        zone = zone == null ? null : zone.strip();
        state = state == null ? null : state.strip().toLowerCase(Locale.ROOT);
        if (state != null && !Connection.STATES.contains(state)) {
            throw new IllegalArgumentException(
                "'state' must be " + String.join(" or ", Connection.STATES) + ", not \"" + state + "\"");
        }
    }

    public boolean matches(Connection connection) {
        return matches(connection.zone(), connection.flow()) && (state == null || state.equals(connection.state()));
    }

    public boolean matches(String flowZone, Flow flow) {
        return (zone == null || zone.equals(flowZone))
            && (holds(address, flow.source()) || holds(address, flow.destination()))
            && holds(source, flow.source()) && holds(destination, flow.destination())
            && (port == null || Protocols.hasPorts(flow.protocol()) && (port == flow.first() || port == flow.second()))
            && (protocol == null || protocol == flow.protocol());
    }

    private static boolean holds(@Nullable IpPrefix prefix, IpAddress address) {
        return prefix == null || prefix.contains(address);
    }
}
