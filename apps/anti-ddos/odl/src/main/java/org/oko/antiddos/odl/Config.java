package org.oko.antiddos.odl;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.antiddos.core.model.Response;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Settings;
import org.oko.antiddos.core.model.Thresholds;
import org.oko.app.stage.SetUse;
import org.oko.packet.IpPrefix;
import org.oko.plugin.api.Webhook;

/** The container {@code anti-ddos}, with the defaults of the model. */
record Config(List<Protected> service, Settings.Method method, List<Hook> webhook) {
    record Protected(String name, List<IpPrefix> prefix, List<Integer> port, List<IpPrefix> allow, Response.Mode mode,
            long approvalTimeout, String unansweredAction, long quietTime, long synLimit, long coldStartThreshold,
            long minimumThreshold, int surgeFactor, long floodThreshold, double maxCollateral,
            List<String> blockSet, List<String> allowSet) {
        Service toService() {
            return new Service(name, prefix, port, allow,
                new Thresholds(coldStartThreshold, minimumThreshold, surgeFactor, floodThreshold, maxCollateral / 100),
                new Response(mode, Duration.ofSeconds(approvalTimeout), "mitigate".equals(unansweredAction),
                    Duration.ofSeconds(quietTime), synLimit),
                Stream.concat(blockSet.stream().map(set -> new SetUse(set, true)),
                    allowSet.stream().map(set -> new SetUse(set, false))).toList());
        }
    }

    record Hook(String name, String url) {
    }

    record Checked(Settings settings, Map<URI, String> webhooks) {
    }

    Checked checked() {
        return new Checked(new Settings(service.stream().map(Protected::toService).toList(), method),
            webhook.stream().collect(Collectors.toMap(hook -> Webhook.parse(hook.name, hook.url), Hook::name,
                BinaryOperator.minBy(String::compareTo))));
    }
}
