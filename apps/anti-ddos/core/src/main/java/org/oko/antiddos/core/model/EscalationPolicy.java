package org.oko.antiddos.core.model;

import java.time.Duration;
import java.util.List;
import org.oko.antiddos.core.pattern.Pattern;
import org.oko.antiddos.core.pattern.Term.Key;
import org.oko.packet.IpPrefix;

/**
 * When and what to announce by BGP. Rates are bits a second, and 0 leaves the step to an operator.
 *
 * @param prefixes nothing outside these is ever announced
 * @param blackholes how many victims may be blackholed at once; 0 forbids it
 * @param grace how long announcements outlast the controller
 */
public record EscalationPolicy(List<IpPrefix> prefixes, long flowspecAbove, long blackholeAbove, int blackholes,
        String community, Duration holdTime, Duration grace) {
    public static final EscalationPolicy NONE =
        new EscalationPolicy(List.of(), 0, 0, 0, "", Duration.ZERO, Duration.ZERO);

    public boolean covers(IpPrefix destination) {
        return prefixes.stream().anyMatch(prefix -> prefix.contains(destination));
    }

    public boolean allows(Escalation escalation) {
        return Pattern.parse(escalation.signature()).prefix(Key.TO).filter(this::covers).isPresent()
            && (escalation.method() == Escalation.Method.FLOWSPEC || blackholes > 0);
    }
}
