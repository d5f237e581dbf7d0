package org.oko.compiler.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.cli.Output;
import org.oko.p0f.Database;
import org.oko.p0f.Fingerprint;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Print the p0f signature and the likely operating system of each SYN in a capture.")
public final class FingerprintCommand implements Callable<Integer> {
    /** One SYN. {@code fuzzy} says that the database names it without an exact match. */
    record Row(long frame, String rawSig, @Nullable String os, boolean fuzzy) {
    }

    @Mixin
    private final Output output = new Output();
    @Parameters(paramLabel = "CAPTURE", description = "A pcap or pcapng file, compressed or not.")
    private Path capture = Path.of("");
    @Option(names = "--synack", description = "Look at SYN+ACKs instead of SYNs.")
    private boolean synAck;
    @Option(names = "--database", paramLabel = "p0f.fp", description = "Default: that of the installed p0f.")
    private @Nullable Path databaseFile;

    @Override
    public Integer call() throws IOException {
        Database database = databaseFile == null ? Database.installed() : Inputs.database(databaseFile);
        if (database.entries().isEmpty()) {
            output.progress("warning: no p0f.fp found, so no system is named; install p0f or give --database");
        }
        Inputs.eachFrame(capture, output, frame -> Fingerprint.of(frame.buffer(), 0, frame.length())
            .filter(packet -> packet.synAck() == synAck).ifPresent(packet -> report(frame.number(), packet, database)));
        return 0;
    }

    private void report(long frame, Fingerprint packet, Database database) {
        Optional<Database.Entry> entry = database.closest(packet);
        var row = new Row(frame, packet.rawSig(), entry.map(known -> known.label().toString()).orElse(null),
            entry.isPresent() && !entry.get().signature().matches(packet));
        output.report(row, frame + "\t" + row.rawSig() + "\t" + (entry.isEmpty() ? "unknown" : row.os())
            + (row.fuzzy() ? " (fuzzy)" : ""));
    }
}
