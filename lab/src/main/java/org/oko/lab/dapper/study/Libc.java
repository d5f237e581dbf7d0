package org.oko.lab.dapper.study;

import com.sun.jna.Native;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.oko.cli.FailedException;

/** The system calls that Java lacks: TUN devices, congestion control and {@code tcp_info}. For 64-bit Linux. */
final class Libc {
    static final int NONBLOCK = 0x800;
    static final int POLLIN = 1;
    static final int POLLOUT = 4;
    static final int SOL_SOCKET = 1;
    static final int SOL_TCP = 6;

    static {
        Native.register(Libc.class, "c");
    }

    private Libc() {
    }

    static native int open(String path, int flags);

    static native int ioctl(int fd, long request, byte[] argument);

    static native int ioctl(int fd, long request, long argument);

    static native long read(int fd, byte[] buffer, long count);

    static native long write(int fd, byte[] buffer, long count);

    static native int ppoll(int[] fds, long count, long[] timeout, long signals);

    static native int socket(int domain, int type, int protocol);

    static native int bind(int fd, byte[] address, int length);

    static native int listen(int fd, int backlog);

    static native int accept4(int fd, long address, long length, int flags);

    static native int connect(int fd, byte[] address, int length);

    static native int setsockopt(int fd, int level, int name, byte[] value, int length);

    static native int getsockopt(int fd, int level, int name, byte[] value, int[] length);

    static void setOption(int fd, int level, int name, int value) {
        check(setsockopt(fd, level, name, buffer(4).putInt(value).array(), 4), "set socket option " + name);
    }

    static ByteBuffer buffer(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.nativeOrder());
    }

    static int check(int result, String what) {
        if (result < 0) {
            throw new FailedException("cannot " + what + ": errno " + Native.getLastError());
        }
        return result;
    }
}
