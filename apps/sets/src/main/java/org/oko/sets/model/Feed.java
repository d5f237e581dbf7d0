package org.oko.sets.model;

import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Objects;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.list.Columns;

/**
 * Where a set's list is published. Any part of the URL but its host may be a key, so no message has more than that.
 *
 * @param refresh in seconds
 * @param maxShrink in percent, as is {@code maxGrowth}
 */
public record Feed(@Nullable String url, @Nullable String file, long refresh, int column, int lastColumn,
        int maxShrink, long maxGrowth) {
    void check() {
        if (url == null == (file == null)) {
            throw new IllegalArgumentException("give either a 'url' or a 'file'");
        }
        columns();
        if (url != null) {
            Targets.checkLiteral(uri().getHost());
        } else {
            path();
        }
    }

    public Columns columns() {
        return new Columns(column, lastColumn);
    }

    public URI uri() {
        URI uri;
        try {
            uri = new URI(Objects.requireNonNull(url).strip());
        } catch (URISyntaxException e) {
            // Without its cause, which quotes the URL.
            throw new IllegalArgumentException("the URL is malformed at character " + (e.getIndex() + 1));
        }
        if (!"http".equalsIgnoreCase(uri.getScheme()) && !"https".equalsIgnoreCase(uri.getScheme())
                || uri.getHost() == null || uri.getPort() > 65_535) {
            throw new IllegalArgumentException("the URL must be http:// or https:// and a host; files go under 'file'");
        }
        return uri;
    }

    /** Relative to the feed folder. */
    public Path path() {
        try {
            Path path = Path.of(Objects.requireNonNull(file)).normalize();
            if (path.isAbsolute() || path.startsWith("..") || path.toString().isEmpty()) {
                throw new IllegalArgumentException("'file' must be a name within the feed folder");
            }
            return path;
        } catch (InvalidPathException e) {
            throw new IllegalArgumentException("'file' is not a file name", e);
        }
    }

    @Override
    public String toString() {
        return url == null ? "file " + file : uri().getScheme() + "://" + uri().getHost();
    }
}
