package org.oko.tenants.stage;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Leaves;
import org.oko.app.stage.Progress;
import org.oko.bpf.Target;
import org.oko.pipeline.TenantUsage;

/**
 * How one tenant stands on one switch.
 *
 * @param reason in the operator's words, which may tell of others
 * @param revision of the holding that the status is about
 * @param target which object of a program the switch runs
 * @param lackedPorts the tenant's ports that the switch is known not to have
 * @param usage null where the switch does not say
 */
public record Standing(String tenant, String id, Progress status, @Nullable String reason, String revision,
        Target target, List<String> lackedPorts, List<String> notEnforced,
        @JsonFormat(shape = JsonFormat.Shape.STRING) @Nullable BigDecimal cpuPercent, @Nullable TenantUsage usage) {
    /** The one refusal that a tenant meets often, and that tells of nothing but its own program. */
    private static final Pattern ABOUT_THE_STACK =
        Pattern.compile("The program uses \\d+ bytes of stack, and the kernel datapath leaves it \\d+");

    /** As the model has it. */
    public Leaves leaves() {
        return Leaves.of("id", id).with("status", status).with("reason", reason).with("not-enforced", notEnforced)
            .with("cpu-percent", cpuPercent == null ? null : cpuPercent.toPlainString()).with("usage", usage);
    }

    /** What the tenant may be told. */
    public Standing forTenant() {
        if (reason == null) {
            return this;
        }
        Matcher stack = ABOUT_THE_STACK.matcher(reason);
        return as(status, stack.find() ? stack.group() : "the switch has not taken all of the last change, as when "
            + "its kernel refuses a program or a map is too full for the kept entries. New rules may be in force all "
            + "the same. The operator can see why");
    }

    Standing as(Progress progress, @Nullable String why) {
        return new Standing(tenant, id, progress, why, revision, target, lackedPorts, notEnforced, cpuPercent, usage);
    }
}
