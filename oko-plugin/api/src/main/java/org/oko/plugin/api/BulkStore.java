package org.oko.plugin.api;

import java.time.Duration;

/**
 * Content that is too large to be a value of the config. Every node of a cluster has it. It is kept while a leaf of the
 * config holds its id, and a commit that names content which is not there is refused. The methods block.
 */
public interface BulkStore {
    /** The most bytes in one content. */
    int MAX_BYTES = 128 << 20;
    /** The most bytes in the whole store, compressed. Each node holds them in its heap. */
    long MAX_TOTAL_BYTES = 512L << 20;
    /** For how long after {@link #put} content is kept although nothing names it. */
    Duration GRACE = Duration.ofMinutes(10);

    /**
     * Returns once the content would survive {@code kill -9}. Equal content is stored once.
     *
     * @throws IllegalArgumentException if it is too large, or the store is full
     */
    BulkId put(byte[] content);

    /** Throws a {@link java.util.NoSuchElementException} if there is no such content. */
    byte[] get(BulkId id);
}
