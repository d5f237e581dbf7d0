package org.oko.vswitch.jvm;

import java.util.List;
import org.oko.vswitch.datapath.Port;

/**
 * All the ports of a {@code jvm} datapath, numbered from 1. The datapath sends and counts from one thread at a time.
 */
public interface PortGroup extends AutoCloseable {
    /** Takes frames, each between a begin and an end on one thread. */
    interface Receiver {
        void beginBatch();

        void receive(Frame frame);

        void endBatch();
    }

    List<Port> describe();

    void start(Receiver receiver);

    /** Copies the frame, which need not leave before {@link #flush()}. */
    void send(int port, Frame frame);

    void flush();

    long receiveDrops(int port);

    long sendDrops(int port);

    @Override
    void close();
}
