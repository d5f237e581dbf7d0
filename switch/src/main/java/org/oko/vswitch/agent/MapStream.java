package org.oko.vswitch.agent;

import java.util.ArrayDeque;
import java.util.Queue;
import org.oko.bpf.BpfMap;
import org.oko.bpf.MapDef;
import org.oko.vswitch.state.Programs;
import org.oko.vswitch.state.SwitchMap;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.OpenFlow;
import org.oko.vswitch.wire.Out;
import org.oko.vswitch.wire.Refusal;

/**
 * The entries of one map as a series of MAP_DATA or SEND_MAPS messages. A plain dump reads the map a message at a time,
 * so that neither packets nor other requests wait for a large one. Each call needs the agent's lock.
 */
final class MapStream {
    private static final int HEADER = 36;

    /** Where the messages come from and what they are. */
    record Source(int subtype, int xid, int program, int mapId) { }

    private final Programs programs;
    private final Source source;
    private final SwitchMap map;
    private final BpfMap readable;
    private final int entriesPerPart;
    private final Queue<Out> full = new ArrayDeque<>();
    private Out filling = new Out();
    private int cursor = -1;
    private boolean done;

    /** Starts with no entries. */
    MapStream(Programs programs, Source source) throws Refusal {
        this.programs = programs;
        this.source = source;
        map = programs.map(source.program(), source.mapId());
        readable = map.readable();
        entriesPerPart = (OpenFlow.MAX_MESSAGE - HEADER) / entrySize();
    }

    SwitchMap map() {
        return map;
    }

    /** Takes every entry: out of the map now if it is to be cleared, and otherwise as the messages are asked for. */
    MapStream withAllEntries(boolean clear) throws Refusal {
        map.requireDumpable();
        if (clear) {
            map.drain(this::add);
        } else {
            cursor = 0;
        }
        return this;
    }

    void add(byte[] key, byte[] value) {
        if (filling.size() == entriesPerPart * entrySize()) {
            full.add(filling);
            filling = new Out();
        }
        filling.bytes(key).bytes(value);
    }

    boolean isKnownEmpty() {
        return cursor < 0 && filling.size() == 0;
    }

    boolean hasNext() {
        return !done;
    }

    byte[] next() throws Refusal {
        while (full.isEmpty() && cursor >= 0) {
            if (programs.map(source.program(), source.mapId()) != map) {
                throw ErrorCode.UNKNOWN_PROGRAM.because("Program " + source.program() + " was replaced during a dump");
            }
            cursor = readable.scan(cursor, entriesPerPart, this::add);
        }
        done = full.isEmpty();
        Out entries = done ? filling : full.remove();
        MapDef def = map.def();
        return Out.experimenter(OpenFlow.EXTENSIONS, source.subtype(), source.xid()).u16(source.program())
            .u16(source.mapId()).u16(done ? 0 : OpenFlow.MORE).pad(2).u32(def.lookupSize()).u32(def.listedSize())
            .u32(entries.size() / entrySize()).bytes(entries.toBytes()).finish();
    }

    private int entrySize() {
        return map.def().lookupSize() + map.def().listedSize();
    }
}
