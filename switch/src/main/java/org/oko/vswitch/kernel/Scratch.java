package org.oko.vswitch.kernel;

import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;

/**
 * The block of memory that each CPU has: the packet at hand, and that CPU's share of every counter. The kernel's
 * verifier does not track what such memory holds, so keeping state here also keeps its work small.
 */
final class Scratch {
    static final int MAX_PORTS = 32;
    /** Rules and programs each take one counter. */
    static final int COUNTER_SLOTS = 1 << 18;
    static final int COUNTER_SIZE = 16;
    /** Programs see the true length of a longer frame, and this much of it. */
    static final int MAX_FRAME = 0xffff;

    /** What the last filter program returned: 0, 1 or {@link #NOT_RUN}. */
    static final int VERDICT = 0;
    static final int NOT_RUN = 2;
    /** The time, or 0 if nothing has asked for it since the packet came. */
    static final int NOW = 8;
    /** Port n is bit n - 1. */
    static final int IN_PORT_BIT = 16;
    static final int OUT_PORT_BITS = 24;
    /** The ordinal of an {@link Origin}. */
    static final int ORIGIN = 32;
    /** Whether a VLAN tag was put back into the frame. */
    static final int RETAGGED = 40;
    static final int TEMPORARY = 48;
    static final int KEY = 144;
    static final int LOSSES = 224;
    /** For each port from 0, the received and then the sent packets and bytes. */
    static final int PORTS = 320;
    /** For each table, the lookups and the misses. */
    static final int TABLES = PORTS + 2 * COUNTER_SIZE * (MAX_PORTS + 2);

    /** The record of a call to printf. */
    static final int PRINTED = TABLES + COUNTER_SIZE * 256;

    /** A record for the agent: its header lies just before the frame, so that both are sent as one. */
    static final int EVENT = PRINTED + 160;
    static final int EVENT_KIND = EVENT;
    static final int IN_PORT = EVENT + 4;
    static final int LENGTH = EVENT + 8;
    static final int EVENT_SUBJECT = EVENT + 16;
    static final int EVENT_METADATA = EVENT + 24;
    static final int FRAME = EVENT + 32;
    /** The answers of sketches. The gap before them covers an instruction's offset on top of the last byte's. */
    static final int RESULTS = FRAME + (1 << 16) + (1 << 15) + 1024;
    static final int COUNTERS = RESULTS + BpfObject.MAX_MAPS * MapDef.MAX_KEY_SIZE;
    static final int SIZE = COUNTERS + COUNTER_SLOTS * COUNTER_SIZE;

    /** How a packet came. Those from the agent go nowhere: the program's result says which ports they are for. */
    enum Origin { PORT, AGENT_TO_TABLES, AGENT_TO_NORMAL }

    /** The kinds of record in the ring buffer. */
    enum Event { PACKET_IN, MAPS_MARKED, PRINT }

    /** Why a packet or a record was lost. */
    enum Loss {
        RING_BUFFER_FULL, TOO_MANY_PROGRAMS, FRAME_UNREADABLE;

        int offset() {
            return LOSSES + ordinal() * Long.BYTES;
        }
    }

    private Scratch() {
    }

    static int key(int word) {
        return KEY + word * Long.BYTES;
    }

    static int port(int number, boolean sent) {
        return PORTS + (2 * number + (sent ? 1 : 0)) * COUNTER_SIZE;
    }

    static int table(int number, boolean misses) {
        return TABLES + number * COUNTER_SIZE + (misses ? Long.BYTES : 0);
    }

    static int counter(int slot) {
        return COUNTERS + slot * COUNTER_SIZE;
    }
}
