package org.oko.lab.demo;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.SwitchKind;
import org.oko.lab.dapper.LabTraffic;
import org.oko.packet.CaptureReader;
import org.oko.packet.PcapWriter;
import org.oko.tools.run.Child;
import org.oko.tools.run.Wait;

/** The scene played by Linux hosts: curl against a web server, three slow downloads, and a flood from hping3. */
final class LiveHosts implements Traffic {
    private static final String SYNS = "tcp[tcpflags] & (tcp-syn|tcp-ack) == tcp-syn";
    private static final Duration LIMIT = Duration.ofMinutes(2);

    private final Lab lab = Lab.create("client", "server", "attacker");
    private final Host client = lab.host("client");
    private final Host server = lab.host("server");
    private final Host attacker = lab.host("attacker");

    LiveHosts(SwitchKind kind, InetSocketAddress controller) throws IOException {
        Path pages = Files.createDirectory(lab.folder().resolve("pages"));
        Files.writeString(pages.resolve("index.html"), "<h1>Still online</h1>\n");
        server.start(Path.of(System.getProperty("java.home"), "bin", "jwebserver").toString(),
            "-J-XX:TieredStopAtLevel=1", "-b", Scene.SERVER, "-p", Integer.toString(Scene.WEB), "-o", "none",
            "-d", pages.toString());
        lab.startSwitch(kind, controller);
        Wait.until("the lab's web server", LIMIT, () -> server.listens(Scene.WEB));
    }

    @Override
    public Crossing run() throws IOException {
        for (Host host : List.of(client, attacker)) {
            Wait.until("a ping through the switch", LIMIT, () -> host.run("ping", "-c1", "-W1", Scene.SERVER).ok());
        }
        List<Recorder> senders = List.of(record(client, "out"), record(attacker, "out"));
        Recorder receiver = record(server, "in");

        LabTraffic downloads = LabTraffic.start(client, server, Scene.SLOW_SENDER, LIMIT);
        Child browsing = client.start("curl", "--silent", "--noproxy", "*", "--max-time", "5", "--rate", "10/s",
            "-H", "Connection: close", "http://" + Scene.SERVER + "/?visit=[1-" + 10 * Scene.SECONDS + "]");
        client.run("curl", "--silent", "--noproxy", "*", "--max-time", "1.5",
            "http://" + Scene.SERVER + ":" + Scene.FORBIDDEN);
        attacker.run("hping3", "-q", "-n", "-S", "--rand-source", "-I", "eth0", "-p", Integer.toString(Scene.WEB),
            "-i", "u" + Scene.FLOOD_GAP_MICROS, "-c", Integer.toString(Scene.FLOOD_SYNS), Scene.SERVER);
        browsing.finish(LIMIT);
        downloads.close();

        Path sent = lab.folder().resolve("sent.pcap");
        try (PcapWriter out = PcapWriter.create(sent)) {
            for (Recorder sender : senders) {
                try (CaptureReader in = CaptureReader.open(sender.stop())) {
                    while (in.next()) {
                        out.write(in.timeNanos(), in.frame());
                    }
                }
            }
        }
        return new Crossing(sent, receiver.stop());
    }

    @Override
    public void close() {
        lab.close();
    }

    private Recorder record(Host host, String direction) {
        return new Recorder(host, direction, SYNS, 128, lab.folder().resolve(host.name() + ".pcap"));
    }
}
