package org.oko.dapper.core.offline;

import java.util.function.Consumer;
import org.oko.pipeline.MapEntry;

/** Dapper's program with its maps, on the clock of the frames that it is given. For one thread at a time. */
interface Runner extends AutoCloseable {
    /**
     * Runs it on a batch's frames from {@code next} on, until one matches or {@code end} comes. Says where to go on.
     */
    int run(Batch batch, int next, int end);

    void put(String map, MapEntry entry);

    /** Visits copies of a map's values. */
    void forEach(String map, Consumer<byte[]> visitor);

    /** The same for a queue, which is empty afterwards. */
    void drain(String queue, Consumer<byte[]> visitor);

    @Override
    void close();
}
