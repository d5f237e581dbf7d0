package org.oko.vswitch.flow;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.oko.pipeline.Match;
import org.oko.pipeline.Tenancy;

/**
 * What a controller has said of a stage, apart from its rules.
 *
 * @param traffic a packet meets the stage if one of these matches it, or if there are none
 * @param clearedMetadata the bits that are 0 when a packet enters
 * @param failsClosed whether it drops its traffic while it is broken
 * @param tenancy if there is one, it says which packets meet the stage and when, and the order and traffic do not
 */
public record StageHeader(int id, String name, int order, List<Match> traffic, long clearedMetadata,
        boolean failsClosed, Optional<Tenancy> tenancy) {
    public static final Comparator<StageHeader> IN_ORDER =
        Comparator.comparing(StageHeader::order, Integer::compareUnsigned).thenComparing(StageHeader::name);

    public StageHeader {
        traffic = List.copyOf(traffic);
    }

    public StageHeader(int id, String name, int order, List<Match> traffic, long clearedMetadata, boolean failsClosed) {
        this(id, name, order, traffic, clearedMetadata, failsClosed, Optional.empty());
    }

    /** A tenant's stage has metadata of its own, which tells the direction. */
    public long clearedOnEntry() {
        return tenancy.isPresent() ? 0 : clearedMetadata;
    }
}
