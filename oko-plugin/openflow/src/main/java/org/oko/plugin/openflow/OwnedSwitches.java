package org.oko.plugin.openflow;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.opendaylight.openflowjava.protocol.api.util.EncodeConstants;
import org.opendaylight.openflowplugin.api.openflow.device.DeviceInfo;
import org.opendaylight.openflowplugin.api.openflow.mastership.MastershipChangeService;
import org.opendaylight.openflowplugin.api.openflow.mastership.MastershipChangeServiceManager;
import org.opendaylight.yangtools.concepts.Registration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Joins openflowplugin's mastership events with the port that each switch came in on. */
@Component(service = Southbound.class, immediate = true)
public final class OwnedSwitches implements Southbound, MastershipChangeService {
    private static final Logger LOG = LoggerFactory.getLogger(OwnedSwitches.class);

    private final OkoPort okoPort;
    private final PlainPorts plainPorts;
    /** How to announce each owned switch to a listener. Guarded by this, like the listeners. */
    private final Map<Long, Consumer<Listener>> owned = new HashMap<>();
    private final List<Listener> listeners = new ArrayList<>();
    private final Registration registration;

    @Activate
    public OwnedSwitches(@Reference OkoPort okoPort, @Reference PlainPorts plainPorts,
            @Reference MastershipChangeServiceManager mastership) {
        this.okoPort = okoPort;
        this.plainPorts = plainPorts;
        okoPort.onDuplicate(this::duplicateRefused);
        registration = mastership.register(this);
    }

    @Deactivate
    void close() {
        registration.close();
    }

    @Override
    public int port() {
        return okoPort.number();
    }

    @Override
    public synchronized Registration watch(Listener listener) {
        listeners.add(listener);
        owned.values().forEach(announcement -> announcement.accept(listener));
        return () -> {
            synchronized (this) {
                listeners.remove(listener);
            }
        };
    }

    @Override
    public void onBecomeOwner(DeviceInfo device) {
        long datapathId = device.getDatapathId().longValue();
        Optional<OkoConnection> connection = okoPort.connection(datapathId);
        connection.ifPresent(live -> okoPort.watchdog().attached(datapathId, live));
        boolean speaks13 = EncodeConstants.OF_VERSION_1_3.equals(device.getVersion());
        if (connection.isPresent() && speaks13) {
            announce(datapathId, listener -> listener.ownedOnOkoPort(datapathId, connection.get()));
            return;
        }
        if (connection.isPresent()) {
            LOG.warn("{} is on the Oko port without OpenFlow 1.3: set protocols=OpenFlow13", device.getNodeId());
        }
        CompletableFuture<Boolean> isOko =
            speaks13 ? plainPorts.probe(device.getNodeId()) : CompletableFuture.completedFuture(false);
        announce(datapathId, listener -> listener.ownedOnPlainPort(datapathId, isOko));
    }

    @Override
    public synchronized void onLoseOwnership(DeviceInfo device) {
        okoPort.watchdog().detached(device.getDatapathId().longValue());
        forget(device.getDatapathId().longValue());
    }

    private synchronized void duplicateRefused(long datapathId, String address) {
        listeners.forEach(listener -> listener.duplicateRefused(datapathId, address));
    }

    private synchronized void announce(long datapathId, Consumer<Listener> announcement) {
        forget(datapathId);
        owned.put(datapathId, announcement);
        listeners.forEach(announcement);
    }

    private void forget(long datapathId) {
        if (owned.remove(datapathId) != null) {
            listeners.forEach(listener -> listener.lost(datapathId));
        }
    }
}
