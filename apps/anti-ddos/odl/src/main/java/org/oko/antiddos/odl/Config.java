package org.oko.antiddos.odl;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.model.EscalationPolicy;
import org.oko.antiddos.core.model.Network;
import org.oko.antiddos.core.model.Response;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Settings;
import org.oko.antiddos.core.model.Thresholds;
import org.oko.app.stage.SetUse;
import org.oko.packet.IpPrefix;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.Webhook;

/** The container {@code anti-ddos}, with the defaults of the model. */
record Config(List<Protected> service, Settings.Method method, List<Hook> webhook, List<String> mirror,
        List<Group> failoverGroup, @Nullable Upstream escalation) {
    record Protected(String name, List<IpPrefix> prefix, List<Integer> port, List<IpPrefix> allow, Response.Mode mode,
            long approvalTimeout, String unansweredAction, long quietTime, long synLimit, long coldStartThreshold,
            long minimumThreshold, int surgeFactor, long floodThreshold, double maxCollateral,
            List<String> blockSet, List<String> allowSet, String vectors, boolean challenge, long floodBitThreshold,
            int idleConnections) {
        Service toService() {
            return new Service(name, prefix, port, allow,
                new Thresholds(coldStartThreshold, minimumThreshold, surgeFactor, floodThreshold, maxCollateral / 100,
                    floodBitThreshold, idleConnections),
                new Response(mode, Duration.ofSeconds(approvalTimeout), "mitigate".equals(unansweredAction),
                    Duration.ofSeconds(quietTime), synLimit, "all".equals(vectors), challenge),
                Stream.concat(blockSet.stream().map(set -> new SetUse(set, true)),
                    allowSet.stream().map(set -> new SetUse(set, false))).toList());
        }
    }

    record Hook(String name, String url) {
    }

    record Group(String name, @JsonProperty("switch") List<String> switches) {
    }

    record Upstream(List<IpPrefix> prefix, long flowspecAbove, long holdTime, long grace,
            @Nullable Blackhole blackhole) {
        EscalationPolicy toPolicy() {
            if (prefix.isEmpty()) {
                throw new IllegalArgumentException("'escalation' needs at least one prefix that may be announced");
            }
            Blackhole holes = blackhole == null ? new Blackhole(0, 0, "") : blackhole;
            return new EscalationPolicy(prefix, flowspecAbove, holes.above, holes.maxHosts, holes.community,
                Duration.ofSeconds(holdTime), Duration.ofSeconds(grace));
        }
    }

    record Blackhole(long above, int maxHosts, String community) {
        Blackhole {
            if (Stream.of(community.split(":")).anyMatch(half -> !half.isEmpty() && Integer.parseInt(half) > 0xffff)) {
                throw new IllegalArgumentException("Each half of the community " + community + " is at most 65535");
            }
        }
    }

    record Checked(Settings settings, Map<URI, String> webhooks) {
    }

    Checked checked() {
        return new Checked(new Settings(service.stream().map(Protected::toService).toList(), method).with(network()),
            webhook.stream().collect(Collectors.toMap(hook -> Webhook.parse(hook.name, hook.url), Hook::name,
                BinaryOperator.minBy(String::compareTo))));
    }

    private Network network() {
        Map<String, String> groups = new HashMap<>();
        failoverGroup.forEach(group -> group.switches.stream().map(Config::canonical).forEach(id -> {
            if (mirror.stream().map(Config::canonical).anyMatch(id::equals)) {
                throw new IllegalArgumentException(id + " is a mirror, and cannot be in a failover group");
            }
            String other = groups.put(id, group.name);
            if (other != null && !other.equals(group.name)) {
                throw new IllegalArgumentException(id + " is in both the failover groups '" + other + "' and '"
                    + group.name + "'");
            }
        }));
        return new Network(mirror.stream().map(Config::canonical).collect(Collectors.toSet()), groups,
            escalation == null ? EscalationPolicy.NONE : escalation.toPolicy());
    }

    private static String canonical(String id) {
        return SwitchId.parse(id).toString();
    }
}
