package org.oko.antiddos.core.stage;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.oko.antiddos.core.model.Settings.Method;
import org.oko.bpf.Target;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.Capabilities.Feature;

/**
 * How the stage is built for a switch with certain capabilities.
 *
 * @param followsHandshakes whether the switch can run the full sampler and spare known clients
 * @param fragile whether changing a rule under traffic is a risk
 * @param method never {@link Method#AUTO}
 */
public record Profile(Target target, boolean followsHandshakes, boolean fragile, Method method) {
    private static final Set<Feature> NEEDED_FOR_HANDSHAKES = Set.of(Feature.SEND_MAPS, Feature.QUEUE_MAPS,
        Feature.SHARED_MAPS, Feature.EXPIRING_MAPS, Feature.SEVERAL_MAPS);

    public static Profile of(Capabilities capabilities, Method wanted) {
        Method suitable = capabilities.staleVerdicts() ? Method.MATCHER : Method.COMPILED;
        return new Profile(capabilities.target(), capabilities.features().containsAll(NEEDED_FOR_HANDSHAKES),
            capabilities.staleVerdicts(), wanted == Method.AUTO ? suitable : wanted);
    }

    public List<String> switchedOff() {
        List<String> off = new ArrayList<>();
        if (!followsHandshakes) {
            off.add("sparing clients that completed a handshake");
            off.add("telling a flash crowd by its handshakes");
            off.add("dropping ACK floods");
        }
        return off;
    }
}
