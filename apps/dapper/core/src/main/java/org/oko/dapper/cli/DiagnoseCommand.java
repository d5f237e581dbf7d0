package org.oko.dapper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.oko.cli.BadInputException;
import org.oko.cli.Output;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.live.Config;
import org.oko.dapper.core.offline.CaptureDiagnosis;
import org.oko.dapper.core.program.DapperProgram;
import org.oko.dapper.core.query.Export;
import org.oko.packet.CaptureFormatException;
import org.oko.packet.CaptureReader;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code oko diagnose}. */
@Command(name = "diagnose",
    description = "Say whether the sender, the network or the receiver limited each TCP connection of a capture.")
public final class DiagnoseCommand implements Callable<Integer> {
    private static final long FRAMES_BETWEEN_PROGRESS = 5_000_000;

    @Parameters(paramLabel = "CAPTURE", description = "A pcap or pcapng file, gzipped or not.")
    private Path file;

    @Option(names = "--csv", description = "Print CSV with a header line.")
    private boolean csv;

    @Mixin
    private Output output;

    // Verifying and compiling the program takes as long as parsing the command line, so they run side by side.
    private final CompletableFuture<CaptureDiagnosis> loading = CompletableFuture.supplyAsync(
        () -> new CaptureDiagnosis(0, Config.DEFAULT.slowBelowBps(), flow -> print(flow.summary())));
    private long flows;

    @Override
    public Integer call() throws IOException {
        if (csv && output.json()) {
            throw new BadInputException("give either --csv or --json");
        }
        try (CaptureReader capture = CaptureReader.open(file)) {
            diagnose(capture);
        } catch (CaptureFormatException e) {
            throw new BadInputException(file + ": " + e.getMessage());
        }
        return 0;
    }

    private void diagnose(CaptureReader capture) throws IOException {
        CaptureDiagnosis diagnosis = loading.join();
        if (csv) {
            output.line(Export.csvHeader());
        }
        try {
            while (diagnosis.read(capture, FRAMES_BETWEEN_PROGRESS)) {
                output.progress(capture.number() + " frames read");
            }
        } finally {
            // What came before a damaged record is still worth having.
            warn(diagnosis.finish());
        }
        if (capture.wasCutOff()) {
            output.progress("The capture ends inside a record, after frame " + capture.number() + ".");
        }
        if (flows == 0 && !csv) {
            output.text("No TCP data in " + capture.number() + " frames.");
        }
    }

    private void print(Summary flow) {
        flows++;
        output.line(csv ? Export.csvLine(flow) : output.json() ? Export.jsonLine(flow) : Export.text(flow));
    }

    private void warn(DapperProgram.Totals totals) {
        if (totals.untrackedPackets() + totals.refusedPromotions() > 0) {
            output.progress("The capture has more connections at once than the tables hold: "
                + totals.untrackedPackets() + " packets were left out, and " + totals.refusedPromotions()
                + " were only counted.");
        }
    }
}
