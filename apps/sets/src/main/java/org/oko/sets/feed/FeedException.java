package org.oko.sets.feed;

import java.io.IOException;

/** A failure in words of our own, which quote neither the URL nor anything that the feed sent. */
final class FeedException extends IOException {
    private static final long serialVersionUID = 1;

    FeedException(String message) {
        super(message);
    }
}
