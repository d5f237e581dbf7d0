package org.oko.plugin.events.sink;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.oko.app.Names;
import org.oko.plugin.api.Event;
import org.oko.plugin.events.ledger.Notice;

/** RFC 5424 messages: one in each datagram (RFC 5426), or with their lengths before them on TCP (RFC 6587). */
record Syslog(URI url, String host) implements Format {
    /** The most that RFC 5424 asks every receiver to take. */
    static final int MAX_BYTES = 2048;

    private static final int MAX_DATA_BYTES = 1400;
    private static final int DEFAULT_PORT = 514;
    private static final int MAX_PORT = 65_535;
    private static final int DAEMON = 3;
    /** Oko has no enterprise number, so this is the one that RFC 5612 sets aside. */
    private static final String DATA_ID = "oko@32473";
    /** So many fit in a socket's buffer, and so a write cannot wait for a receiver that does not read. */
    private static final int IN_A_CONNECTION = 16;
    private static final int REFUSAL_WAIT_MS = 50;

    static URI parse(String name, String url) {
        String problem = "";
        try {
            URI uri = new URI(url.strip());
            if (uri.getHost() != null && uri.getPort() != 0 && uri.getPort() <= MAX_PORT
                    && ("udp".equalsIgnoreCase(uri.getScheme()) || "tcp".equalsIgnoreCase(uri.getScheme()))) {
                return uri;
            }
        } catch (URISyntaxException e) {
            problem = ": " + e.getReason() + " at index " + e.getIndex();
        }
        throw new IllegalArgumentException("'" + name + "' needs udp://HOST:PORT or tcp://HOST:PORT" + problem);
    }

    /** Asks the kernel, because the JDK would ask the name service. */
    static Syslog at(URI url) {
        try {
            String host = Files.readString(Path.of("/proc", "sys", "kernel", "hostname")).strip();
            return new Syslog(url, host.matches("[!-~]+") ? host : "-");
        } catch (IOException e) {
            return new Syslog(url, "-");
        }
    }

    @Override
    public List<Message> messages(List<Notice> notices) {
        return Lists.partition(notices, IN_A_CONNECTION).stream()
            .map(part -> new Message(part.size(), () -> send(part.stream().map(this::encode).toList()))).toList();
    }

    private void send(List<byte[]> messages) throws Undelivered {
        try {
            InetSocketAddress receiver = new InetSocketAddress(InetAddress.getByName(url.getHost()),
                url.getPort() < 0 ? DEFAULT_PORT : url.getPort());
            if ("udp".equalsIgnoreCase(url.getScheme())) {
                sendDatagrams(receiver, messages);
            } else {
                sendStream(receiver, messages);
            }
        } catch (IOException e) {
            throw Undelivered.because(e);
        }
    }

    private static void sendDatagrams(InetSocketAddress receiver, List<byte[]> messages) throws IOException {
        try (DatagramSocket socket = new DatagramSocket()) {
            socket.connect(receiver);
            for (byte[] message : messages) {
                socket.send(new DatagramPacket(message, message.length));
            }
            socket.setSoTimeout(REFUSAL_WAIT_MS);
            socket.receive(new DatagramPacket(new byte[1], 1));
        } catch (SocketTimeoutException e) {
            // Silence is the best that UDP can say. A closed port would have been reported.
        }
    }

    /** A connection for each lot: a write to an old one succeeds although the receiver has gone. */
    private static void sendStream(InetSocketAddress receiver, List<byte[]> messages) throws IOException {
        try (Socket socket = new Socket()) {
            socket.setSendBufferSize(2 * IN_A_CONNECTION * MAX_BYTES);
            socket.connect(receiver, (int) Outlet.TIMEOUT.toMillis());
            socket.setSoTimeout((int) Outlet.TIMEOUT.toMillis());
            OutputStream frames = new BufferedOutputStream(socket.getOutputStream());
            for (byte[] message : messages) {
                frames.write((message.length + " ").getBytes(US_ASCII));
                frames.write(message);
            }
            frames.flush();
            socket.shutdownOutput();
            // A receiver closes its side once it has read all.
            if (socket.getInputStream().read() >= 0) {
                throw new IOException("it answers, which no syslog receiver does");
            }
        }
    }

    private byte[] encode(Notice notice) {
        Event event = notice.event();
        // A receiver takes the message for UTF-8 only after this mark, and shows the mark if it is not needed.
        String mark = US_ASCII.newEncoder().canEncode(event.message()) ? "" : "\ufeff";
        String line = "<" + (DAEMON * 8 + severity(notice)) + ">1 " + Instant.ofEpochMilli(notice.time()) + " " + host
            + " oko - " + event.kind().name() + " " + data(notice) + " " + mark + event.kind().name() + " "
            + Names.of(notice.state()) + ": " + event.message();
        ByteBuffer bytes = ByteBuffer.allocate(MAX_BYTES);
        // Stops before the first character that does not fit.
        UTF_8.newEncoder().encode(CharBuffer.wrap(line), bytes, true);
        return Arrays.copyOf(bytes.array(), bytes.position());
    }

    private static int severity(Notice notice) {
        return notice.state() == Notice.State.CLEARED ? 5 : switch (notice.event().kind().severity()) {
            case CRITICAL -> 2;
            case WARNING -> 4;
            case INFO -> 6;
        };
    }

    /** A field that does not fit is left out whole. */
    private static String data(Notice notice) {
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put("id", notice.id());
        fields.put("state", Names.of(notice.state()));
        fields.put("node", notice.node());
        notice.event().allFields().forEach(fields::putIfAbsent);
        StringBuilder data = new StringBuilder("[" + DATA_ID);
        fields.forEach((name, value) -> {
            String field = " " + name + "=\"" + value.replaceAll("[\"\\\\\\]]", "\\\\$0") + "\"";
            if ((data + field).getBytes(UTF_8).length <= MAX_DATA_BYTES) {
                data.append(field);
            }
        });
        return data + "]";
    }
}
