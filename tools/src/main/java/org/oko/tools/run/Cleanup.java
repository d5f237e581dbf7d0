package org.oko.tools.run;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Closes, newest first, what is still open when this process exits, by Ctrl-C too. */
public final class Cleanup {
    private static final Deque<AutoCloseable> OPEN = new ConcurrentLinkedDeque<>();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Cleanup::closeAll, "cleanup"));
    }

    private Cleanup() {
    }

    public static <T extends AutoCloseable> T atExit(T resource) {
        OPEN.push(resource);
        return resource;
    }

    public static void forget(AutoCloseable resource) {
        OPEN.remove(resource);
    }

    private static void closeAll() {
        for (AutoCloseable next = OPEN.poll(); next != null; next = OPEN.poll()) {
            try {
                next.close();
            } catch (Exception e) {
                System.err.println("oko: could not clean up: " + e.getMessage());
            }
        }
    }
}
