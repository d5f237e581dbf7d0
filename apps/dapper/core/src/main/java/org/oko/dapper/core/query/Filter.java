package org.oko.dapper.core.query;

import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.history.Period;
import org.oko.dapper.core.diagnosis.Ends;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;

/**
 * Which flows a question is about. What is null does not restrict; without a period, only live flows count.
 *
 * @param place with it, a flow appears as this switch sees it. Without, it appears once however many see it
 * @param addressPort the port of the very end that has the address
 */
public record Filter(@Nullable IpPrefix address, @Nullable Integer port, @Nullable String place, @Nullable Limit limit,
        boolean slowOnly, @Nullable Period period, @Nullable Integer addressPort, boolean unopenedOnly) {
    public static final Filter LIVE = new Filter(null, null, null, null, false, null);
    public static final Filter SLOW_NOW = new Filter(null, null, null, null, true, null);

    public Filter(@Nullable IpPrefix address, @Nullable Integer port, @Nullable String place, @Nullable Limit limit,
            boolean slowOnly, @Nullable Period period) {
        this(address, port, place, limit, slowOnly, period, null, false);
    }

    public boolean restrictsEnds() {
        return address != null || port != null || place != null;
    }

    public boolean matches(Ends ends) {
        return (address == null || isAt(address, ends.src(), ends.sport()) || isAt(address, ends.dst(), ends.dport()))
            && (port == null || port == ends.sport() || port == ends.dport())
            && (place == null || place.equals(ends.place()));
    }

    private boolean isAt(IpPrefix prefix, IpAddress host, int itsPort) {
        return prefix.contains(host) && (addressPort == null || addressPort == itsPort);
    }

    public boolean matches(Limit verdict, boolean slow, boolean unopened) {
        return (limit == null || limit == verdict) && (slow || !slowOnly) && (unopened || !unopenedOnly);
    }

    /** Whether a view counts, given that another switch's may stand for the flow. */
    public boolean admits(boolean secondary) {
        return !secondary || place != null;
    }
}
