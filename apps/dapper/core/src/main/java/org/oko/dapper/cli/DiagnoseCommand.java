package org.oko.dapper.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.oko.cli.BadInputException;
import org.oko.cli.Output;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.live.Config;
import org.oko.dapper.core.offline.CaptureDiagnosis;
import org.oko.dapper.core.offline.ParallelDiagnosis;
import org.oko.dapper.core.program.DapperProgram;
import org.oko.dapper.core.query.Export;
import org.oko.dapper.core.report.CaptureReport;
import org.oko.dapper.core.report.Connections;
import org.oko.packet.CaptureFormatException;
import org.oko.packet.CaptureReader;
import org.oko.packet.mend.MendedCapture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code oko diagnose}. */
@Command(name = "diagnose",
    description = "Say whether the sender, the network or the receiver limited each TCP connection of a capture.")
public final class DiagnoseCommand implements Callable<Integer> {
    private static final long FRAMES_BETWEEN_PROGRESS = 5_000_000;
    private static final long SLOW_BELOW_BPS = Config.DEFAULT.slowBelowBps();

    @Parameters(paramLabel = "CAPTURE", description = "A pcap or pcapng file, compressed or not.")
    private Path file;

    @Option(names = "--csv", description = "Print CSV with a header line.")
    private boolean csv;

    @Option(names = "--html", paramLabel = "FILE", description = "Also write a report with charts to this file.")
    private Optional<Path> html = Optional.empty();

    @Mixin
    private Output output;

    private final CaptureReport report = new CaptureReport();
    private long flows;

    static {
        // Loading the program takes as long as parsing the command line, so they run side by side.
        Thread.ofPlatform().daemon().start(ParallelDiagnosis::prepare);
    }

    @Override
    public Integer call() throws IOException {
        if (csv && output.json()) {
            throw new BadInputException("give either --csv or --json");
        }
        if (html.isPresent()) {
            requireWritable(html.get());
        }
        try (CaptureReader reader = CaptureReader.open(file); ParallelDiagnosis diagnosis =
                new ParallelDiagnosis(html.isPresent() ? Connections.SAMPLES : 0, SLOW_BELOW_BPS, this::print)) {
            diagnose(CaptureDiagnosis.mend(reader), diagnosis);
        } catch (CaptureFormatException e) {
            throw new BadInputException(file + ": " + e.getMessage());
        }
        return 0;
    }

    /** Before the work, and so that a slip such as {@code --html *.pcap} costs no capture. */
    private static void requireWritable(Path page) throws IOException {
        Path folder = page.toAbsolutePath().getParent();
        if (folder == null || Files.isDirectory(page) || !Files.isDirectory(folder)) {
            throw new BadInputException("--html takes a file in a folder that exists, unlike " + page);
        }
        if (Files.isRegularFile(page) && isCapture(page)) {
            throw new BadInputException("--html names the report to write, and " + page + " is a capture");
        }
    }

    private static boolean isCapture(Path candidate) throws IOException {
        try {
            CaptureReader.open(candidate).close();
            return true;
        } catch (CaptureFormatException e) {
            return false;
        }
    }

    private void diagnose(MendedCapture capture, ParallelDiagnosis diagnosis) throws IOException {
        if (csv) {
            output.line(Export.csvHeader());
        }
        Optional<String> overflow;
        try {
            for (long told = 0; diagnosis.read(capture);) {
                if (capture.frames() - told >= FRAMES_BETWEEN_PROGRESS) {
                    told += FRAMES_BETWEEN_PROGRESS;
                    output.progress(told + " frames read");
                }
            }
        } finally {
            // What came before a damaged record is still worth having.
            overflow = overflow(diagnosis.finish());
            overflow.ifPresent(output::progress);
            capture.notes().lines(output.json()).forEach(output::progress);
        }
        if (flows == 0 && !csv) {
            output.text("No TCP data in " + capture.frames() + " frames.");
        }
        if (html.isPresent()) {
            List<String> caveats = Stream.concat(overflow.stream(),
                capture.notes().notes().stream().map(note -> note.sentence() + ".")).toList();
            Files.writeString(html.get(),
                report.report(String.valueOf(file.getFileName()), capture.frames(), SLOW_BELOW_BPS, caveats).html());
        }
    }

    private void print(Detail detail) {
        flows++;
        if (html.isPresent()) {
            report.add(detail);
        }
        Summary flow = detail.summary();
        output.line(csv ? Export.csvLine(flow) : output.json() ? Export.jsonLine(flow) : Export.text(flow));
    }

    private static Optional<String> overflow(List<DapperProgram.Totals> totals) {
        long untracked = totals.stream().mapToLong(DapperProgram.Totals::untrackedPackets).sum();
        long counted = totals.stream().mapToLong(DapperProgram.Totals::refusedPromotions).sum();
        return untracked + counted == 0 ? Optional.empty()
            : Optional.of("The capture has more connections at once than the tables hold: " + untracked
                + " packets were left out, and " + counted + " were only counted.");
    }
}
