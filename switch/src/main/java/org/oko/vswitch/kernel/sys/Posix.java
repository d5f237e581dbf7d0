package org.oko.vswitch.kernel.sys;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.eclipse.jdt.annotation.Nullable;

/** The C library's calls. */
public final class Posix {
    public static final int RAW_CLOSE_ON_EXEC = 3 | 0x80000;
    public static final int UNIX_DATAGRAMS = 2 | 0x80000;

    private static final int READ_ONLY_CLOSE_ON_EXEC = 0x80000;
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

    /** Does work in another network namespace, on a short-lived thread. A socket stays where it was made. */
    public static <T> T inNamespace(Path namespace, Callable<T> work) throws IOException {
        FutureTask<T> task = new FutureTask<>(() -> {
            int handle = openToRead(namespace);
            try {
                check(setns(handle, NEW_NETWORK), "enter " + namespace);
            } finally {
                close(handle);
            }
            return work.call();
        });
        Thread.ofPlatform().start(task);
        try {
            return task.get();
        } catch (ExecutionException e) {
            throw new IOException(e.getCause().getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("Interrupted in " + namespace, e);
        }
    }

    /** Tells this thread's network namespace from all others. Names and indexes of interfaces hold only within it. */
    public static String namespace() throws IOException {
        return Files.readSymbolicLink(Path.of("/proc/thread-self/ns/net")).toString().replaceAll("\\D", "");
    }

    public static int openToRead(Path file) {
        return check(open(file.toString(), READ_ONLY_CLOSE_ON_EXEC), "open " + file);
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

    public static int check(int result, String action) {
        if (result < 0) {
            throw new KernelException(action, Native.getLastError(), "");
        }
        return result;
    }

    static native long mmap(long address, long length, int protection, int flags, int descriptor, long offset);

    static native int munmap(long address, long length);

    public static native int poll(int[] descriptor, long count, int milliseconds);

    public static native int socket(int domain, int type, int protocol);

    public static native long sendto(int socket, byte[] data, long length, int flags, byte[] address, int size);

    public static native long recv(int socket, byte[] data, long length, int flags);

    public static native int bind(int socket, byte[] address, int length);

    public static native int setsockopt(int socket, int level, int option, int[] value, int length);

    public static native int ioctl(int socket, long request, Pointer argument);

    public static native int close(int descriptor);

    static native int fcntl(int descriptor, int command, long argument);

    static native String strerror(int number);

    private static native long syscall(long number, long first, @Nullable Pointer second, long third);

    private static native int getpagesize();

    private static native int statfs(String path, long[] description);

    private static native int open(String path, int flags);

    private static native int setns(int descriptor, int type);

    private static native int unshare(int flags);

    private static native int mount(String source, String target, String type, long flags, String options);
}
