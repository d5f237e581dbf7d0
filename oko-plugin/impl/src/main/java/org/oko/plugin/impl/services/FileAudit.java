package org.oko.plugin.impl.services;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.AccessController;
import java.security.Principal;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import javax.security.auth.Subject;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.plugin.api.Audit;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The audit log as a file with one line a change: time, who and what, with tabs between. */
@Component(service = Audit.class, immediate = true)
public final class FileAudit implements Audit {
    static final int KEPT_FILES = 5;

    private static final Logger LOG = LoggerFactory.getLogger(FileAudit.class);
    private static final long FILE_BYTES = 16 << 20;
    private static final int MAX_FIELD = 4096;

    private final Path file;
    private final long fileBytes;
    private final InstantSource clock;
    private final @Nullable Audit tenants;
    private final Lock lock = new ReentrantLock();

    @Activate
    public FileAudit() {
        this(Path.of(System.getProperty("karaf.base", "."), "oko-data", "audit", "audit.log"), FILE_BYTES,
            InstantSource.system());
    }

    FileAudit(Path file, long fileBytes, InstantSource clock) {
        this(file, fileBytes, clock, new FileAudit(file.resolveSibling("tenants.log"), fileBytes, clock, null));
    }

    private FileAudit(Path file, long fileBytes, InstantSource clock, @Nullable Audit tenants) {
        this.tenants = tenants;
        this.file = file;
        this.fileBytes = fileBytes;
        this.clock = clock;
    }

    @Override
    public void record(String what) {
        record(consoleUser().orElse("controller"), what);
    }

    @Override
    public void record(String who, String what) {
        String line = clock.instant().truncatedTo(ChronoUnit.MILLIS) + "\t" + field(who) + "\t" + field(what) + "\n";
        lock.lock();
        try {
            Files.createDirectories(file.resolveSibling(""));
            if (Files.exists(file) && Files.size(file) >= fileBytes) {
                rotate();
            }
            Files.writeString(file, line, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException e) {
            LOG.error("Cannot write to the audit log {}: {}", file, line.strip(), e);
        } finally {
            lock.unlock();
        }
    }

    @Override
    public Audit ofTenants() {
        return tenants == null ? this : tenants;
    }

    private void rotate() throws IOException {
        for (int age = KEPT_FILES - 1; age > 0; age--) {
            Path younger = age == 1 ? file : aged(age - 1);
            if (Files.exists(younger)) {
                Files.move(younger, aged(age), StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }

    private Path aged(int age) {
        return file.resolveSibling(file.getFileName() + "." + age);
    }

    /** Users' text can neither start a line of its own nor steer a terminal. */
    private static String field(String text) {
        StringBuilder field = new StringBuilder();
        text.codePoints().limit(MAX_FIELD).forEach(character -> {
            switch (Character.getType(character)) {
                case Character.CONTROL, Character.FORMAT, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR,
                    Character.SURROGATE -> field.append("\\u%04x".formatted(character));
                default -> field.appendCodePoint(character);
            }
        });
        return field.toString();
    }

    /** Karaf runs a console command as the subject that logged in. */
    @SuppressWarnings("removal")
    private static Optional<String> consoleUser() {
        return Optional.ofNullable(Subject.getSubject(AccessController.getContext())).flatMap(subject ->
            subject.getPrincipals().stream().filter(each -> each.getClass().getSimpleName().equals("UserPrincipal"))
                .map(Principal::getName).findFirst());
    }
}
