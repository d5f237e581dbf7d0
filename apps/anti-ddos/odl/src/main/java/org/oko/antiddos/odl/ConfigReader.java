package org.oko.antiddos.odl;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.history.Webhooks;
import org.oko.antiddos.core.model.Names;
import org.oko.antiddos.core.model.Response;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Settings;
import org.oko.antiddos.core.model.Thresholds;
import org.oko.packet.IpPrefix;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.AntiDdos;

/** Reads the config as it comes from a datastore, which fills in the defaults of the model. */
final class ConfigReader {
    private ConfigReader() {
    }

    static Settings settings(AntiDdos config) {
        List<Service> services = config.nonnullService().values().stream().map(service -> new Service(service.getName(),
            each(service.getPrefix(), prefix -> IpPrefix.parse(prefix.stringValue())),
            each(service.getPort(), port -> port.getValue().toJava()),
            each(service.getAllow(), prefix -> IpPrefix.parse(prefix.stringValue())),
            new Thresholds(service.getColdStartThreshold().getValue().toJava(),
                service.getMinimumThreshold().getValue().toJava(), service.getSurgeFactor().toJava(),
                service.getFloodThreshold().getValue().toJava(),
                service.getMaxCollateral().getValue().doubleValue() / 100),
            new Response(Names.parse(Response.Mode.class, service.getMode().getName()),
                Duration.ofSeconds(service.getApprovalTimeout().toJava()),
                "mitigate".equals(service.getUnansweredAction().getName()),
                Duration.ofSeconds(service.getQuietTime().toJava()),
                service.getSynLimit() == null ? 0 : service.getSynLimit().getValue().toJava()))).toList();
        return new Settings(services, Names.parse(Settings.Method.class, config.getMethod().getName()));
    }

    static Set<URI> webhooks(AntiDdos config) {
        return config.nonnullWebhook().values().stream().map(hook -> Webhooks.parse(hook.getUrl().getValue()))
            .collect(Collectors.toSet());
    }

    private static <T, R> List<R> each(@Nullable Set<T> leafList, Function<T, R> convert) {
        return leafList == null ? List.of() : leafList.stream().map(convert).toList();
    }
}
