package org.oko.plugin.openflow;

import java.math.BigInteger;
import java.net.InetSocketAddress;
import java.util.concurrent.ConcurrentMap;
import org.eclipse.jdt.annotation.Nullable;
import org.opendaylight.openflowjava.protocol.api.connection.ConnectionAdapter;
import org.opendaylight.openflowjava.protocol.api.connection.ConnectionAdapter.SystemListener;
import org.opendaylight.openflowjava.protocol.api.connection.OutboundQueue;
import org.opendaylight.openflowjava.protocol.api.extensibility.AlienMessageListener;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.protocol.rev130731.OfHeader;
import org.opendaylight.yangtools.yang.common.Uint32;

/** One connection on the Oko port, learnt by watching what openflowplugin does with it. */
final class OkoConnection implements Link {
    private final ConnectionAdapter adapter;
    private final ConcurrentMap<Long, OkoConnection> byDatapathId;

    private volatile long datapathId;
    private volatile @Nullable OutboundQueue queue;
    private volatile @Nullable Receiver receiver;

    private OkoConnection(ConnectionAdapter adapter, ConcurrentMap<Long, OkoConnection> byDatapathId) {
        this.adapter = adapter;
        this.byDatapathId = byDatapathId;
    }

    /** The adapter to give to openflowplugin. The connection is in the map from its handshake until it ends. */
    static ConnectionAdapter watch(ConnectionAdapter adapter, ConcurrentMap<Long, OkoConnection> byDatapathId) {
        return Decorators.before(ConnectionAdapter.class, adapter, new OkoConnection(adapter, byDatapathId)::observe);
    }

    private void observe(String method, Object[] args) {
        switch (method) {
            case "setDatapathId" -> datapathId = ((BigInteger) args[0]).longValue();
            case "registerOutboundQueueHandler" -> {
                queue = (OutboundQueue) args[0];
                byDatapathId.put(datapathId, this);
            }
            case "setAlienMessageListener" -> {
                AlienMessageListener stock = (AlienMessageListener) args[0];
                args[0] = (AlienMessageListener) message -> take(message) || stock.onAlienMessage(message);
            }
            case "setSystemListener" -> args[0] = Decorators.before(SystemListener.class, (SystemListener) args[0],
                (event, ignored) -> {
                    if (event.equals("onDisconnect")) {
                        byDatapathId.remove(datapathId, this);
                    }
                });
            default -> {
                // Everything else is openflowplugin's own business.
            }
        }
    }

    private boolean take(OfHeader message) {
        if (!(message instanceof RawMessages raw)) {
            return false;
        }
        Receiver current = receiver;
        if (current != null) {
            current.receive(raw.type(), raw.xid(), raw.bytes());
        }
        return true;
    }

    boolean isAlive() {
        return adapter.isAlive();
    }

    @Override
    public String address() {
        InetSocketAddress remote = adapter.getRemoteAddress();
        return remote == null ? "" : remote.getAddress().getHostAddress() + ":" + remote.getPort();
    }

    @Override
    public void setReceiver(Receiver value) {
        receiver = value;
    }

    @Override
    public boolean send(byte[] messages) {
        OutboundQueue current = queue;
        Uint32 slot = current == null || !adapter.isAlive() ? null : current.reserveEntry();
        if (slot == null) {
            return false;
        }
        try {
            // The messages carry their own xids, and the plugin pairs the replies itself.
            current.commitEntry(slot, RawMessages.outgoing(messages), null);
            return true;
        } catch (RuntimeException e) {
            // openflowplugin drops its queue without a lock when the connection ends.
            if (adapter.isAlive()) {
                throw e;
            }
            return false;
        }
    }

    @Override
    public void disconnect() {
        adapter.disconnect();
    }
}
