package org.oko.dapper.core.query;

import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.history.Period;
import org.oko.dapper.core.diagnosis.Ends;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.packet.IpPrefix;

/** Which flows a question is about. What is null does not restrict; without a period, only live flows count. */
public record Filter(@Nullable IpPrefix address, @Nullable Integer port, @Nullable String place, @Nullable Limit limit,
        boolean slowOnly, @Nullable Period period) {
    public static final Filter LIVE = new Filter(null, null, null, null, false, null);
    public static final Filter SLOW_NOW = new Filter(null, null, null, null, true, null);

    public boolean restrictsEnds() {
        return address != null || port != null || place != null;
    }

    public boolean matches(Ends ends) {
        return (address == null || address.contains(ends.src()) || address.contains(ends.dst()))
            && (port == null || port == ends.sport() || port == ends.dport())
            && (place == null || place.equals(ends.place()));
    }

    public boolean matches(Limit verdict, boolean slow) {
        return (limit == null || limit == verdict) && (slow || !slowOnly);
    }
}
