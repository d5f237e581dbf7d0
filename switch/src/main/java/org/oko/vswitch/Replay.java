package org.oko.vswitch;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.CaptureReader;
import org.oko.packet.Headers;
import org.oko.packet.PcapWriter;
import org.oko.vswitch.jvm.MemoryPorts;

/** Capture files as ports: every frame of a capture enters port 1, and those that leave port 2 are written out. */
public final class Replay {
    /** What a replay did. */
    public record Totals(long frames, long forwarded, long dropped, long bytes, double seconds) { }

    private static final int IN = 1;
    private static final int OUT = 2;
    /** Shorter waits are saved up, because a sleep overshoots by more than they last. */
    private static final long SHORTEST_SLEEP_NANOS = 200_000;

    private final MemoryPorts ports = new MemoryPorts(2);
    private int left;

    public MemoryPorts ports() {
        return ports;
    }

    /** Replays on this thread, at the capture's own pace or as fast as it can. Frames keep their time stamps. */
    public Totals run(CaptureReader capture, @Nullable PcapWriter out, boolean paced)
            throws IOException, InterruptedException {
        Thread replaying = Thread.currentThread();
        // What a controller sends, such as LLDP, leaves on another thread and is no part of the capture.
        ports.onOutput((port, frame) -> {
            if (port == OUT && Thread.currentThread() == replaying) {
                left++;
                write(out, capture.timeNanos(), frame);
            }
        });
        long started = System.nanoTime();
        long firstStamp = 0;
        long frames = 0;
        long forwarded = 0;
        long bytes = 0;
        while (capture.next()) {
            firstStamp = frames == 0 ? capture.timeNanos() : firstStamp;
            long early = capture.timeNanos() - firstStamp - (System.nanoTime() - started);
            if (paced && early > SHORTEST_SLEEP_NANOS) {
                Thread.sleep(Duration.ofNanos(early));
            }
            left = 0;
            ports.inject(IN, capture.buffer(), capture.offset(), capture.length());
            frames++;
            // A first fragment takes those with it that were held, but a frame that leaves twice counts once.
            forwarded += left > 1 && isFragment(capture) ? left : Math.min(left, 1);
            bytes += capture.length();
        }
        return new Totals(frames, forwarded, frames - forwarded, bytes, (System.nanoTime() - started) / 1e9);
    }

    private static boolean isFragment(CaptureReader capture) {
        return new Headers().parse(capture.buffer(), capture.offset(), capture.length()).isFragment();
    }

    private static void write(@Nullable PcapWriter out, long stamp, byte[] frame) {
        try {
            if (out != null) {
                out.write(stamp, frame);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
