package org.oko.lab.dapper;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.oko.lab.Host;
import org.oko.lab.dapper.TcpSimulator.Trouble;
import org.oko.tools.run.Child;
import org.oko.tools.run.Installation;

/** Three real downloads between two hosts of a lab, one for each {@link Trouble}, on ports in that order. */
public final class LabTraffic implements AutoCloseable {
    private static final String TABLE = "oko_lossy_path";
    private static final Duration PAUSE = Duration.ofMillis(50);
    private static final int CHUNK = 6000;
    private static final int READER_BUFFER = 32 << 10;

    private final Host client;
    private final List<Child> ends = new ArrayList<>();

    private LabTraffic(Host client) {
        this.client = client;
    }

    /** Starts the downloads from {@code firstPort} and the two ports after it. They end by themselves. */
    public static LabTraffic start(Host client, Host server, int firstPort, Duration duration) {
        LabTraffic traffic = new LabTraffic(client);
        // With no delay on the path, loss alone would still let gigabits through, so the client also polices the rate.
        String lossy = "tcp sport " + port(firstPort, Trouble.LOSSY_PATH) + " meta length > 200 ";
        client.check("nft", "add table inet " + TABLE + "; add chain inet " + TABLE
            + " in { type filter hook input priority 0; }; add rule inet " + TABLE + " in " + lossy
            + "numgen random mod 100 < 3 drop; add rule inet " + TABLE + " in " + lossy
            + "limit rate over 250 kbytes/second drop");
        for (Host host : List.of(server, client)) {
            traffic.ends.add(host.start(Installation.java(LabTraffic.class.getName(),
                host == server ? "serve" : "fetch",
                server.ipv4(), Integer.toString(firstPort), Long.toString(duration.toSeconds())))
                .awaitOutput("ready", Duration.ofMinutes(1)));
        }
        return traffic;
    }

    public static int port(int firstPort, Trouble trouble) {
        return firstPort + trouble.ordinal();
    }

    @Override
    public void close() {
        ends.forEach(Child::kill);
        client.run("nft", "delete", "table", "inet", TABLE);
    }

    /** One end: {@code serve|fetch SERVER FIRST_PORT SECONDS}. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        InetAddress server = InetAddress.getByName(arguments[1]);
        for (Trouble trouble : Trouble.values()) {
            InetSocketAddress address = new InetSocketAddress(server, port(Integer.parseInt(arguments[2]), trouble));
            if ("serve".equals(arguments[0])) {
                ServerSocket listener = new ServerSocket(address.getPort(), 1, server);
                inBackground(() -> serve(listener, trouble));
            } else {
                inBackground(() -> fetch(address, trouble));
            }
        }
        System.out.println("ready");
        Thread.sleep(Duration.ofSeconds(Long.parseLong(arguments[3])));
    }

    private interface Transfer {
        void run() throws IOException;
    }

    private static void inBackground(Transfer transfer) {
        Thread.ofPlatform().daemon().start(() -> {
            try {
                transfer.run();
            } catch (IOException e) {
                System.out.println("a download ended: " + e.getMessage());
            }
        });
    }

    private static void serve(ServerSocket listener, Trouble trouble) throws IOException {
        try (listener; Socket socket = listener.accept()) {
            OutputStream out = socket.getOutputStream();
            byte[] chunk = new byte[CHUNK];
            while (socket.isConnected()) {
                out.write(chunk);
                pauseIf(trouble == Trouble.SLOW_SENDER);
            }
        }
    }

    private static void fetch(InetSocketAddress server, Trouble trouble) throws IOException {
        try (Socket socket = new Socket()) {
            if (trouble == Trouble.SLOW_READER) {
                socket.setReceiveBufferSize(READER_BUFFER);
            }
            socket.connect(server);
            InputStream in = socket.getInputStream();
            byte[] chunk = new byte[CHUNK];
            while (in.readNBytes(chunk, 0, CHUNK) == CHUNK) {
                pauseIf(trouble == Trouble.SLOW_READER);
            }
        }
    }

    private static void pauseIf(boolean slow) {
        if (slow) {
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }
}
