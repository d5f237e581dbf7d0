package org.oko.tools.run;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.oko.antiddos.core.bgp.SpeakerFolder;
import org.oko.cli.Cleanup;
import org.oko.cli.FailedException;

/** One controller node, known by its state folder: Karaf, its sidecar and any BGP speaker, running or not. */
public final class Controller implements AutoCloseable {
    private static final Duration BOOT_LIMIT = Duration.ofMinutes(8);
    private static final String SETTINGS = "settings.json";

    private final Path home;
    private final Path state;
    private final Settings settings;
    private final Daemon karaf;
    private final Daemon sidecar;
    private final Daemon speaker;
    private final HttpClient http;

    public Controller(Path state, Settings settings) {
        this(Installation.karafHome(), state, settings);
    }

    /** A node that runs another Karaf distribution than ours. */
    public Controller(Path home, Path state, Settings settings) {
        this.home = home;
        this.state = state.toAbsolutePath().normalize();
        this.settings = settings;
        karaf = new Daemon(this.state, "controller");
        sidecar = new Daemon(this.state, "sidecar");
        speaker = new Daemon(this.state, "speaker");
        var client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).proxy(HttpClient.Builder.NO_PROXY)
            .connectTimeout(Duration.ofSeconds(10));
        if (!settings.tls().isEmpty()) {
            client.sslContext(new TlsStores(Path.of(settings.tls())).clientContext());
        }
        http = client.build();
    }

    /** The node in a state folder, with the settings of its last start. */
    public static Controller in(Path state) {
        try {
            return new Controller(state, Settings.load(state.resolve(SETTINGS)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A node with empty state, not yet started, that is killed and deleted when this process exits. */
    public static Controller temporary(Settings settings) {
        return Cleanup.atExit(new Controller(Folders.temporary("oko-state"), settings));
    }

    public Path state() {
        return state;
    }

    /** Karaf's own folder, with {@code etc}, {@code log}, the datastore and {@code oko-data}. */
    public Path base() {
        return state.resolve("controller");
    }

    public Path logFile() {
        return base().resolve("log/karaf.log");
    }

    public Settings settings() {
        return settings;
    }

    public Secrets secrets() {
        return new Secrets(state.resolve("secrets"));
    }

    public Daemon karaf() {
        return karaf;
    }

    public Daemon sidecar() {
        return sidecar;
    }

    public Daemon speaker() {
        return speaker;
    }

    /** Where Oko switches connect. */
    public InetSocketAddress okoPort() {
        return new InetSocketAddress(settings.reachableAddress(), Settings.OKO_PORT);
    }

    /** Where plain OpenFlow switches connect. */
    public InetSocketAddress plainPort() {
        return new InetSocketAddress(settings.reachableAddress(), Settings.PLAIN_PORT);
    }

    public String dashboardUrl() {
        return settings.httpUrl() + "/oko/";
    }

    /** A client that is logged in as the administrator. */
    public Restconf restconf() {
        return new Restconf(http, settings.httpUrl(), Secrets.ADMIN, secrets().password(Secrets.ADMIN));
    }

    /** Starts whichever of Karaf and the sidecar is not running, and returns when both are ready. */
    public Controller start() {
        return launch().awaitReady();
    }

    /** Starts them without waiting, as the members of a new cluster must. */
    public Controller launch() {
        if (!Files.isDirectory(home)) {
            throw new FailedException("the Karaf distribution is missing from " + home);
        }
        try {
            boolean bootKaraf = !karaf.running();
            if (!settings.bgp().isEmpty() && !speaker.running()) {
                Speaker.check(Path.of(settings.bgp()));
            }
            if (bootKaraf) {
                requireFree(settings.address(), Settings.HTTP_PORT, Settings.OKO_PORT);
                requireFree(settings.localAddress(), Settings.CONSOLE_PORT, 8182, 2550, 1099);
                // A cluster has one address for these two, which another member on this machine may hold.
                if (settings.members().isEmpty()) {
                    requireFree(settings.address(), Settings.PLAIN_PORT);
                    requireFree(settings.localAddress(), 6633);
                }
                Folders.createPrivate(state);
                secrets().generate();
                new KarafBase(home, base(), settings, secrets()).write();
                new ClusterFiles(base()).write(settings, Settings.load(state.resolve(SETTINGS)));
                settings.save(state.resolve(SETTINGS));
            }
            if (!sidecar.running()) {
                requireFree(settings.localAddress(), Settings.COMPILER_PORT);
                sidecar.start(new ProcessBuilder(Installation.java("org.oko.compiler.server.Main",
                    "--address", settings.localAddress(), "--port", Integer.toString(Settings.COMPILER_PORT),
                    "--token-file", secrets().tokenFile().toString())));
            }
            launchSpeaker();
            if (bootKaraf) {
                karaf.start(karafProgram("karaf", List.of("server")));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return this;
    }

    private void launchSpeaker() throws IOException {
        Path folder = SpeakerFolder.in(base()).path();
        if (settings.bgp().isEmpty()) {
            speaker.stop();
            Folders.delete(folder);
        } else if (!speaker.running()) {
            Folders.createPrivate(folder);
            speaker.start(new ProcessBuilder(Installation.java(Speaker.class.getName(), folder.toString(),
                settings.bgp())));
        }
    }

    public Controller awaitReady() {
        Wait.until("the controller; see " + logFile(), BOOT_LIMIT, () -> {
            if (!karaf.running()) {
                throw new FailedException("the controller stopped; see " + logFile() + "\n"
                    + karaf.output().replaceAll("\\s*\\d+% \\[[=> ]*]", "").strip());
            }
            // Karaf stays up when its boot features fail, and only says so.
            karaf.output().lines().filter(line -> line.matches(".*(Unable to resolve root|No matching features).*"))
                .findFirst().ifPresent(line -> {
                    throw new FailedException("the controller cannot install its features: " + line);
                });
            Condition now = condition();
            if (!now.reason().isEmpty()) {
                throw new FailedException(now.reason());
            }
            return now.ready();
        });
        Wait.until("the sidecar", BOOT_LIMIT, () -> {
            if (!sidecar.running()) {
                throw new FailedException("the sidecar stopped: " + sidecar.output().strip());
            }
            return accepts(new InetSocketAddress(settings.localAddress(), Settings.COMPILER_PORT));
        });
        return this;
    }

    /** What {@code /health/} says, or {@code starting} while it or RESTCONF does not answer. */
    public record Condition(String status, String reason) {
        private static final Condition STARTING = new Condition("starting", "");

        public boolean ready() {
            return status.equals("ready");
        }
    }

    public Condition condition() {
        try {
            Restconf restconf = restconf();
            Restconf.Answer health = restconf.send("GET", "/health/", "");
            if (health.ok() ? !restconf.send("GET", "/rests/yang-library-version", "").ok()
                    : !health.body().startsWith("{\"status\"")) {
                return Condition.STARTING;
            }
            return new Condition(health.json().path("status").asText(), health.json().path("reason").asText());
        } catch (UncheckedIOException notListening) {
            return Condition.STARTING;
        }
    }

    public boolean ready() {
        return condition().ready();
    }

    /** Runs Karaf console commands, one a line, and returns what they print. */
    public String console(String commands) {
        return tryConsole(commands).output();
    }

    public Child.Result tryConsole(String commands) {
        Child.Result result = Child.start(consoleClient("-b")).send(commands).finish(Duration.ofMinutes(5));
        return new Child.Result(result.status(), result.output().replaceAll("\u001B\\[[0-9;?]*[a-zA-Z]|\r", ""));
    }

    ProcessBuilder consoleClient(String... options) {
        var arguments = new ArrayList<>(List.of("-h", settings.localAddress(),
            "-a", Integer.toString(Settings.CONSOLE_PORT), "-u", Secrets.ADMIN,
            "-k", secrets().consoleKey().toString()));
        arguments.addAll(List.of(options));
        ProcessBuilder client = karafProgram("client", arguments);
        client.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        return client;
    }

    /** Shuts the processes down in order. The routers then drop what the speaker has announced. */
    public void stop() {
        karaf.stop();
        sidecar.stop();
        speaker.stop();
    }

    /** Kills the processes. What the controller has accepted survives this too. */
    @Override
    public void close() {
        karaf.kill();
        sidecar.kill();
        speaker.kill();
        // A temporary node's folder is about to go, and a failed test needs its log.
        String logs = System.getProperty("oko.logs");
        if (logs != null && Files.exists(logFile())) {
            try {
                Files.copy(logFile(), Files.createDirectories(Path.of(logs)).resolve(settings.address() + ".log"),
                    StandardCopyOption.REPLACE_EXISTING);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private ProcessBuilder karafProgram(String name, List<String> arguments) {
        var command = new ArrayList<>(List.of(home.resolve("bin").resolve(name).toString()));
        command.addAll(arguments);
        var builder = new ProcessBuilder(command).directory(base().toFile());
        builder.environment().putAll(Map.of("JAVA_HOME", System.getProperty("java.home"),
            "KARAF_BASE", base().toString(), "KARAF_LOG", base().resolve("log").toString(), "KARAF_EXEC", "exec",
            "CHECK_ROOT_INSTANCE_RUNNING", "false",
            "KARAF_OPTS", "-Dkaraf.shutdown.port=-1 -Djava.net.preferIPv4Stack=true",
            "JAVA_OPTS", "-Xms512m -Xmx2g " + String.join(" ", Installation.javaOptions())));
        return builder;
    }

    private static void requireFree(String address, int... ports) {
        for (int port : ports) {
            try (var probe = new ServerSocket()) {
                probe.bind(new InetSocketAddress(address, port));
            } catch (IOException e) {
                throw new FailedException("cannot listen on port " + port + " of " + address + " (" + e.getMessage()
                    + "). Stop what uses it ('oko down' stops an earlier 'oko up'), or set OKO_ADDRESS to another "
                    + "address, such as 127.0.0.2", e);
            }
        }
    }

    private static boolean accepts(InetSocketAddress address) {
        try (var socket = new Socket()) {
            socket.connect(address, 1000);
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
