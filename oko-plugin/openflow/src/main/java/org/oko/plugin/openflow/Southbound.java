package org.oko.plugin.openflow;

import java.util.concurrent.CompletableFuture;
import org.opendaylight.yangtools.concepts.Registration;

/** The switches that openflowplugin has made this node the master of. An OSGi service. */
public interface Southbound {
    /** Calls come one at a time, and must not block. */
    interface Listener {
        /** Something on the Oko port, not yet probed, is ours. */
        void ownedOnOkoPort(long datapathId, SwitchConnection connection);

        /** A switch on an ordinary port is ours. The future says whether it answers the probe like an Oko switch. */
        void ownedOnPlainPort(long datapathId, CompletableFuture<Boolean> isOko);

        void lost(long datapathId);

        /** A connection from this address was refused, because a switch that is connected has its datapath id. */
        void duplicateRefused(long datapathId, String address);
    }

    /** The number of the Oko port. */
    int port();

    /** Reports the switches that are ours now, and each later change. */
    Registration watch(Listener listener);
}
