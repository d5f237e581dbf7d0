package org.oko.plugin.odl.mdsal;

import java.util.regex.Pattern;
import org.eclipse.jdt.annotation.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices the death of a thread that writes a shard's journal. Controller 11.0.2 does not, and waits for ever. */
public final class JournalWriters implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(JournalWriters.class);
    private static final Pattern WRITER = Pattern.compile(".+-shard-.+-writer-\\d+");

    private final Thread.@Nullable UncaughtExceptionHandler former = Thread.getDefaultUncaughtExceptionHandler();
    private volatile boolean died;

    public JournalWriters() {
        Thread.setDefaultUncaughtExceptionHandler(this::ended);
    }

    public boolean oneHasDied() {
        return died;
    }

    private void ended(Thread thread, Throwable cause) {
        if (WRITER.matcher(thread.getName()).matches()) {
            died = true;
        }
        if (former == null) {
            LOG.error("The thread {} has died", thread.getName(), cause);
        } else {
            former.uncaughtException(thread, cause);
        }
    }

    @Override
    public void close() {
        Thread.setDefaultUncaughtExceptionHandler(former);
    }
}
