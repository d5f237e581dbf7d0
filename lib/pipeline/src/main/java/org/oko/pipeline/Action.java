package org.oko.pipeline;

import java.util.List;

/** What a rule does to a packet that it matches, before {@link Next} decides where the packet goes. */
public sealed interface Action {
    /** Sends a copy out of a port: a number from 1, or one of the constants here. */
    record Output(int port) implements Action {
        /**
         * Keeps a later fragment for a while. A first fragment releases those of its datagram, and they meet all the
         * rules again, as if they had just arrived. It needs {@link Capabilities.Feature#HOLD_FRAGMENTS}.
         */
        public static final int HOLD = 0xffffff4f;
        public static final int IN_PORT = 0xfffffff8;
        public static final int NORMAL = 0xfffffffa;
        public static final int FLOOD = 0xfffffffb;
        public static final int ALL = 0xfffffffc;
    }

    /** Sends the first bytes of the packet to the controller. A switch may send more than was asked for. */
    record Controller(int maxLength) implements Action {
        public static final int WHOLE_PACKET = 0xffff;

        public Controller {
            if (maxLength < 0 || maxLength > WHOLE_PACKET) {
                throw new IllegalArgumentException("A packet-in length is 0 to 65535, not " + maxLength);
            }
        }
    }

    /** Pushes the named maps of the rule's program to the controller. A queue is drained by it. */
    record SendMaps(List<String> maps) implements Action {
        public SendMaps {
            maps = List.copyOf(maps);
        }
    }

    /** Sets the masked bits of the metadata, for later tables to match. It is 0 when a packet arrives. */
    record WriteMetadata(long value, long mask) implements Action { }
}
