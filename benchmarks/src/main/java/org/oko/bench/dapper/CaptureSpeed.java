package org.oko.bench.dapper;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.oko.bench.Run;
import org.oko.cli.FailedException;
import org.oko.lab.dapper.TcpSimulator;
import org.oko.lab.dapper.TcpSimulator.Trouble;
import org.oko.packet.IpAddress;
import org.oko.packet.PcapWriter;
import org.oko.tools.run.Child;
import org.oko.tools.run.Installation;

/** Times whole runs of {@code oko diagnose}, tshark and tcptrace on one large capture. */
record CaptureSpeed(Run run, Path folder) {
    private static final int PACKETS = 10_000_000;
    private static final int CONNECTIONS = 1000;
    private static final int SNAP_LENGTH = 96;

    private record Next(long time, TcpSimulator.Frame frame, long offset, TcpSimulator source) {
        static Next of(TcpSimulator source, long offset) {
            TcpSimulator.Frame frame = source.next();
            return new Next(offset + frame.timeNanos(), frame, offset, source);
        }
    }

    void measure() throws IOException {
        run.progress("Writing a capture of " + PACKETS + " packets");
        String file = write(folder.resolve("large.pcap")).toString();
        double[] ours = new double[run.quick() ? 1 : 3];
        double[] tcptrace = new double[ours.length];
        for (int i = 0; i < ours.length; i++) {
            ours[i] = seconds(diagnose(file), "\"limit\"");
            tcptrace[i] = seconds(List.of("tcptrace", "-n", "-l", "-r", "-W", file), "TCP connection ");
        }
        run.atMost("diagnose beside tcptrace -lrW", Run.median(ours), Run.median(tcptrace), "s", 1 / 2.5);
        run.progress("Running tshark, which takes minutes");
        double tshark = seconds(List.of("tshark", "-n", "-q", "-r", file, "-o", "tcp.desegment_tcp_streams:FALSE", "-z",
            "conv,tcp"), "<->");
        run.atMost("diagnose beside tshark's TCP analysis", Run.median(ours), tshark, "s", 0.1);
    }

    /** By the script, with its options and without those that this process's children usually get. */
    private static List<String> diagnose(String file) {
        return List.of("env", "-u", "OKO_JAVA_OPTS", "OKO_NO_BUILD=1", Installation.root().resolve("oko").toString(),
            "diagnose", "--json", file);
    }

    static Path write(Path file) throws IOException {
        PriorityQueue<Next> sources = new PriorityQueue<>(Comparator.comparingLong(Next::time));
        for (int i = 0; i < CONNECTIONS; i++) {
            sources.add(Next.of(new TcpSimulator(Trouble.values()[i % 3], IpAddress.parse("10.1.0.0").plus(i), 40_000,
                IpAddress.parse("10.2.0.1"), 5001, Duration.ofHours(1), i), 1_700_000_000_000_000_000L + i * 997_000L));
        }
        try (PcapWriter out = PcapWriter.create(Files.newOutputStream(file), SNAP_LENGTH)) {
            for (int written = 0; written < PACKETS; written++) {
                Next next = sources.remove();
                out.write(next.time, next.frame.bytes());
                sources.add(Next.of(next.source, next.offset));
            }
        }
        return file;
    }

    /** The run counts only if it printed the mark once for each connection. */
    private static double seconds(List<String> command, String mark) {
        long start = System.nanoTime();
        Child.Result result = Child.start(command).finish(Duration.ofMinutes(30));
        double seconds = (System.nanoTime() - start) / 1e9;
        long found = result.output().lines().filter(line -> line.contains(mark)).count();
        if (!result.ok() || found < CONNECTIONS) {
            throw new FailedException(command.getFirst() + " exited with " + result.status() + " and reported " + found
                + " of " + CONNECTIONS + " connections");
        }
        return seconds;
    }
}
