package org.oko.systemtests.operator;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.oko.lab.Cache;
import org.oko.tools.run.Child;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Restconf;

/** Debian's Prometheus, Alertmanager and rsyslog, on loopback, as {@code ./oko test} has unpacked them. */
final class MonitoringPeers implements AutoCloseable {
    static final Path RULES = Installation.root().resolve("packaging/monitoring/alerts.yml");

    private static final String HOST = "127.0.0.1";
    private static final ObjectMapper JSON = new ObjectMapper();

    final String alertmanager;
    final String syslogOverUdp;
    final String syslogOverTcp;

    private final Path folder;
    private final String prometheus;
    private final List<Child> servers = new ArrayList<>();

    MonitoringPeers(Path folder) throws IOException {
        this.folder = folder;
        InetAddress host = InetAddress.getByName(HOST);
        try (var first = new ServerSocket(0, 1, host); var second = new ServerSocket(0, 1, host);
                var third = new ServerSocket(0, 1, host); var fourth = new DatagramSocket(0, host)) {
            prometheus = HOST + ":" + first.getLocalPort();
            alertmanager = HOST + ":" + second.getLocalPort();
            syslogOverTcp = HOST + ":" + third.getLocalPort();
            syslogOverUdp = HOST + ":" + fourth.getLocalPort();
        }
    }

    static String unpacked(String file) {
        return Cache.folder("monitoring", empty -> {
            throw new IOException("Prometheus, Alertmanager and rsyslog are missing; ./oko test fetches them");
        }).resolve(file).toString();
    }

    /** Prometheus scrapes as this user, and marks the alerts that it passes on. */
    void start(Restconf viewer) throws IOException {
        servers.add(Child.start(List.of(unpacked("usr/bin/prometheus-alertmanager"), "--cluster.listen-address=",
            "--web.listen-address=" + alertmanager, "--storage.path=" + folder.resolve("alertmanager"),
            "--config.file=" + write("alertmanager.yml", "{route: {receiver: nobody}, receivers: [{name: nobody}]}"))));
        servers.add(Child.start(List.of(unpacked("usr/bin/prometheus"), "--web.listen-address=" + prometheus,
            "--storage.tsdb.path=" + folder.resolve("prometheus"), "--rules.alert.resend-delay=1s",
            "--config.file=" + write("prometheus.yml", """
                global: {scrape_interval: 1s, evaluation_interval: 1s, external_labels: {via: prometheus}}
                rule_files: ['%s']
                alerting: {alertmanagers: [{static_configs: [{targets: ['%s']}]}]}
                scrape_configs:
                  - job_name: oko
                    metrics_path: /metrics/
                    basic_auth: {username: %s, password_file: '%s'}
                    static_configs: [{targets: ['%s']}]
                """.formatted(RULES, alertmanager, viewer.user(), write("password", viewer.password()),
                URI.create(viewer.baseUrl()).getAuthority())))));
        servers.add(Child.start(List.of(unpacked("usr/sbin/rsyslogd"), "-n", "-iNONE", "-M" + rsyslogModules(),
            "-f" + write("rsyslog.conf", """
                module(load="imudp") input(type="imudp" address="%1$s" port="%2$s")
                module(load="imtcp") input(type="imtcp" address="%1$s" port="%3$s")
                module(load="mmpstrucdata")
                template(name="line" type="string" string="%%jsonmesg%%\\n")
                action(type="mmpstrucdata")
                action(type="omfile" file="%4$s" template="line")
                """.formatted(HOST, syslogOverUdp.split(":")[1], syslogOverTcp.split(":")[1], write("syslog", ""))))));
    }

    /** The alerts that fire, or none while Alertmanager is starting. */
    List<JsonNode> alerts() {
        return get(alertmanager + "/api/v2/alerts").valueStream().toList();
    }

    /** Each message as rsyslog has parsed it. */
    List<JsonNode> syslog() throws IOException {
        String text = Files.readString(folder.resolve("syslog"));
        return JSON.readerFor(JsonNode.class).<JsonNode>readValues(text.substring(0, text.lastIndexOf('\n') + 1))
            .readAll();
    }

    /** Throws the words of a server that has ended. */
    void checkAlive() {
        servers.stream().filter(server -> !server.alive()).forEach(server -> {
            throw new IllegalStateException(server.output());
        });
    }

    private static JsonNode get(String url) {
        try (var in = URI.create("http://" + url).toURL().openStream()) {
            return JSON.readTree(in);
        } catch (IOException starting) {
            return MissingNode.getInstance();
        }
    }

    private static Path rsyslogModules() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of(unpacked("usr/lib")))) {
            return files.filter(file -> file.endsWith("imtcp.so")).findAny().orElseThrow().getParent();
        }
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    @Override
    public void close() {
        servers.forEach(Child::kill);
    }
}
