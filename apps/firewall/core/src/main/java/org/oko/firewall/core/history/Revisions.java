package org.oko.firewall.core.history;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.eclipse.jdt.annotation.Nullable;

/**
 * The latest revisions of one policy, oldest first.
 *
 * @param trial set while a commit waits to be confirmed
 */
public record Revisions(String policy, List<Revision> list, @Nullable Trial trial) {
    public static final int KEPT = 20;

    /** Above any policy that the config can hold, with its defaults filled in. */
    private static final int MAX_TEXT_BYTES = 256 << 20;

    /** One version of the policy. The document is its JSON, gzipped, and is unzipped only when it is needed. */
    public record Revision(long number, Instant time, @JsonInclude(JsonInclude.Include.NON_NULL) String comment,
            byte[] document) {
        static byte[] zip(String text) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (OutputStream out = new GZIPOutputStream(bytes)) {
                out.write(text.getBytes(StandardCharsets.UTF_8));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return bytes.toByteArray();
        }

        public String text() {
            try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(document))) {
                return new String(in.readNBytes(MAX_TEXT_BYTES), StandardCharsets.UTF_8);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** Unless confirmed by then, the policy goes back to that revision; 0 removes it. */
    public record Trial(Instant confirmBy, long fallBackTo) {
    }

    public Revisions {
        list = List.copyOf(list);
    }

    public static Revisions none(String policy) {
        return new Revisions(policy, List.of(), null);
    }

    /** The newest revision's number, or 0. */
    public long newest() {
        return list.isEmpty() ? 0 : list.getLast().number();
    }

    public boolean endsWith(String document) {
        return !list.isEmpty() && list.getLast().text().equals(document);
    }

    public Optional<Revision> find(long number) {
        return list.stream().filter(revision -> revision.number() == number).findFirst();
    }

    public Revision get(long number) {
        return find(number).orElseThrow(() -> new NoSuchElementException("Policy '" + policy + "' has no revision "
            + number + "; it has " + list.stream().map(Revision::number).toList()));
    }

    /** Adds a revision. If the newest has this very document, it only gains the comment, should it have none. */
    public Revisions recording(String document, String comment, Instant now) {
        List<Revision> next = new ArrayList<>(list);
        if (!endsWith(document)) {
            next.add(new Revision(newest() + 1, now, comment, Revision.zip(document)));
        } else if (list.getLast().comment().isEmpty() && !comment.isEmpty()) {
            next.set(next.size() - 1,
                new Revision(newest(), list.getLast().time(), comment, list.getLast().document()));
        }
        if (next.size() > KEPT) {
            next.remove(trial != null && trial.fallBackTo() == next.getFirst().number() ? 1 : 0);
        }
        return new Revisions(policy, next, trial);
    }

    /** Starts a trial. One that is already running gets the new deadline, and still falls back to where it began. */
    public Revisions onTrial(Instant confirmBy, boolean policyExists) {
        long fallBackTo = trial != null ? trial.fallBackTo() : policyExists ? newest() : 0;
        return withTrial(new Trial(confirmBy, fallBackTo));
    }

    public Revisions withTrial(@Nullable Trial next) {
        return new Revisions(policy, list, next);
    }
}
