package org.oko.compiler.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.bpf.Target;
import org.oko.compiler.core.Compiler.Backend;
import org.oko.p0f.Database;
import org.oko.p0f.Fingerprint;
import org.oko.p0f.Signature;
import org.oko.p0f.Specimen;
import org.oko.packet.Headers;

class DatabaseAgainstP0fTest {
    private static final boolean LONG = Boolean.getBoolean("oko.long");

    @TempDir
    private Path work;

    @Test
    void eachSignatureMatchesWhatP0fMatchesAndNoNearMiss() throws Exception {
        List<Database.Entry> entries = RealP0f.database().entries();
        assertThat(entries).hasSizeGreaterThan(150);
        int frameCount = 0;
        for (Database.Entry entry : entries) {
            List<byte[]> frames = frames(entry);
            frameCount += frames.size();
            compareWithP0f(entry, frames);
            var set = SignatureSet.of(List.of(entry.signature()), entry.synAck());
            for (Target target : Target.values()) {
                for (Backend backend : LONG ? List.of(Backend.values()) : List.of(Backend.DIRECT)) {
                    assertThat(new Matcher(set, target, backend).check(frames)).as("matches of %s", entry)
                        .isBetween(1, frames.size() - 1);
                }
            }
        }
        System.out.println(entries.size() + " signatures, " + frameCount + " frames");
    }

    @Test
    void mergedSignaturesCountEachPacketForTheFirstThatFits() throws Exception {
        for (boolean synAck : List.of(false, true)) {
            List<Database.Entry> entries =
                RealP0f.database().entries().stream().filter(entry -> entry.synAck() == synAck).toList();
            checkMerged(entries, Target.EXTENDED);
            for (int from = 0; from < entries.size() && (LONG || from == 0); from += 16) {
                checkMerged(entries.subList(from, Math.min(entries.size(), from + 16)), Target.UPSTREAM);
            }
        }
    }

    private static void checkMerged(List<Database.Entry> entries, Target target) throws CompileException {
        var set = SignatureSet.of(entries.stream().map(Database.Entry::signature).toList(),
            entries.getFirst().synAck());
        List<byte[]> frames = entries.stream().flatMap(entry -> frames(entry).stream()).toList();
        for (Backend backend : Backend.values()) {
            assertThat(new Matcher(set, target, backend).check(frames)).isGreaterThan(entries.size());
        }
    }

    private static List<byte[]> frames(Database.Entry entry) {
        List<byte[]> frames = new ArrayList<>();
        for (int version : List.of(4, 6)) {
            Specimen.of(entry.signature(), version, entry.synAck(), new Random(entry.line()))
                .ifPresent(frame -> frames.addAll(Syns.nearMisses(frame)));
        }
        return frames;
    }

    /** p0f never matches a tool fuzzily, so a database with this one entry as a tool shows its exact matching. */
    private void compareWithP0f(Database.Entry entry, List<byte[]> frames) throws Exception {
        Path database = Files.writeString(work.resolve("one.fp"), "classes = unix\n[tcp:"
            + (entry.synAck() ? "response" : "request") + "]\nlabel = s:!:One:\nsys = @unix\nsig = "
            + entry.signature() + "\n");
        Map<Integer, Map<String, String>> judged = RealP0f.judge(frames, database, entry.synAck(), work);
        Signature signature = entry.signature();
        for (int i = 0; i < frames.size(); i++) {
            Optional<Fingerprint> packet = Fingerprint.of(frames.get(i)).filter(one -> one.synAck() == entry.synAck());
            boolean ignoredByP0f =
                packet.isPresent() && (new Headers().parse(frames.get(i)).tcpFlags() & Headers.FIN) != 0;
            boolean theirs = judged.getOrDefault(i, Map.of()).getOrDefault("app", "").equals("One");
            assertThat(packet.filter(signature::matches).isPresent() && !ignoredByP0f)
                .as("%s on %s", signature, packet).isEqualTo(theirs);
        }
    }
}
