package org.oko.compiler.client;

import java.net.URI;
import java.time.Instant;

/**
 * How one sidecar is doing.
 *
 * @param detail why it is not up, or empty
 * @param since when {@code up} last changed
 */
public record SidecarState(URI url, boolean up, String detail, Instant since) {
    @Override
    public String toString() {
        return url + (up ? " is up" : " is down: " + detail);
    }
}
