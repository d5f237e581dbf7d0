package org.oko.p0f;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;

/** The TCP sections of a {@code p0f.fp} file. */
public final class Database {
    public static final Database EMPTY = new Database(List.of());
    public static final int MAX_BYTES = 4 << 20;

    private static final List<Path> INSTALLED =
        List.of(Path.of("/etc/p0f/p0f.fp"), Path.of("/usr/share/p0f/p0f.fp"), Path.of("/usr/local/etc/p0f/p0f.fp"));
    private static final Set<Quirk> MAY_VANISH = Set.of(Quirk.DONT_FRAGMENT, Quirk.ID_WITH_DF);
    private static final Set<Quirk> MAY_APPEAR = Set.of(Quirk.ZERO_ID, Quirk.ECN);

    /** One {@code sig} line. */
    public record Entry(Label label, Signature signature, boolean synAck, int line) {
    }

    private final List<Entry> entries;
    private final Map<OptionLayout, List<Entry>> byLayout;

    private Database(List<Entry> entries) {
        this.entries = List.copyOf(entries);
        byLayout = entries.stream().collect(Collectors.groupingBy(entry -> entry.signature().layout()));
    }

    /** The database of the installed p0f, or {@link #EMPTY} if there is none. */
    public static Database installed() throws IOException {
        Optional<Path> file = INSTALLED.stream().filter(Files::isReadable).findFirst();
        return file.isPresent() ? read(file.get()) : EMPTY;
    }

    /** Reads a file. A fault in it is an {@link IOException} that names the line. */
    public static Database read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new IOException(file + " is larger than " + (MAX_BYTES >> 20) + " MiB");
            }
            boolean wide = bytes.length > 1 && (bytes[0] & bytes[1] & 0xfe) == 0xfe;
            return parse(new String(bytes, wide ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8));
        } catch (IllegalArgumentException e) {
            throw new IOException(file + ", " + e.getMessage(), e);
        }
    }

    /** Reads the text of a database. A fault in it is an {@link IllegalArgumentException} that names the line. */
    public static Database parse(String text) {
        List<Entry> entries = new ArrayList<>();
        String section = "";
        Label label = null;
        int number = 0;
        for (String raw : text.replace('\ufeff', ' ').replace('\u00a0', ' ').lines().toList()) {
            number++;
            String line = raw.strip();
            String key = line.split("=", 2)[0].strip().toLowerCase(Locale.ROOT);
            try {
                if (line.startsWith("[")) {
                    section = key.replaceAll("\\s", "");
                    label = null;
                } else if (section.startsWith("[tcp:") && !line.isEmpty() && !line.startsWith(";")) {
                    switch (key) {
                        case "label" -> label = label(line);
                        case "sig" -> entries.add(entry(label, raw, section, number));
                        default -> require(key.equals("sys"), "expected 'label =', 'sys =' or 'sig ='");
                    }
                }
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("line " + number + ": " + e.getMessage(), e);
            }
        }
        require(!entries.isEmpty(), "no signature in a [tcp:request] or [tcp:response] section");
        return new Database(entries);
    }

    private static Label label(String line) {
        String[] parts = line.substring(line.indexOf('=') + 1).split(":", 4);
        String type = parts[0].strip().toLowerCase(Locale.ROOT);
        require(parts.length == 4 && Set.of("s", "g").contains(type), "expected a label such as s:unix:Linux:3.x");
        return new Label(type.equals("g"), parts[1].strip(), parts[2].strip(), parts[3].strip());
    }

    private static Entry entry(@Nullable Label label, String line, String section, int number) {
        require(label != null, "expected a label before the first signature");
        return new Entry(label, Signature.parse(line), section.startsWith("[tcp:response]"), number);
    }

    private static void require(boolean condition, String complaint) {
        if (!condition) {
            throw new IllegalArgumentException(complaint);
        }
    }

    public List<Entry> entries() {
        return entries;
    }

    /** The first specific entry that matches exactly, or else the first generic one. */
    public Optional<Entry> exact(Fingerprint packet) {
        List<Entry> matching = candidates(packet).stream().filter(entry -> entry.signature().matches(packet)).toList();
        return matching.stream().filter(entry -> !entry.label().generic()).findFirst()
            .or(() -> matching.stream().findFirst());
    }

    /**
     * The entry that p0f names: an exact match, or else an operating system that differs only in ways that routers
     * and middleboxes cause. For labels only; filters match exactly.
     */
    public Optional<Entry> closest(Fingerprint packet) {
        return exact(packet).or(() -> candidates(packet).stream().filter(entry -> isNear(entry.signature(), packet))
            .findFirst().filter(entry -> !entry.label().isTool()));
    }

    private List<Entry> candidates(Fingerprint packet) {
        return byLayout.getOrDefault(packet.layout(), List.of()).stream()
            .filter(entry -> entry.synAck() == packet.synAck()).toList();
    }

    private static boolean isNear(Signature signature, Fingerprint packet) {
        Set<Quirk> wanted = signature.quirksFor(packet.version());
        return signature.matchesApartFromTtlAndQuirks(packet)
            && (signature.ttl().kind() != Ttl.Kind.AT_MOST || signature.ttl().matches(packet.ttl()))
            && wanted.stream().allMatch(quirk -> packet.quirks().contains(quirk) || MAY_VANISH.contains(quirk))
            && packet.quirks().stream().allMatch(quirk -> wanted.contains(quirk) || MAY_APPEAR.contains(quirk));
    }
}
