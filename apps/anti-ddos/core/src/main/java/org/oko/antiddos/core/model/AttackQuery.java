package org.oko.antiddos.core.model;

import java.util.function.Predicate;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.history.Period;
import org.oko.packet.IpPrefix;

/** Which attacks to list: those of a service, on an address or prefix, and under way between two times. */
public record AttackQuery(@Nullable String service, @Nullable String address, long from, long to) {
    public static final AttackQuery ALL = new AttackQuery(null, null, 0, Long.MAX_VALUE);

    public AttackQuery {
        if (address != null) {
            address = IpPrefix.parse(address).toString();
        }
        if (from > to) {
            throw new IllegalArgumentException("'from' is later than 'to'");
        }
    }

    public Predicate<Attack> matcher() {
        Period period = new Period(from, to);
        IpPrefix prefix = address == null ? null : IpPrefix.parse(address);
        return attack -> (service == null || service.equals(attack.service()))
            && period.overlaps(attack.start(), attack.end() == 0 ? Long.MAX_VALUE : attack.end())
            && (prefix == null || attack.concerns(prefix));
    }
}
