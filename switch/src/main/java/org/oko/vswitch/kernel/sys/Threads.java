package org.oko.vswitch.kernel.sys;

/** For threads that use the kernel's memory or descriptors, which must not be freed under them. */
public final class Threads {
    private Threads() {
    }

    /** Waits for the thread to end even if this one is interrupted. */
    public static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
