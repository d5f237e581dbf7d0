package org.oko.antiddos.core.bgp;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Json;

/**
 * Where a controller and its BGP speaker leave word for each other. Each file is renewed again and again, so its age
 * tells when its writer has gone.
 */
public record SpeakerFolder(Path path) {
    private static final Duration REPORT_LIFETIME = Duration.ofSeconds(15);

    /** The routes to announce, for so many seconds from the time of writing. */
    public record Lease(List<Route> routes, long seconds) {
    }

    /** The routers with a session, the mitigations whose routes are announced, and what went wrong. */
    public record Report(List<String> peers, List<String> announced, @Nullable String error) {
    }

    /** The folder of the node with this Karaf folder. It exists only if the node has a speaker. */
    public static SpeakerFolder in(Path base) {
        return new SpeakerFolder(base.resolve("speaker"));
    }

    public boolean exists() {
        return Files.isDirectory(path);
    }

    public void write(Lease lease) throws IOException {
        write("lease.json", lease);
    }

    public void write(Report report) throws IOException {
        write("report.json", report);
    }

    private void write(String name, Object value) throws IOException {
        Files.move(Files.write(path.resolve(name + ".new"), Json.FIELDS.bytes(value)), path.resolve(name),
            StandardCopyOption.ATOMIC_MOVE);
    }

    /** None once the lease has run out. */
    public List<Route> routes() {
        return read("lease.json", Lease.class, lease -> Duration.ofSeconds(lease.seconds)).map(Lease::routes)
            .orElse(List.of());
    }

    public Report report() {
        return read("report.json", Report.class, report -> REPORT_LIFETIME)
            .orElse(new Report(List.of(), List.of(), "the speaker is not running; 'oko up' starts it"));
    }

    private <T> Optional<T> read(String name, Class<T> type, Function<T, Duration> lifetime) {
        try {
            Duration age = Duration.between(Files.getLastModifiedTime(path.resolve(name)).toInstant(), Instant.now());
            return Optional.of(Json.FIELDS.read(Files.readAllBytes(path.resolve(name)), type))
                .filter(value -> age.abs().compareTo(lifetime.apply(value)) <= 0);
        } catch (IOException | IllegalArgumentException absentOrDamaged) {
            return Optional.empty();
        }
    }
}
