package org.oko.vswitch.agent;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.eclipse.jdt.annotation.Nullable;

/**
 * How a switch presents itself, and to whom.
 *
 * @param tls the switch's key and the certificates that it trusts, or null for plain TCP
 * @param upstreamLimits no extensions, and the limits of upstream Oko
 * @param failOpen forward everything while table 0 is empty
 * @param passControlFrames forward LACP, STP, LLDP and VRRP ahead of every rule
 * @param state where rules and programs are saved, or null to start empty each time
 */
public record AgentSettings(long datapathId, List<InetSocketAddress> controllers, @Nullable SSLContext tls,
        boolean upstreamLimits, boolean failOpen, boolean passControlFrames, @Nullable Path state) {
    public AgentSettings {
        controllers = List.copyOf(controllers);
    }
}
