package org.oko.plugin.openflow;

import java.math.BigInteger;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentMap;
import org.eclipse.jdt.annotation.Nullable;
import org.opendaylight.openflowjava.protocol.api.connection.ConnectionAdapter;
import org.opendaylight.openflowjava.protocol.api.connection.ConnectionAdapter.SystemListener;
import org.opendaylight.openflowjava.protocol.api.connection.OutboundQueue;
import org.opendaylight.openflowjava.protocol.api.extensibility.AlienMessageListener;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.protocol.rev130731.OfHeader;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.system.rev130927.DisconnectEvent;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.system.rev130927.DisconnectEventBuilder;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.system.rev130927.SslConnectionError;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.system.rev130927.SwitchIdleEvent;
import org.opendaylight.yangtools.yang.common.Uint32;

/** One connection on the Oko port, learnt by watching what openflowplugin does with it. */
final class OkoConnection implements Link, SystemListener, Admission.Arrival {
    private final ConnectionAdapter adapter;
    private final ConcurrentMap<Long, OkoConnection> byDatapathId;
    private final Object ending = new Object();

    private boolean ended;
    private volatile @Nullable SystemListener stockEvents;
    private volatile long datapathId;
    private volatile @Nullable OutboundQueue queue;
    private volatile @Nullable Receiver receiver;

    /** The connection is in the map from its handshake until it ends. */
    OkoConnection(ConnectionAdapter adapter, ConcurrentMap<Long, OkoConnection> byDatapathId) {
        this.adapter = adapter;
        this.byDatapathId = byDatapathId;
    }

    /** The adapter to give to openflowplugin. */
    ConnectionAdapter watchedAdapter() {
        return Decorators.before(ConnectionAdapter.class, adapter, this::observe);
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
            case "setSystemListener" -> {
                stockEvents = (SystemListener) args[0];
                args[0] = this;
            }
            case "disconnect" -> byDatapathId.remove(datapathId, this);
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

    @Override
    public void setReading(boolean reading) {
        adapter.setAutoRead(reading);
    }

    @Override
    public OptionalLong datapathId() {
        return queue == null ? OptionalLong.empty() : OptionalLong.of(datapathId);
    }

    @Override
    public boolean isAlive() {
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

    /**
     * An adapter that is told to disconnect swallows its own disconnect event, and openflowplugin would then keep the
     * switch for ever. So the event is raised here first, on a thread that holds none of the caller's locks.
     */
    @Override
    public void disconnect() {
        Thread.ofPlatform().name("oko-disconnect").daemon().start(() -> {
            try {
                onDisconnect(new DisconnectEventBuilder().setInfo("Dropped by the Oko plugin").build());
            } finally {
                adapter.disconnect();
            }
        });
    }

    /** The lock keeps Netty from tearing the channel down while openflowplugin still takes its handlers out. */
    @Override
    public void onDisconnect(DisconnectEvent event) {
        synchronized (ending) {
            if (!ended) {
                ended = true;
                byDatapathId.remove(datapathId, this);
                Objects.requireNonNull(stockEvents).onDisconnect(event);
            }
        }
    }

    @Override
    public void onSwitchIdle(SwitchIdleEvent event) {
        Objects.requireNonNull(stockEvents).onSwitchIdle(event);
    }

    @Override
    public void onSslConnectionError(SslConnectionError error) {
        Objects.requireNonNull(stockEvents).onSslConnectionError(error);
    }
}
