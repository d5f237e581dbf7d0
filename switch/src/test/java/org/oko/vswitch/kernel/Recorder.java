package org.oko.vswitch.kernel;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.flow.Flow;

/** A listener that keeps each packet-in as text. */
final class Recorder implements Datapath.Listener {
    private final List<String> packetIns = Collections.synchronizedList(new ArrayList<>());
    private final Set<Integer> marked = ConcurrentHashMap.newKeySet();

    @Override
    public void packetIn(Flow flow, int inPort, long metadata, byte[] frame, int offset, int captured, int length) {
        packetIns.add(flow.id() + " " + inPort + " " + metadata + " " + length + " "
            + HexFormat.of().formatHex(frame, offset, offset + captured));
    }

    @Override
    public void mapsMarked(int program) {
        marked.add(program);
    }

    List<String> packetIns() {
        return List.copyOf(packetIns);
    }

    Set<Integer> marked() {
        return marked;
    }
}
