package org.oko.sets.feed;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import org.oko.packet.list.AddressList;
import org.oko.sets.model.Feed;
import org.oko.sets.model.Targets;

/** Reads a feed's list from where it is published. */
public final class Fetcher {
    static final Duration PATIENCE = Duration.ofMinutes(2);

    /** One entry in this many may be a line that cannot be read: a typing mistake must not freeze a feed. */
    private static final int TOLERANCE = 10;

    private final FileSource files;
    private final HttpSource web;
    private final long maxBytes;

    public Fetcher(Path folder) {
        this(new FileSource(folder), new HttpSource(PATIENCE, Targets::check), AddressList.MAX_BYTES);
    }

    Fetcher(FileSource files, HttpSource web, long maxBytes) {
        this.files = files;
        this.web = web;
        this.maxBytes = maxBytes;
    }

    /** Fails by an {@link IllegalArgumentException} whose message anyone may see. */
    AddressList fetch(Feed feed) {
        try {
            if (feed.url() != null) {
                return web.get(feed.uri(), body -> read(body, feed));
            }
            try (InputStream file = files.open(feed.path())) {
                return read(file, feed);
            }
        } catch (IOException e) {
            throw new IllegalArgumentException(e instanceof FeedException ? e.getMessage()
                : "the list cannot be read (" + e.getClass().getSimpleName() + ")", e);
        }
    }

    private AddressList read(InputStream in, Feed feed) throws IOException {
        AddressList list = AddressList.readLeniently(in, feed.columns(), maxBytes);
        return list.withUnreadableUpTo(list.entries() / TOLERANCE);
    }
}
