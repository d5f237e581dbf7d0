package org.oko.vswitch.linux;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The system calls that packet sockets need. Those on the packet path take bare addresses, so as not to allocate. */
final class Libc {
    static final int EPERM = 1;
    static final int MSG_TRUNC = 0x20;
    static final int MSG_DONTWAIT = 0x40;

    static {
        Native.register(Libc.class, Platform.C_LIBRARY_NAME);
    }

    private Libc() {
    }

    static native int socket(int domain, int type, int protocol);

    static native int bind(int socket, byte[] address, int length);

    static native int setsockopt(int socket, int level, int option, int[] value, int length);

    static native int getsockopt(int socket, int level, int option, int[] value, int[] length);

    static native int ioctl(int socket, long request, byte[] argument);

    static native long mmap(long address, long length, int protection, int flags, int socket, long offset);

    static native int munmap(long address, long length);

    static native int poll(long descriptors, long count, int milliseconds);

    static native int sendmmsg(int socket, long messages, int count, int flags);

    static native long recv(int socket, long buffer, long length, int flags);

    static native int eventfd(int initial, int flags);

    static native long read(int descriptor, long[] buffer, long length);

    static native long write(int descriptor, long[] buffer, long length);

    static native int close(int descriptor);

    static native String strerror(int number);

    static int check(int result, String action) throws IOException {
        if (result < 0) {
            int error = Native.getLastError();
            throw new IOException("Cannot " + action + ": " + strerror(error)
                + (error == EPERM ? " (run as root, or with CAP_NET_RAW and CAP_NET_ADMIN)" : ""));
        }
        return result;
    }

    static ByteBuffer allocate(int size) {
        return ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder());
    }

    static long address(ByteBuffer direct) {
        return Pointer.nativeValue(Native.getDirectBufferPointer(direct));
    }
}
