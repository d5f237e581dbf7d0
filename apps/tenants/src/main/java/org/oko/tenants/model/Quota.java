package org.oko.tenants.model;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.math.BigDecimal;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.Tenancy;

/** What a tenant may use. The shares are percent of each core. */
public record Quota(int programs, long instructions, long mapBytes, int rules, long eventsPerSecond,
        long sentBytesPerSecond, double guaranteedCpu, double greatestCpu) {
    /** As the model has them. */
    public static final Quota DEFAULT = new Quota(4, 30_000, 32 << 20, 500, 1000, 12_500_000, 0.05, 100);

    /** One quota, with its use if that is a count. */
    public record Line(String name, @JsonFormat(shape = JsonFormat.Shape.STRING) BigDecimal limit,
            @Nullable Long used) {
        Line(String name, double limit, @Nullable Long used) {
            this(name, BigDecimal.valueOf(Math.round(limit * 100), 2), used);
        }
    }

    public List<Line> lines(Holding holding) {
        return List.of(new Line("programs", programs, (long) holding.programs().size()),
            new Line("instructions", instructions, holding.sum(TenantProgram::instructions)),
            new Line("map-bytes", mapBytes, holding.sum(TenantProgram::mapBytes)),
            new Line("rules", rules, holding.rules().size()), new Line("events-per-second", eventsPerSecond, null),
            new Line("sent-bytes-per-second", sentBytesPerSecond, null),
            new Line("guaranteed-cpu", guaranteedCpu, null), new Line("greatest-cpu", greatestCpu, null));
    }

    /** Refuses a change that grows past a quota. A tenant whose quota was lowered can still work its way down. */
    public void admit(Holding before, Holding after) {
        Iterator<Line> earlier = lines(before).iterator();
        for (Line line : lines(after)) {
            long now = Objects.requireNonNullElse(earlier.next().used(), 0L);
            long wanted = Objects.requireNonNullElse(line.used(), 0L);
            if (wanted > line.limit().longValue() && wanted > now) {
                throw new IllegalArgumentException("the quota '%s' is %d; %d are in use, and this change needs %d%s"
                    .formatted(line.name(), line.limit().longValue(), now, wanted, line.name().equals("rules")
                        ? ", since a rule counts once for each IP version and each aligned block of ports" : ""));
            }
        }
    }

    static int share(double percent) {
        return (int) Math.round(percent * Tenancy.WHOLE_CORE / 100);
    }
}
