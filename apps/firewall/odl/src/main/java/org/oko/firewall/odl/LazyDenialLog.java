package org.oko.firewall.odl;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.oko.firewall.core.history.DenialLog;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens the denial log at first use, so that a full disk or a damaged file never keeps a policy from a switch. */
final class LazyDenialLog implements Supplier<DenialLog>, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LazyDenialLog.class);

    private final Path folder;
    private Optional<DenialLog> log = Optional.empty();
    private boolean failing;
    private boolean closed;

    LazyDenialLog(Path folder) {
        this.folder = folder;
    }

    @Override
    public synchronized DenialLog get() {
        if (closed) {
            throw new IllegalStateException("The firewall is stopping");
        }
        log = log.or(() -> Optional.of(new DenialLog(folder, DenialLog.CAPACITY)));
        return log.orElseThrow();
    }

    synchronized void add(List<DenialLog.Denial> denials) {
        try {
            get().add(denials);
            failing = false;
        } catch (IllegalStateException e) {
            if (!failing && !closed) {
                LOG.warn("Denials are not being logged", e);
            }
            failing = true;
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        log.ifPresent(DenialLog::close);
    }
}
