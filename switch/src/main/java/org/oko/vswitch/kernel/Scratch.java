package org.oko.vswitch.kernel;

import static org.oko.vswitch.kernel.sys.FixedCode.number;

import org.oko.bpf.MapDef;

/** Where things are in each CPU's block of memory, {@code struct scratch} of {@code memory.h}. */
final class Scratch {
    static final int SIZE = number("sizeof.scratch");
    static final int COUNTER_SLOTS = number("COUNTER_SLOTS");
    static final int COUNTER_SIZE = number("sizeof.counter");
    static final int MAX_FRAME = number("MAX_FRAME");
    static final int EARLY_PORTS = number("EARLY_PORTS");

    static final int VERDICT = number("scratch.verdict");
    static final int STOPPED = number("STOPPED");
    static final int MATCHED = number("MATCHED");
    static final int NOT_RUN = number("NOT_RUN");
    static final int NOW = number("scratch.now");
    static final int OUTPUT = number("scratch.output");
    static final int TEMPORARY = number("scratch.temporary");
    static final int PREFIX_TURN = number("scratch.prefix_turn");
    static final int JUMPS = number("scratch.jumps");
    static final int ASKED = number("scratch.asked");
    static final int PRINTED = number("scratch.printed");
    static final int EVENT = number("scratch.event");
    static final int IN_PORT = number("scratch.event.in_port");
    static final int LENGTH = number("scratch.event.length");
    static final int EVENT_SUBJECT = number("scratch.event.subject");
    static final int EVENT_METADATA = number("scratch.event.metadata");
    static final int FRAME = number("scratch.frame");
    static final int COUNTERS = number("scratch.counters");

    static final int PACKET_IN = number("PACKET_IN");
    static final int MAPS_MARKED = number("MAPS_MARKED");
    static final int PRINT = number("PRINT");
    static final int TO_HOLD = number("TO_HOLD");
    static final int TO_SEND = number("TO_SEND");
    static final int TO_JUDGE = number("TO_JUDGE");

    private static final int KEY = number("scratch.key");
    private static final int TABLES = number("scratch.tables");
    private static final int PORT_SIZE = number("sizeof.port_counters");

    /** Why a packet or a record was lost. */
    enum Loss {
        RING_BUFFER_FULL, TOO_MANY_PROGRAMS, FRAME_UNREADABLE, FRAGMENTS_OVER_RATE, EDIT_REFUSED;

        int offset() {
            return number("scratch.losses") + number(name()) * Long.BYTES;
        }
    }

    private Scratch() {
    }

    static int key(int word) {
        return KEY + word * Long.BYTES;
    }

    /** The counters of what a port has received or sent. Those of an agent of format 1 are part of the sum. */
    static int[] port(int port, boolean sent) {
        int side = sent ? COUNTER_SIZE : 0;
        int current = number("scratch.ports") + (port - 1) * PORT_SIZE + side;
        return port > EARLY_PORTS ? new int[] {current}
            : new int[] {current, number("scratch.early_ports") + port * PORT_SIZE + side};
    }

    static int table(int table, boolean misses) {
        return TABLES + table * COUNTER_SIZE + (misses ? Long.BYTES : 0);
    }

    /** Room for an answer or a key of one of a program's maps. */
    static int result(int mapId) {
        return number("scratch.results") + mapId * MapDef.MAX_KEY_SIZE;
    }

    static int counter(int slot) {
        return COUNTERS + slot * COUNTER_SIZE;
    }
}
