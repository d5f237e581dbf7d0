package org.oko.app.history;

import java.time.Duration;

/** How much history is kept. Whichever bound is reached first applies. */
public record Retention(Duration age, long bytes) {
}
