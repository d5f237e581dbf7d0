package org.oko.antiddos.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.oko.antiddos.core.engine.OfflineDefence;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.pattern.Term.Key;
import org.oko.p0f.Database;
import org.oko.packet.CaptureReader;
import org.oko.packet.mend.CaptureNotes;
import org.oko.packet.mend.MendedCapture;

/** What the detector made of one pass over a capture. The times are milliseconds on its clock. */
record Replay(List<Attack> attacks, long first, long last, boolean seesAnswers, CaptureNotes notes) {
    private static final long FRAMES_A_PROGRESS_LINE = 1_000_000;

    static Replay of(Path file, boolean mirrored, Service service, Consumer<String> progress) throws IOException {
        try (CaptureReader reader = CaptureReader.open(file)) {
            MendedCapture capture = MendedCapture.forSwitch(reader, mirrored);
            if (!capture.next()) {
                return new Replay(List.of(), 0, 0, false, capture.notes());
            }
            long start = capture.timeNanos();
            try (var defence = new OfflineDefence(service, Database.installed(), start)) {
                long origin = defence.nanos();
                boolean answers = false;
                do {
                    defence.passes(capture.timeNanos() - start + origin, capture.frame());
                    answers = answers || defence.seesAnswers();
                    if (capture.frames() % FRAMES_A_PROGRESS_LINE == 0) {
                        progress.accept(capture.frames() + " frames");
                    }
                } while (capture.next());
                long last = TimeUnit.NANOSECONDS.toMillis(defence.nanos());
                return new Replay(defence.finish(), TimeUnit.NANOSECONDS.toMillis(origin), last, answers,
                    capture.notes());
            }
        }
    }

    /** The true victims, if their answers to forged senders were taken for floods of their own. Else none. */
    List<String> answeringVictims() {
        List<Remedy> remedies = attacks.stream().flatMap(attack -> attack.mitigations().stream())
            .map(report -> report.mitigation().remedy()).toList();
        List<Remedy> floods = remedies.stream()
            .filter(remedy -> remedies.stream().noneMatch(other -> answers(remedy, other))).toList();
        return floods.size() == remedies.size() ? List.of()
            : floods.stream().flatMap(remedy -> remedy.scope().prefixes().stream()).distinct().toList();
    }

    /** Whether the packets come from a flood's victim, and scatter over more addresses than that flood does. */
    private static boolean answers(Remedy packets, Remedy flood) {
        return packets.pattern().flatMap(pattern -> pattern.prefix(Key.FROM)).filter(from ->
            flood.scope().destinations().stream().anyMatch(victim -> victim.contains(from) && packets.scope()
                .destinations().stream().allMatch(to -> to.length() < victim.length()))).isPresent();
    }
}
