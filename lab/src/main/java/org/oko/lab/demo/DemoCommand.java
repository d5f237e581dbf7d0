package org.oko.lab.demo;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Thresholds;
import org.oko.cli.BadInputException;
import org.oko.cli.FailedException;
import org.oko.cli.Output;
import org.oko.lab.Lab;
import org.oko.lab.OpenVSwitch;
import org.oko.lab.SwitchKind;
import org.oko.packet.CaptureFormatException;
import org.oko.packet.CaptureReader;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Folders;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Secrets;
import org.oko.tools.run.Settings;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Boot controller, sidecar and switch, send a flood among ordinary traffic, and report what got "
    + "through. As root the traffic comes from Linux hosts in namespaces; otherwise it is generated and replayed.")
public final class DemoCommand implements Callable<Integer> {
    @Mixin
    private final Output output = new Output();

    @Option(names = "--exit", description = "Stop everything after the report, instead of waiting for Ctrl-C.")
    private boolean exit;
    @Option(names = "--switch", paramLabel = "KIND", description = "jvm, kernel, or upstream (needs OKO_HOME). "
        + "Default: kernel for root where its preflight passes, else jvm.")
    private Optional<SwitchKind> chosenKind = Optional.empty();
    @Option(names = "--pcap", paramLabel = "FILE",
        description = "Replay this capture at its own pace instead, with anti-DDoS alone protecting every destination.")
    private Optional<Path> pcap = Optional.empty();
    @Option(names = "--out", paramLabel = "FILE", description = "Write what got through as a pcap.")
    private Optional<Path> out = Optional.empty();
    @Option(names = "--threshold", paramLabel = "PACKETS",
        description = "Packets a second from which anti-DDoS sees a flood, of any vector. Default: 1000.")
    private long threshold = Thresholds.DEFAULT.coldStart();

    @Override
    public Integer call() throws IOException, InterruptedException {
        checkOptions();
        Duration length = pcap.isPresent() ? lengthOf(pcap.orElseThrow()) : Duration.ofSeconds(Scene.SECONDS);
        SwitchKind kind = chosenKind.orElseGet(DemoCommand::bestKind);
        Settings settings = Settings.on(Installation.defaultAddress());

        output.progress("Booting OpenDaylight and the compiler sidecar...");
        try (Controller controller = Controller.temporary(settings).start()) {
            var apps = new Apps(controller.restconf());
            apps.startAntiDdos(threshold);
            if (pcap.isEmpty()) {
                apps.startFirewall();
                apps.startDapper();
            }
            output.progress("Connecting the " + kind.name().toLowerCase(Locale.ROOT) + " switch...");
            try (Traffic traffic = connect(kind, length, controller)) {
                apps.awaitActive();
                output.progress("The rules are active. Sending traffic for about " + (length.toSeconds() + 1)
                    + " s...");
                Traffic.Crossing crossing = traffic.run();
                if (out.isPresent()) {
                    Files.copy(crossing.received(), out.orElseThrow(), StandardCopyOption.REPLACE_EXISTING);
                }
                Report report = pcap.isPresent() ? Report.ofCapture(crossing, apps) : Report.ofScene(crossing, apps);
                report.add("switch", kind.name().toLowerCase(Locale.ROOT));
                if (!exit) {
                    report.add("dashboard_url", controller.dashboardUrl()).add("user", Secrets.ADMIN)
                        .add("password", controller.secrets().password(Secrets.ADMIN));
                }
                report.print(output);
                if (!exit) {
                    output.progress("\nOpen the dashboard, or the console: oko console --state " + controller.state()
                        + "\nCtrl-C stops everything.");
                    Thread.currentThread().join();
                }
            }
        }
        return 0;
    }

    private void checkOptions() throws IOException {
        if (threshold < 1 || threshold > Remedy.MAX_RATE) {
            throw new BadInputException("--threshold takes 1 to " + Remedy.MAX_RATE + " packets a second");
        }
        SwitchKind kind = chosenKind.orElse(SwitchKind.JVM);
        if (kind == SwitchKind.OVS) {
            throw new BadInputException("Open vSwitch runs no programs; choose jvm, kernel or upstream");
        }
        if (kind == SwitchKind.UPSTREAM) {
            OpenVSwitch.upstreamHome();
        }
        if (kind != SwitchKind.JVM && !Lab.permitted()) {
            throw new FailedException("that switch runs in network namespaces, which needs root");
        }
        if (out.isPresent()) {
            Path file = out.orElseThrow().toAbsolutePath();
            if (Files.isDirectory(file) || !Files.isWritable(file.resolve("..").normalize())) {
                throw new BadInputException("cannot write the file " + file);
            }
            if (pcap.isPresent() && Files.exists(file) && Files.isSameFile(file, pcap.orElseThrow())) {
                throw new BadInputException("--out would overwrite the capture that --pcap reads");
            }
        }
    }

    private static SwitchKind bestKind() {
        if (!Lab.permitted()) {
            return SwitchKind.JVM;
        }
        try (Lab probe = Lab.create("probe")) {
            List<String> preflight = Installation.oko("switch", "--datapath", "kernel", "--preflight",
                "--interface", probe.host("probe").switchPort());
            return probe.switchHost().run(preflight.toArray(String[]::new)).ok() ? SwitchKind.KERNEL : SwitchKind.JVM;
        }
    }

    private Traffic connect(SwitchKind kind, Duration length, Controller controller) throws IOException {
        if (pcap.isEmpty() && Lab.permitted()) {
            return new LiveHosts(kind, controller.okoPort());
        }
        Path folder = Folders.temporary("oko-demo");
        Path capture = pcap.isPresent() ? pcap.orElseThrow() : GeneratedScene.write(folder.resolve("scene.pcap"));
        return kind == SwitchKind.JVM ? new Replay(capture, length, folder, controller.okoPort())
            : new LabReplay(capture, length, kind, controller.okoPort());
    }

    /** Reads the capture to its end, so that a bad one is refused before anything boots. */
    private static Duration lengthOf(Path capture) throws IOException {
        try (CaptureReader in = CaptureReader.open(capture)) {
            long first = in.next() ? in.timeNanos() : 0;
            long last = first;
            while (in.next()) {
                last = Math.max(last, in.timeNanos());
            }
            return Duration.ofNanos(last - first);
        } catch (CaptureFormatException e) {
            throw new BadInputException(capture + ": " + e.getMessage(), e);
        }
    }
}
