package org.oko.vswitch.linux;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.DatapathProvider;
import org.oko.vswitch.datapath.WallClock;
import org.oko.vswitch.jvm.JvmDatapath;

/** The {@code jvm} datapath on Linux interfaces. */
public final class LinuxProvider implements DatapathProvider {
    @Override
    public Datapath.Kind kind() {
        return Datapath.Kind.JVM;
    }

    @Override
    public List<String> preflight(Config config) {
        List<String> problems = new ArrayList<>();
        for (String name : config.interfaces()) {
            try {
                NetworkDevice.named(name);
                PacketSocket.requirePermission(name);
            } catch (IOException e) {
                problems.add(e.getMessage());
            }
        }
        return problems;
    }

    @Override
    public Datapath open(Config config) throws DatapathException {
        try {
            return new JvmDatapath(new LinuxPorts(config.interfaces()), config.normal(), WallClock.SYSTEM);
        } catch (IOException e) {
            throw new DatapathException(e.getMessage(), e);
        }
    }

    @Override
    public void detach(Path state) {
        // Packet sockets go with their process.
    }
}
