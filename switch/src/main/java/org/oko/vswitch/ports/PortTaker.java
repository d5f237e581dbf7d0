package org.oko.vswitch.ports;

import java.io.IOException;
import org.oko.vswitch.netlink.Device;

/** What a datapath does with an interface that becomes a port. The calls come one at a time, while packets flow. */
public interface PortTaker {
    /** Makes it possible to send to the port. All ports that come together are opened before any listens. */
    void open(int port, Device device, boolean named) throws IOException;

    /** Starts taking its frames. It is called again if somebody may have undone that. */
    void listen(int port, Device device) throws IOException;

    /** Is shown each change of a port's interface. */
    default void changed(Device device) {
        // Most takers need nothing that others can change.
    }

    /** Ends what the other calls have begun. The interface may have gone. */
    void release(int port, Device device);

    /** The number will next be another interface's. */
    void forget(int port);
}
