package org.oko.app.history;

import java.nio.ByteBuffer;
import java.util.OptionalLong;
import org.oko.packet.IpPrefix;

/** How a {@link History} stores and finds one kind of record. */
public interface RecordFormat<T> {
    byte[] write(T record);

    T read(ByteBuffer stored);

    long endMillis(T record);

    default long startMillis(T record) {
        return endMillis(record);
    }

    /** Whether the record is about an address of the prefix. */
    boolean concerns(T record, IpPrefix prefix);

    /** What {@link History#read} finds the record by. Several records may share an id. */
    default OptionalLong id(T record) {
        return OptionalLong.empty();
    }

    /** Whether a record takes the place of an earlier one with its id. An older file may still hold that one. */
    default boolean supersedes() {
        return false;
    }
}
