package org.oko.vswitch.jvm;

import java.util.List;
import java.util.Optional;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.Port;
import org.oko.vswitch.datapath.PortSet;

/**
 * All the ports of a {@code jvm} datapath, numbered from 1. The datapath sends and counts from one thread at a time.
 */
public interface PortGroup extends AutoCloseable {
    /** Takes frames, each between a begin and an end on one thread. */
    interface Receiver {
        void beginBatch();

        void receive(Frame frame);

        void endBatch();

        /** Comes inside a batch, before the port's first frame. */
        default void name(int port, String name) {
            // Only a receiver that has tenants needs names.
        }

        /** Whether the port is that of a tenant who is over its guarantee, so that other ports go first. */
        default boolean canWait(int port) {
            return false;
        }

        /** A port's number is next another interface's. */
        default void forget(int port) {
            // Only a receiver that counts has anything to forget.
        }
    }

    List<Port> describe();

    /** The highest number that a port can have. */
    int capacity();

    /** The numbers of the ports that can be sent to now. The array is not to be changed. */
    int[] numbers();

    boolean has(int port);

    default Optional<PortSet> portSet() {
        return Optional.empty();
    }

    void start(Receiver receiver) throws DatapathException;

    /** Copies the frame, which need not leave before {@link #flush()}. */
    void send(int port, Frame frame);

    void flush();

    long receiveDrops(int port);

    long sendDrops(int port);

    @Override
    void close();
}
