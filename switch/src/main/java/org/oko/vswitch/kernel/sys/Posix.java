package org.oko.vswitch.kernel.sys;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.nio.file.Path;
import org.eclipse.jdt.annotation.Nullable;

/** The C library's calls. */
public final class Posix {
    private static final long BPF = Platform.isARM() ? 280 : 321;
    private static final long MEMBARRIER = Platform.isARM() ? 283 : 324;
    private static final int MEMBARRIER_GLOBAL = 1;
    private static final int NEW_NETWORK = 0x40000000;
    private static final long BPF_FILE_SYSTEM = 0xcafe4a11L;

    static {
        Native.register(Posix.class, Platform.C_LIBRARY_NAME);
    }

    private Posix() {
    }

    public static int pageSize() {
        return getpagesize();
    }

    /** Returns once every program that was running at the call has ended. False if the kernel cannot do that. */
    public static boolean awaitRunningPrograms() {
        return syscall(MEMBARRIER, MEMBARRIER_GLOBAL, null, 0) == 0;
    }

    /** Moves this thread, and the threads and processes that it starts, to a new and empty network namespace. */
    public static void leaveNetwork() {
        check(unshare(NEW_NETWORK), "make a network namespace");
    }

    /** It asks the kernel what is there: the list of mounts misleads where they are stacked, as in containers. */
    public static void ensureBpfMounted(Path directory) {
        long[] description = new long[32];
        check(statfs(directory.toString(), description), "examine " + directory);
        if (description[0] != BPF_FILE_SYSTEM) {
            check(mount("bpf", directory.toString(), "bpf", 0, "mode=700"), "mount a BPF file system at " + directory);
        }
    }

    /** The result, or the negated error number. */
    static int bpf(int command, Pointer attributes, int size) {
        int result = (int) syscall(BPF, command, attributes, size);
        return result < 0 ? -Native.getLastError() : result;
    }

    static int check(int result, String action) {
        if (result < 0) {
            throw new KernelException(action, Native.getLastError(), "");
        }
        return result;
    }

    static native long mmap(long address, long length, int protection, int flags, int descriptor, long offset);

    static native int munmap(long address, long length);

    static native int poll(int[] descriptor, long count, int milliseconds);

    static native int socket(int domain, int type, int protocol);

    static native long sendto(int socket, byte[] data, long length, int flags, byte[] address, int addressLength);

    static native int ioctl(int socket, long request, Pointer argument);

    static native int close(int descriptor);

    static native String strerror(int number);

    private static native long syscall(long number, long first, @Nullable Pointer second, long third);

    private static native int getpagesize();

    private static native int statfs(String path, long[] description);

    private static native int unshare(int flags);

    private static native int mount(String source, String target, String type, long flags, String options);
}
