package org.oko.firewall.core.history;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Page;
import org.oko.app.Paging;
import org.oko.app.history.History;
import org.oko.app.history.Period;
import org.oko.app.history.Retention;
import org.oko.firewall.core.policy.Flow;
import org.oko.firewall.core.state.FlowFilter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The latest denials of this node's switches. The oldest make room. Thread-safe. It touches the disk at first use, so
 * that a full disk never keeps a policy from a switch.
 */
public final class DenialLog implements AutoCloseable {
    public static final Retention RETENTION = new Retention(Duration.ofDays(365), 64 << 20);

    private static final Logger LOG = LoggerFactory.getLogger(DenialLog.class);

    private final Path folder;
    private final Retention retention;
    private final History<Denial> history;
    private boolean imported;
    private boolean failing;
    private boolean closed;

    /** A packet that was denied, or in log-only mode would have been. The tracker's own checks name no rule. */
    public record Denial(Instant time, String switchId, String zone, Flow flow, String reason, @Nullable String rule,
            boolean enforced) {
    }

    /** A switch that is null fits all. */
    public record Query(@Nullable String switchId, FlowFilter flows, Period period) {
    }

    public DenialLog(Path folder, Retention retention) {
        this.folder = folder;
        this.retention = retention;
        history = new History<>(folder.resolve("denials"), new DenialFormat());
    }

    /** Enforces the retention even if there are none. */
    public synchronized void add(List<Denial> denials) {
        try {
            if (!closed) {
                history().append(denials, System.currentTimeMillis(), retention);
            }
            failing = false;
        } catch (IOException e) {
            if (!failing) {
                LOG.warn("Denials are not being logged", e);
            }
            failing = true;
        }
    }

    /** The newest denials, up to the end of the page. */
    public synchronized Page<Denial> search(Query query, Paging paging) {
        Page.Builder<Denial> found = new Page.Builder<>(Comparator.comparing(Denial::time).reversed(), paging);
        history().search(query.period, query.flows.address(), denial -> {
            if ((query.switchId == null || query.switchId.equals(denial.switchId))
                    && query.flows.matches(denial.zone, denial.flow)) {
                found.add(denial);
            }
        });
        return found.build();
    }

    private History<Denial> history() {
        if (!imported) {
            imported = true;
            DatabaseImport.run(folder, history);
        }
        return history;
    }

    @Override
    public synchronized void close() {
        closed = true;
        history.close();
    }
}
