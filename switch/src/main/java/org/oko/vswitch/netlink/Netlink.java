package org.oko.vswitch.netlink;

import com.sun.jna.Native;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.oko.vswitch.kernel.sys.KernelException;
import org.oko.vswitch.kernel.sys.MapHandle;
import org.oko.vswitch.kernel.sys.Posix;

/** A netlink socket, in the network namespace of the thread that opened it. Any thread may ask through it. */
final class Netlink implements AutoCloseable {
    static final int ROUTING = 0;
    static final int GENERIC = 16;
    static final int CREATE = 0x400;

    private static final int AF_NETLINK = 16;
    private static final int HEADER = 16;
    private static final int REQUEST_AND_ACKNOWLEDGE = 1 | 4;
    private static final int INTERRUPTED = 0x10;
    private static final int DUMP = 0x300;
    private static final int ERROR = 2;
    private static final int DONE = 3;
    private static final int OPTIONS = 270;
    private static final int SHORT_ERRORS = 10;
    private static final int EXPLAINED_ERRORS = 11;
    private static final int DO_NOT_WAIT = 0x40;
    private static final int EINTR = 4;
    private static final int EAGAIN = 11;
    private static final int READABLE = 1;
    private static final int DUMP_ATTEMPTS = 5;

    private final int socket;
    private final byte[] buffer = new byte[1 << 15];
    private boolean disturbed;
    private boolean closed;

    /** The groups are the kinds of event that it hears. A socket that hears any is not for asking. */
    Netlink(int protocol, int groups) {
        socket = Posix.check(Posix.socket(AF_NETLINK, Posix.RAW_CLOSE_ON_EXEC, protocol), "open a netlink socket");
        IntStream.of(SHORT_ERRORS, EXPLAINED_ERRORS)
            .forEach(option -> Posix.setsockopt(socket, OPTIONS, option, new int[] {1}, Integer.BYTES));
        byte[] address = MapHandle.ints(AF_NETLINK, 0, groups);
        Posix.check(Posix.bind(socket, address, address.length), "bind a netlink socket");
    }

    /** Returns the answers. The action completes "Cannot" in the error. */
    synchronized List<Message> ask(String action, int type, int flags, byte[]... parts) {
        byte[] body = Message.join(parts);
        byte[] request =
            Message.join(MapHandle.ints(HEADER + body.length, type | (flags | REQUEST_AND_ACKNOWLEDGE) << 16, 0, 0),
                body);
        byte[] kernel = MapHandle.ints(AF_NETLINK, 0, 0);
        Posix.check((int) Posix.sendto(closed ? -1 : socket, request, request.length, 0, kernel, kernel.length),
            action);
        List<Message> answers = new ArrayList<>();
        while (answers.isEmpty() || answers.getLast().type() != ERROR && answers.getLast().type() != DONE) {
            if (!receive(0, answers::add) && Native.getLastError() != EINTR) {
                Posix.check(-1, action);
            }
        }
        Message last = answers.removeLast();
        int error = last.bytes().getInt(0);
        if (error < 0) {
            String reason = last.type() == ERROR ? last.after(Integer.BYTES + HEADER).text(1) : "";
            throw new KernelException(action, -error, reason.isEmpty() ? "" : " (" + reason + ")");
        }
        return answers;
    }

    /** A list that changes while it is read may lack entries. It is read again, but not for ever. */
    synchronized List<Message> list(String action, int type, byte[]... parts) {
        for (int attempt = 1;; attempt++) {
            disturbed = false;
            List<Message> answers = ask(action, type, DUMP, parts);
            if (!disturbed || attempt == DUMP_ATTEMPTS) {
                return answers;
            }
        }
    }

    /** Waits at most this long for events, and passes on those that are there. False if some were lost. */
    boolean poll(int milliseconds, Consumer<Message> reader) {
        Posix.poll(new int[] {socket, READABLE}, 1, milliseconds);
        boolean more = true;
        while (more) {
            more = receive(DO_NOT_WAIT, reader);
        }
        return Native.getLastError() == EAGAIN;
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            Posix.close(socket);
        }
    }

    private boolean receive(int flags, Consumer<Message> reader) {
        int length = (int) Posix.recv(socket, buffer, buffer.length, flags);
        ByteBuffer read = ByteBuffer.wrap(Arrays.copyOf(buffer, Math.max(length, 0))).order(ByteOrder.LITTLE_ENDIAN);
        for (int at = 0; at < length; at += Message.padded(read.getInt(at))) {
            disturbed |= (read.getChar(at + 6) & INTERRUPTED) != 0;
            reader.accept(new Message(read.getChar(at + 4), read.slice(at + HEADER, read.getInt(at) - HEADER)));
        }
        return length >= 0;
    }
}
