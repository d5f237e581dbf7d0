package org.oko.vswitch.kernel;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.kernel.sys.Handle;
import org.oko.vswitch.kernel.sys.Hook;
import org.oko.vswitch.kernel.sys.MapHandle;
import org.oko.vswitch.kernel.sys.MapHandle.Shape;
import org.oko.vswitch.linux.NetworkDevice;

/** The ports as places to send to. A set of ports is a number in which port n is bit n - 1. */
final class Egress implements AutoCloseable {
    /** XDP copies a frame only to all the devices of a map, so it takes a map for each set of ports. */
    static final int MAX_XDP_PORTS = 8;

    private final List<NetworkDevice> devices;
    private final Normal normal;
    private final @Nullable MapHandle groups;

    Egress(List<NetworkDevice> devices, Normal normal, Hook hook) {
        this.devices = List.copyOf(devices);
        this.normal = normal;
        groups = hook == Hook.XDP && devices.size() > 1 ? makeGroups() : null;
    }

    int count() {
        return devices.size();
    }

    NetworkDevice device(int port) {
        return devices.get(port - 1);
    }

    boolean learns() {
        return normal == Normal.LEARNING;
    }

    /** The ports that an output names, before the one that the frame came from is taken out. */
    long bits(int port) {
        if (port == Ports.FLOOD || port == Ports.ALL || port == Ports.NORMAL) {
            return (1L << count()) - 1;
        }
        return port >= 1 && port <= count() ? 1L << port - 1 : 0;
    }

    /** At XDP, the device map for each set of two or more ports. */
    Optional<MapHandle> groups() {
        return Optional.ofNullable(groups);
    }

    @Override
    public void close() {
        groups().ifPresent(MapHandle::close);
    }

    private MapHandle makeGroups() {
        int[] sets = IntStream.range(0, 1 << count()).filter(set -> Integer.bitCount(set) > 1).toArray();
        List<MapHandle> maps = new ArrayList<>();
        try {
            for (int set : sets) {
                maps.add(MapHandle.create("oko_group", Shape.table(MapHandle.DEVICE_MAP, count())));
                BitSet.valueOf(new long[] {set}).stream().forEach(index ->
                    maps.getLast().put(MapHandle.ints(index), MapHandle.ints(devices.get(index).index())));
            }
            MapHandle all = MapHandle.create("oko_groups", Shape.table(MapHandle.ARRAY_OF_MAPS, 1 << count()),
                maps.getFirst().descriptor());
            all.putAll(MapHandle.ints(sets), MapHandle.ints(maps.stream().mapToInt(Handle::descriptor).toArray()));
            return all;
        } finally {
            maps.forEach(MapHandle::close);
        }
    }
}
