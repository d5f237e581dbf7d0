package org.oko.vswitch.kernel;

import java.util.List;
import java.util.stream.IntStream;
import org.oko.vswitch.kernel.sys.Handle;
import org.oko.vswitch.kernel.sys.MapHandle;
import org.oko.vswitch.kernel.sys.MapHandle.Shape;

/** XDP copies a frame only to all the devices of a map, so it takes a map for each set of ports. */
final class DeviceGroups implements AutoCloseable {
    private final MapHandle all;
    /** By the set of ports, in which port n is bit n - 1. */
    private final List<MapHandle> groups;

    DeviceGroups(int ports) {
        groups = IntStream.range(0, 1 << ports)
            .mapToObj(set -> MapHandle.create("oko_group", Shape.table(MapHandle.DEVICE_MAP, ports))).toList();
        all = MapHandle.create("oko_groups", Shape.table(MapHandle.ARRAY_OF_MAPS, groups.size()),
            groups.getFirst().descriptor());
        if (ports > 1) {
            all.putAll(MapHandle.ints(IntStream.range(0, groups.size()).toArray()),
                MapHandle.ints(groups.stream().mapToInt(Handle::descriptor).toArray()));
        }
    }

    MapHandle map() {
        return all;
    }

    /** A port that has gone needs no removal: frames are sent only to sets of ports that are there. */
    void add(int port, int interfaceIndex) {
        IntStream.range(0, groups.size()).filter(set -> (set >> port - 1 & 1) != 0)
            .forEach(set -> groups.get(set).put(MapHandle.ints(port - 1), MapHandle.ints(interfaceIndex)));
    }

    @Override
    public void close() {
        all.close();
        groups.forEach(MapHandle::close);
    }
}
