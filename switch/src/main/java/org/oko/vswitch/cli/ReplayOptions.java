package org.oko.vswitch.cli;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.oko.cli.BadInputException;
import org.oko.cli.FailedException;
import org.oko.cli.Output;
import org.oko.packet.CaptureFormatException;
import org.oko.packet.CaptureReader;
import org.oko.packet.PcapWriter;
import org.oko.vswitch.Replay;
import org.oko.vswitch.Switch;
import org.oko.vswitch.agent.Agent;
import org.oko.vswitch.agent.AgentSettings;
import org.oko.vswitch.agent.Status;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.datapath.WallClock;
import org.oko.vswitch.jvm.JvmDatapath;
import picocli.CommandLine.Option;

/** Runs the switch on a capture. */
final class ReplayOptions {
    private static final Duration QUIET = Duration.ofSeconds(1);
    private static final int PATIENCE_SECONDS = 60;

    @Option(names = "--replay", required = true, paramLabel = "IN.pcap",
        description = "Send this capture into port 1, as fast as possible once the rules have settled.")
    private Path in;

    @Option(names = "--out", paramLabel = "OUT.pcap", description = "Write what leaves port 2.")
    private Path out;

    @Option(names = "--hold", description = "Wait for a line on standard input, replay at the capture's pace, print the"
        + " totals as JSON, and stay until standard input ends.")
    private boolean hold;

    void run(AgentSettings settings, Output output, Runnable ready)
            throws IOException, DatapathException, InterruptedException {
        if (out != null && Files.exists(out) && Files.isSameFile(in, out)) {
            throw new BadInputException("--out would overwrite the capture that is being replayed");
        }
        Replay replay = new Replay();
        try (CaptureReader capture = CaptureReader.open(in);
                Switch running = Switch.start(settings,
                    () -> new JvmDatapath(replay.ports(), Normal.TRANSPARENT, WallClock.SYSTEM), WallClock.SYSTEM)) {
            ready.run();
            if (hold && !readLine()) {
                throw new FailedException("standard input ended before the line that starts the replay");
            }
            if (!hold && !settings.controllers().isEmpty()) {
                awaitSettledRules(running.agent(), output);
            }
            Replay.Totals totals;
            try (PcapWriter writer = out == null ? null : PcapWriter.create(out)) {
                totals = replay.run(capture, writer, hold);
            }
            report(totals, output);
            if (hold) {
                System.in.transferTo(OutputStream.nullOutputStream());
            }
        } catch (CaptureFormatException e) {
            throw new BadInputException(in + ": " + e.getMessage(), e);
        }
    }

    private void report(Replay.Totals totals, Output output) {
        output.report(totals, (hold ? "{\"frames\":%d,\"forwarded\":%d,\"dropped\":%d,\"bytes\":%d,\"seconds\":%s}"
            : "%d frames: %d forwarded, %d dropped")
            .formatted(totals.frames(), totals.forwarded(), totals.dropped(), totals.bytes(), totals.seconds()));
        output.flush();
    }

    private static boolean readLine() throws IOException {
        int next = System.in.read();
        while (next >= 0 && next != '\n') {
            next = System.in.read();
        }
        return next >= 0;
    }

    private static void awaitSettledRules(Agent agent, Output output) throws InterruptedException {
        output.progress("Waiting for the controller's rules");
        List<Status.RuleRow> before = List.of();
        for (int waited = 0; waited < PATIENCE_SECONDS; waited++) {
            Thread.sleep(QUIET);
            List<Status.RuleRow> rules = agent.status().rules();
            if (rules.equals(before) && rules.stream().anyMatch(rule -> rule.table() == 0)) {
                return;
            }
            before = rules;
        }
        throw new FailedException(agent.connections() == 0 ? "no controller answered in " + PATIENCE_SECONDS + " s"
            : "the controller's rules did not settle in " + PATIENCE_SECONDS + " s");
    }
}
