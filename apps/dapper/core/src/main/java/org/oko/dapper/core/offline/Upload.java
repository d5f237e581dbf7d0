package org.oko.dapper.core.offline;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.packet.CaptureReader;
import org.oko.packet.Compression;
import org.oko.packet.mend.CaptureNotes;
import org.oko.packet.mend.MendedCapture;

/**
 * The diagnosis of a capture that was sent to the controller, within limits that protect the controller.
 *
 * @param largest the flows with the most bytes, largest first
 * @param incomplete why some of the capture was left out, or empty
 */
public record Upload(List<Detail> largest, int flows, CaptureNotes notes, String incomplete) {
    public static final int MAX_BYTES = 12 << 20;

    private static final long MAX_UNPACKED_BYTES = 256L << 20;
    private static final int MAX_OPEN_FLOWS = 50_000;
    private static final int FRAMES_A_BATCH = 256;
    private static final int LISTED = 100;
    private static final int SAMPLES = 200;
    private static final Comparator<Detail> BY_BYTES =
        Comparator.comparingLong(flow -> flow.summary().figures().bytes());

    /** Throws {@link IllegalArgumentException} for a file that is too large or no capture. */
    public static Upload diagnose(byte[] file, long slowBelowBps) {
        if (file.length > MAX_BYTES) {
            String cure = Compression.of(file).isPresent() ? "split it with 'editcap -c'" : "gzip it";
            throw new IllegalArgumentException("The capture has " + file.length + " bytes, and the limit is 12 MiB; "
                + cure + ", cut its packets short with 'editcap -s 128', or use 'oko diagnose'");
        }
        PriorityQueue<Detail> largest = new PriorityQueue<>(BY_BYTES);
        int[] flows = {0};
        try (CaptureReader reader = CaptureReader.open(new ByteArrayInputStream(file), MAX_UNPACKED_BYTES)) {
            MendedCapture capture = CaptureDiagnosis.mend(reader);
            CaptureDiagnosis diagnosis = new CaptureDiagnosis(SAMPLES, slowBelowBps, flow -> {
                flows[0]++;
                largest.add(flow);
                if (largest.size() > LISTED) {
                    largest.poll();
                }
            });
            Batch batch = new Batch();
            boolean more = true;
            while (more && diagnosis.openFlows() < MAX_OPEN_FLOWS) {
                for (int read = 0; more && read < FRAMES_A_BATCH; read++) {
                    more = capture.next();
                    if (more && capture.requireTcp()) {
                        batch.add(capture);
                    }
                }
                diagnosis.accept(batch);
            }
            diagnosis.finish();
            String incomplete = more || reader.wasStopped()
                ? "Only the first " + capture.frames() + " frames were read; 'oko diagnose' reads all."
                : reader.wasCutOff() ? "The capture ends inside a record." : "";
            return new Upload(largest.stream().sorted(BY_BYTES.reversed()).toList(), flows[0], capture.notes(),
                incomplete);
        } catch (IOException e) {
            throw new IllegalArgumentException("The capture cannot be read: " + e.getMessage(), e);
        }
    }
}
