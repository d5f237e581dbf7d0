package org.oko.vswitch.agent;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.vswitch.store.SavedTable;

/**
 * Finds controllers by their names. The last answer is saved, and serves while the name service does not, as when the
 * rules keep the agent from it.
 */
final class ControllerNames {
    private final SavedTable known;

    ControllerNames(@Nullable Path state) throws IOException {
        known = new SavedTable(state, "controllers");
    }

    InetSocketAddress resolve(InetSocketAddress controller) throws UnknownHostException {
        String name = controller.getHostString();
        try {
            InetAddress address = InetAddress.getByName(name);
            if (!address.getHostAddress().equals(name)) {
                known.put(name, address.getHostAddress());
            }
            return new InetSocketAddress(address, controller.getPort());
        } catch (UnknownHostException e) {
            String last = known.entries().get(name);
            if (last == null) {
                throw e;
            }
            return new InetSocketAddress(InetAddress.getByName(last), controller.getPort());
        }
    }
}
