package org.oko.antiddos.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.oko.antiddos.core.model.Anatomy;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.MitigationReport;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Response;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Thresholds;
import org.oko.cli.BadInputException;
import org.oko.cli.Output;
import org.oko.packet.CaptureFormatException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs the detector over a capture, as if a switch had seen it. */
@Command(description = "Name the attacks in a capture, with their vectors and the signatures that would stop them.")
public final class AnalyseCommand implements Callable<Integer> {
    @Parameters(paramLabel = "CAPTURE", description = "A pcap or pcapng file, compressed or not.")
    private Path file;
    @Option(names = "--threshold", paramLabel = "PACKETS",
        description = "The packets a second from which any vector is a flood. Default: 1000.")
    private long threshold = Thresholds.DEFAULT.coldStart();
    @Option(names = "--protect", paramLabel = "PREFIX", split = ",",
        description = "The addresses of your own side. Default: all.")
    private List<String> protect = new ArrayList<>();
    @Option(names = "--mirrored", description = "A mirror made the capture: look inside tunnels, and skip copies.")
    private boolean mirrored;
    @Mixin
    private Output output;

    record Stop(String vector, String signature, String treatment, long rateLimit, boolean automatic, String reason,
            long dropped) {
        static Stop of(MitigationReport report) {
            Remedy remedy = report.mitigation().remedy();
            return new Stop(remedy.vector(), remedy.signature(), remedy.drops() ? "drop" : "rate-limit",
                remedy.rateLimit(), report.mitigation().enforced(), remedy.reason(), report.dropped());
        }

        String lines() {
            return "\n  " + vector + ": " + signature + "\n    "
                + (automatic ? treatment + ", " + dropped + " dropped" : "left to the operator") + ": " + reason;
        }
    }

    /** Times are seconds from the capture's first frame. */
    record Found(double start, double end, List<String> vectors, List<String> victims, long packetsPerSecond,
            long bitsPerSecond, long dropped, List<Stop> signatures, List<Anatomy.Share> topSources,
            List<Anatomy.Share> topSourcePorts, List<Anatomy.Share> topPorts) {
    }

    @Override
    public Integer call() throws IOException {
        if (threshold < 1 || threshold > Remedy.MAX_RATE) {
            throw new BadInputException("--threshold takes 1 to " + Remedy.MAX_RATE + " packets a second");
        }
        if (Files.isDirectory(file)) {
            throw new BadInputException(file + " is a folder, not a capture");
        }
        try {
            Replay replay = replay(protect.isEmpty() ? List.of("0.0.0.0/0", "::/0") : protect);
            List<String> victims = protect.isEmpty() && Files.isRegularFile(file) ? replay.answeringVictims()
                : List.of();
            if (!victims.isEmpty()) {
                output.progress("The victims' answers are in the capture, so it is read again with --protect "
                    + String.join(",", victims));
                replay = replay(victims);
            }
            print(replay);
        } catch (CaptureFormatException e) {
            throw new BadInputException(file + ": " + e.getMessage());
        }
        return 0;
    }

    private Replay replay(List<String> prefixes) throws IOException {
        Service service;
        try {
            service = Service.of("capture", prefixes.stream().map(String::strip).toArray(String[]::new));
        } catch (IllegalArgumentException e) {
            throw new BadInputException("--protect: " + e.getMessage());
        }
        return Replay.of(file, mirrored, service.with(Thresholds.DEFAULT.withAll(threshold))
            .with(Response.DEFAULT.withAllVectors(false)), output::progress);
    }

    private void print(Replay replay) {
        int attacks = replay.attacks().size();
        replay.attacks().forEach(attack -> print(attack, replay.first(), replay.last()));
        replay.notes().lines(output.json()).forEach(output::progress);
        if (attacks > 0 && !replay.seesAnswers()) {
            output.progress("warning: no packet in " + file + " was seen answered. With one direction only, a crowd "
                + "or a tunnel can look like a flood");
        }
        output.text(replay.notes().frames() + " frames, " + attacks + (attacks == 1 ? " attack" : " attacks") + " at "
            + threshold + " packets a second or more");
    }

    private void print(Attack attack, long first, long last) {
        Anatomy anatomy = attack.anatomy();
        Found found = new Found(Math.max(0, attack.start() - first) / 1000.0,
            (Math.min(attack.end(), last) - first) / 1000.0,
            attack.vectors().stream().map(Anatomy.Vector::name).toList(), attack.victims(), attack.peakRate(),
            anatomy.peakBits(), attack.dropped(), attack.mitigations().stream().map(Stop::of).toList(),
            anatomy.sources(), anatomy.sourcePorts(), anatomy.ports());
        String headline = String.format(Locale.ROOT, "%.1f s to %.1f s: %s on %s, at up to %d packets and %.1f Mbit a "
            + "second", found.start, found.end, String.join(", ", found.vectors),
            String.join(" ", found.victims) + (found.victims.size() < Attack.MAX_VICTIMS ? "" : " and maybe more"),
            found.packetsPerSecond, found.bitsPerSecond / 1e6);
        output.report(found, headline + found.signatures.stream().map(Stop::lines).collect(Collectors.joining()));
    }
}
