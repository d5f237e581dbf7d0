package org.oko.antiddos.core.model;

import org.eclipse.jdt.annotation.Nullable;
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

    public boolean accepts(Attack attack) {
        return (service == null || service.equals(attack.service()))
            && attack.start() <= to && (attack.end() == 0 || attack.end() >= from)
            && (address == null
                || attack.prefixes().stream().map(IpPrefix::parse).anyMatch(IpPrefix.parse(address)::overlaps));
    }
}
