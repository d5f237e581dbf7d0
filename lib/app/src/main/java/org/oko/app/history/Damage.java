package org.oko.app.history;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file that cannot be read is kept under another name, for whoever wants to look at it, and is not read again. */
public final class Damage {
    private static final Logger LOG = LoggerFactory.getLogger(Damage.class);

    private Damage() {
    }

    public static void setAside(Path file, Exception cause) {
        Path aside = file.resolveSibling(file.getFileName() + ".damaged-" + System.currentTimeMillis());
        try {
            Files.move(file, aside);
            LOG.error("{} cannot be read, and is now {}", file, aside, cause);
        } catch (IOException e) {
            LOG.error("{} cannot be read ({}), nor set aside", file, cause, e);
        }
    }
}
