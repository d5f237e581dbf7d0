package org.oko.lab;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/**
 * Two switches side by side, of which one carries the traffic between a lab's second host and its others. Each switch
 * has a lab of its own, whose two hosts are bridges to the real ones.
 */
public final class SwitchPair implements AutoCloseable {
    private final Lab ends;
    private final List<Lab> paths = new ArrayList<>();
    private final List<String> ids = new ArrayList<>();

    public SwitchPair(SwitchKind kind, InetSocketAddress controller, String... hosts) {
        ends = Lab.create(hosts);
        ends.switchHost().check("sh", "-ec", "for n in 1 2; do ip link add side$n up type bridge ageing_time 0 "
            + "mcast_snooping 0; done");
        for (Host host : ends.hosts()) {
            ends.switchHost().check("ip", "link", "set", host.switchPort(), "master",
                host.number() == 2 ? "side2" : "side1");
        }
        for (int path = 0; path < 2; path++) {
            Lab lab = Lab.create("left", "right");
            paths.add(lab);
            for (Host host : lab.hosts()) {
                String name = "path" + path + host.number();
                // A bridge keeps frames for the addresses of its own ports, and these are the real hosts' so far.
                host.check("ip", "link", "set", "eth0", "down", "name", name, "address",
                    "02:ff:00:00:0" + path + ":0" + host.number(), "netns", ends.switchHost().namespace());
                ends.switchHost().check("ip", "link", "set", name, "up");
            }
            ids.add(lab.startSwitch(kind, controller, "--transparent").id());
        }
    }

    /** The lab of the real hosts. */
    public Lab ends() {
        return ends;
    }

    public List<String> ids() {
        return List.copyOf(ids);
    }

    /** Has switch 0 or 1 carry the traffic. */
    public void moveTo(int path) {
        ends.switchHost().check("sh", "-ec", "for n in 1 2; do ip link set path%d$n nomaster; done; for n in 1 2; "
            .formatted(1 - path) + "do ip link set path%d$n master side$n; done".formatted(path));
    }

    @Override
    public void close() {
        paths.forEach(Lab::close);
        ends.close();
    }
}
