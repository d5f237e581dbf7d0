package org.oko.vswitch.cli;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.oko.vswitch.kernel.sys.Posix;

/** The little that the switch has to do with systemd. Without it, none of this does anything. */
final class Systemd {
    /** The directory that the package's unit uses. */
    static final Path STATE = Path.of("/var/lib/oko-switch");

    private static final String UNIT = "oko-switch.service";
    private static final short AF_UNIX = 1;

    private Systemd() {
    }

    /** Lets what is ordered after the unit start. */
    static void notifyReady() {
        String name = System.getenv("NOTIFY_SOCKET");
        if (name == null) {
            return;
        }
        byte[] path = name.replaceFirst("^@", "\0").getBytes(StandardCharsets.UTF_8);
        byte[] address = ByteBuffer.allocate(Short.BYTES + path.length).order(ByteOrder.nativeOrder()).putShort(AF_UNIX)
            .put(path).array();
        byte[] message = "READY=1".getBytes(StandardCharsets.UTF_8);
        int socket = Posix.socket(AF_UNIX, Posix.UNIX_DATAGRAMS, 0);
        Posix.sendto(socket, message, message.length, 0, address, address.length);
        Posix.close(socket);
    }

    /** Whether the unit would start a switch with this directory at boot. */
    static boolean startsAtBoot(Path state) {
        return state.toAbsolutePath().normalize().equals(STATE) && systemctl("is-enabled", "--quiet");
    }

    static boolean isActive() {
        return systemctl("is-active", "--quiet");
    }

    static boolean start() {
        return systemctl("start");
    }

    private static boolean systemctl(String... arguments) {
        try {
            return new ProcessBuilder(Stream.of(new String[] {"systemctl"}, arguments, new String[] {UNIT})
                .flatMap(Stream::of).toList()).redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start().waitFor() == 0;
        } catch (IOException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
