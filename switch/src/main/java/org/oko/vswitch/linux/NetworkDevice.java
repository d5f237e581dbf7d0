package org.oko.vswitch.linux;

import java.io.IOException;
import org.oko.vswitch.netlink.Device;
import org.oko.vswitch.netlink.Network;

/**
 * An Ethernet interface of this thread's network namespace.
 *
 * @param mac in the low 48 bits
 */
public record NetworkDevice(String name, int index, long mac) {
    public static NetworkDevice named(String name) throws IOException {
        try (Network network = new Network()) {
            return network.device(name).filter(Device::ethernet)
                .map(device -> new NetworkDevice(name, device.index(), device.mac()))
                .orElseThrow(() -> new IOException("There is no Ethernet interface '" + name + "'"));
        }
    }
}
