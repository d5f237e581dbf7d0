package org.oko.plugin.api;

import org.opendaylight.yangtools.concepts.Registration;

/** A stream of events from one switch. A slow listener never holds up the switch: it misses events instead. */
public interface Subscription extends Registration {
    /** How many events the listener has missed because its queue was full. */
    long missed();
}
