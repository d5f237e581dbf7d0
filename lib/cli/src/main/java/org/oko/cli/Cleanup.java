package org.oko.cli;

import java.io.IOException;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Closes, newest first, what is still open when this process exits, by Ctrl-C too. */
public final class Cleanup {
    /** Starts a process and records it. */
    @FunctionalInterface
    public interface Start {
        void run() throws IOException;
    }

    private static final Deque<AutoCloseable> OPEN = new ConcurrentLinkedDeque<>();
    private static boolean exiting;

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Cleanup::closeAll, "cleanup"));
    }

    private Cleanup() {
    }

    public static <T extends AutoCloseable> T atExit(T resource) {
        OPEN.push(resource);
        return resource;
    }

    /** For what the other resources may need while they close, such as a scratch folder, however new it is. */
    public static void afterAllOthers(AutoCloseable resource) {
        OPEN.addLast(resource);
    }

    public static void forget(AutoCloseable resource) {
        OPEN.remove(resource);
    }

    /** Starts a process that would outlive this one, unless the cleanup has begun and would miss it. */
    public static synchronized void startUnlessExiting(Start start) throws IOException {
        if (exiting) {
            throw new FailedException("interrupted");
        }
        start.run();
    }

    private static void closeAll() {
        synchronized (Cleanup.class) {
            exiting = true;
        }
        for (AutoCloseable next = OPEN.poll(); next != null; next = OPEN.poll()) {
            try {
                next.close();
            } catch (Exception e) {
                System.err.println("oko: could not clean up: " + e.getMessage());
            }
        }
    }
}
