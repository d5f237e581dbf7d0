package org.oko.sets.feed;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Opens the files of the feed folder, and no others. */
record FileSource(Path folder) {
    InputStream open(Path name) throws IOException {
        try {
            Path file = folder.resolve(name).toRealPath();
            if (!file.startsWith(folder.toRealPath())) {
                throw new FeedException(name + " is a link that leads out of the feed folder " + folder);
            }
            // Reading a pipe or a device could wait for ever.
            if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
                throw new FeedException(name + " is not a regular file");
            }
            return Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS);
        } catch (NoSuchFileException e) {
            throw new FeedException("there is no file " + name + " in the feed folder " + folder);
        } catch (AccessDeniedException e) {
            throw new FeedException("the controller's user may not read " + name);
        }
    }
}
