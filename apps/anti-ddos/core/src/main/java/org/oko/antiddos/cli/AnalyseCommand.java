package org.oko.antiddos.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.oko.antiddos.core.engine.OfflineDefence;
import org.oko.antiddos.core.model.Anatomy;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.MitigationReport;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Response;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Thresholds;
import org.oko.cli.BadInputException;
import org.oko.cli.Output;
import org.oko.p0f.Database;
import org.oko.packet.CaptureFormatException;
import org.oko.packet.CaptureReader;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs the detector over a capture, as if a switch in front of every address had seen it. */
@Command(description = "Name the attacks in a capture, with their vectors and the signatures that would stop them.")
public final class AnalyseCommand implements Callable<Integer> {
    private static final long FRAMES_A_PROGRESS_LINE = 1_000_000;

    @Parameters(paramLabel = "CAPTURE", description = "A pcap or pcapng file, gzipped or not.")
    private Path file;
    @Option(names = "--threshold", paramLabel = "PACKETS",
        description = "The packets a second from which any vector is a flood. Default: 1000.")
    private long threshold = Thresholds.DEFAULT.coldStart();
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
        try (CaptureReader capture = CaptureReader.open(file)) {
            long attacks = capture.next() ? analyse(capture) : 0;
            if (capture.wasCutOff()) {
                output.progress("warning: " + file + " ends in the middle of a frame");
            }
            output.text(capture.number() + " frames, " + attacks + (attacks == 1 ? " attack" : " attacks") + " at "
                + threshold + " packets a second or more");
        } catch (CaptureFormatException e) {
            throw new BadInputException(file + ": " + e.getMessage());
        }
        return 0;
    }

    private long analyse(CaptureReader capture) throws IOException {
        long first = capture.timeNanos();
        Service everything = Service.of("capture", "0.0.0.0/0", "::/0").with(Thresholds.DEFAULT.withAll(threshold))
            .with(Response.DEFAULT.withAllVectors(false));
        try (var defence = new OfflineDefence(everything, Database.installed(), first)) {
            long origin = defence.nanos();
            do {
                defence.passes(capture.timeNanos() - first + origin, capture.frame());
                if (capture.number() % FRAMES_A_PROGRESS_LINE == 0) {
                    output.progress(capture.number() + " frames");
                }
            } while (capture.next());
            long last = TimeUnit.NANOSECONDS.toMillis(defence.nanos());
            List<Attack> attacks = defence.finish();
            attacks.forEach(attack -> print(attack, TimeUnit.NANOSECONDS.toMillis(origin), last));
            return attacks.size();
        }
    }

    private void print(Attack attack, long first, long last) {
        Anatomy anatomy = attack.anatomy();
        Found found = new Found(Math.max(0, attack.start() - first) / 1000.0,
            (Math.min(attack.end(), last) - first) / 1000.0,
            attack.vectors().stream().map(Anatomy.Vector::name).toList(), attack.victims(), attack.peakRate(),
            anatomy.peakBits(), attack.dropped(), attack.mitigations().stream().map(Stop::of).toList(),
            anatomy.sources(), anatomy.sourcePorts(), anatomy.ports());
        String headline = String.format(Locale.ROOT, "%.1f s to %.1f s: %s on %s, at up to %d packets and %.1f Mbit a "
            + "second", found.start, found.end, String.join(", ", found.vectors), String.join(" ", found.victims),
            found.packetsPerSecond, found.bitsPerSecond / 1e6);
        output.report(found, headline + found.signatures.stream().map(Stop::lines).collect(Collectors.joining()));
    }
}
