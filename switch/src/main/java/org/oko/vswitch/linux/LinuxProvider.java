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
import org.oko.vswitch.ports.Interfaces;
import org.oko.vswitch.ports.PortUse;

/** The {@code jvm} datapath on Linux interfaces. */
public final class LinuxProvider implements DatapathProvider {
    @Override
    public Datapath.Kind kind() {
        return Datapath.Kind.JVM;
    }

    @Override
    public List<String> preflight(Config config) {
        List<String> problems = new ArrayList<>(Interfaces.problemsOf(config, PortUse.SOCKETS));
        try {
            PacketSocket.requirePermission(config.interfaces().getFirst());
        } catch (IOException e) {
            problems.add(e.getMessage());
        }
        return problems;
    }

    @Override
    public Datapath open(Config config) throws DatapathException {
        try {
            return new JvmDatapath(new LinuxPorts(config), config.normal(), WallClock.SYSTEM);
        } catch (IOException e) {
            throw new DatapathException(e.getMessage(), e);
        }
    }

    @Override
    public void detach(Path state) {
        // Packet sockets go with their process.
    }
}
