package org.oko.vswitch.kernel.sys;

/** A system call failed. */
public final class KernelException extends RuntimeException {
    public static final int EPERM = 1;
    public static final int ENOENT = 2;
    public static final int ENODEV = 19;
    public static final int ENOSPC = 28;

    private static final long serialVersionUID = 1L;

    private final int errno;

    public KernelException(String action, int errno, String detail) {
        super("Cannot " + action + ": " + Posix.strerror(errno) + detail);
        this.errno = errno;
    }

    public int errno() {
        return errno;
    }
}
