package org.oko.antiddos.core.stage;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Settings.Method;
import org.oko.bpf.Target;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.Capabilities.Feature;

/**
 * How the stage is built for a switch with certain capabilities.
 *
 * @param followsHandshakes whether the switch can run the full sampler, spare known clients and match patterns
 * @param fragile whether changing a rule under traffic is a risk
 * @param method never {@link Method#AUTO}
 * @param answers whether it can give cookies and truncated replies
 * @param mirror whether it sees only copies, so that it samples and does nothing else
 */
public record Profile(Target target, boolean followsHandshakes, boolean fragile, Method method, boolean answers,
        boolean mirror) {
    private static final Set<Feature> NEEDED_FOR_HANDSHAKES = Set.of(Feature.SEND_MAPS, Feature.QUEUE_MAPS,
        Feature.SHARED_MAPS, Feature.EXPIRING_MAPS, Feature.SEVERAL_MAPS);

    public static Profile of(Capabilities capabilities, Method wanted) {
        Method suitable = capabilities.staleVerdicts() ? Method.MATCHER : Method.COMPILED;
        return new Profile(capabilities.target(), capabilities.features().containsAll(NEEDED_FOR_HANDSHAKES),
            capabilities.staleVerdicts(), wanted == Method.AUTO ? suitable : wanted,
            capabilities.has(Feature.ANSWERS) && capabilities.has(Feature.STAGES), false);
    }

    public Profile onMirror() {
        return new Profile(target, followsHandshakes, fragile, method, false, true);
    }

    public Profile withoutAnswers() {
        return new Profile(target, followsHandshakes, fragile, method, false, mirror);
    }

    public boolean canEnforce(Remedy remedy) {
        return !mirror && (followsHandshakes || remedy.isP0f()
            || remedy.signature() == null && (remedy.kind() == Kind.UDP || remedy.kind() == Kind.FRAGMENT));
    }

    public List<String> switchedOff() {
        if (mirror) {
            return List.of("all dropping, since it is on a mirror port");
        }
        List<String> off = new ArrayList<>();
        if (!followsHandshakes) {
            off.addAll(List.of("sparing clients that completed a handshake", "telling a flash crowd by its handshakes",
                "dropping ACK floods", "signatures other than p0f's",
                "seeing outbound and connection floods, and protocols other than TCP and UDP"));
        }
        if (!answers) {
            off.add("SYN cookies and truncated DNS replies");
        }
        return off;
    }
}
