package org.oko.tenants.stage;

import java.math.BigDecimal;
import java.util.List;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.stage.Progress;
import org.oko.pipeline.TenantUsage;

/**
 * How one tenant stands on one switch.
 *
 * @param reason in the operator's words, which may tell of others
 * @param revision of the holding that the status is about
 * @param usage null where the switch does not say
 */
public record Standing(String tenant, String id, Progress status, @Nullable String reason, String revision,
        List<String> notEnforced, @Nullable BigDecimal cpuPercent, @Nullable TenantUsage usage) {
    /** What the tenant may be told. */
    public Standing forTenant() {
        return reason == null ? this : new Standing(tenant, id, status, "the switch has not taken the last change, as "
            + "when its kernel refuses a program or has no room for its maps; the operator can see why", revision,
            notEnforced, cpuPercent, usage);
    }
}
