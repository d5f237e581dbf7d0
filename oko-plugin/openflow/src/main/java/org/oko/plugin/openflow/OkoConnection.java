package org.oko.plugin.openflow;

import com.google.common.util.concurrent.FutureCallback;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.SettableFuture;
import java.math.BigInteger;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.plugin.odl.openflow.Admission;
import org.oko.plugin.odl.openflow.AttachWatchdog;
import org.oko.plugin.odl.openflow.Duplicates;
import org.opendaylight.openflowjava.protocol.api.connection.ConnectionAdapter;
import org.opendaylight.openflowjava.protocol.api.connection.ConnectionAdapter.SystemListener;
import org.opendaylight.openflowjava.protocol.api.connection.OutboundQueue;
import org.opendaylight.openflowjava.protocol.api.extensibility.AlienMessageListener;
import org.opendaylight.openflowjava.protocol.api.util.EncodeConstants;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.protocol.rev130731.EchoInputBuilder;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.protocol.rev130731.GetFeaturesOutput;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.protocol.rev130731.OfHeader;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.system.rev130927.DisconnectEvent;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.system.rev130927.DisconnectEventBuilder;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.system.rev130927.SslConnectionError;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.system.rev130927.SwitchIdleEvent;
import org.opendaylight.yangtools.yang.common.RpcResult;
import org.opendaylight.yangtools.yang.common.Uint32;
import org.opendaylight.yangtools.yang.common.Uint8;

/** One connection on the Oko port, learnt by watching what openflowplugin does with it. */
final class OkoConnection implements SwitchConnection, SystemListener, Admission.Arrival, Duplicates.Incumbent,
        AttachWatchdog.Watched {
    /** Neither openflowplugin's nor the plugin's own. */
    private static final int ECHO_XIDS = 0xefff0000;

    private final ConnectionAdapter adapter;
    private final ConcurrentMap<Long, OkoConnection> byDatapathId;
    private final Duplicates duplicates;
    private final LongConsumer onHandshake;
    private final AtomicInteger echoes = new AtomicInteger();
    private final Object ending = new Object();

    private boolean ended;
    private volatile Uint8 version = EncodeConstants.OF_VERSION_1_3;
    private volatile @Nullable SystemListener stockEvents;
    private volatile long datapathId;
    private volatile @Nullable OutboundQueue queue;
    private volatile @Nullable Receiver receiver;

    /** The connection is in the map from its handshake until it ends. */
    OkoConnection(ConnectionAdapter adapter, ConcurrentMap<Long, OkoConnection> byDatapathId,
            Duplicates duplicates, LongConsumer onHandshake) {
        this.duplicates = duplicates;
        this.onHandshake = onHandshake;
        this.adapter = adapter;
        this.byDatapathId = byDatapathId;
    }

    /** The adapter to give to openflowplugin. */
    ConnectionAdapter watchedAdapter() {
        return Decorators.around(ConnectionAdapter.class, adapter, this::observe,
            (method, result) -> method.equals("getFeatures") ? screen((ListenableFuture<?>) result) : result);
    }

    /** The handshake goes on only if no other switch that still answers has the same datapath id. */
    private ListenableFuture<?> screen(ListenableFuture<?> features) {
        return Futures.transformAsync(features, answer -> {
            SettableFuture<Object> passed = SettableFuture.create();
            if (answer instanceof RpcResult<?> result && result.getResult() instanceof GetFeaturesOutput reply
                    && reply.getDatapathId() != null && !isAuxiliary(reply)) {
                version = reply.getVersion();
                long claimed = reply.getDatapathId().longValue();
                duplicates.admits(claimed, address(), byDatapathId.get(claimed)).thenAccept(admitted -> {
                    if (admitted) {
                        passed.set(answer);
                    } else {
                        adapter.disconnect();
                    }
                });
            } else {
                passed.set(answer);
            }
            return passed;
        }, MoreExecutors.directExecutor());
    }

    private static boolean isAuxiliary(GetFeaturesOutput features) {
        return features.getAuxiliaryId() != null && features.getAuxiliaryId().toJava() != 0;
    }

    @Override
    public CompletableFuture<Boolean> answersEcho() {
        CompletableFuture<Boolean> answered = new CompletableFuture<>();
        Uint32 xid = Uint32.fromIntBits(ECHO_XIDS | echoes.incrementAndGet() & 0xffff);
        var echo = adapter.echo(new EchoInputBuilder().setVersion(version).setXid(xid).build());
        Futures.addCallback(echo, new FutureCallback<RpcResult<?>>() {
            @Override
            public void onSuccess(RpcResult<?> result) {
                answered.complete(result.isSuccessful());
            }

            @Override
            public void onFailure(Throwable failure) {
                answered.complete(false);
            }
        }, MoreExecutors.directExecutor());
        return answered;
    }

    private void observe(String method, Object[] args) {
        switch (method) {
            case "setDatapathId" -> datapathId = ((BigInteger) args[0]).longValue();
            case "registerOutboundQueueHandler" -> {
                queue = (OutboundQueue) args[0];
                byDatapathId.put(datapathId, this);
                onHandshake.accept(datapathId);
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
