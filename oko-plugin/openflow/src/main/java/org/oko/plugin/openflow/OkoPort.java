package org.oko.plugin.openflow;

import java.net.InetAddress;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.opendaylight.mdsal.eos.binding.api.Entity;
import org.opendaylight.mdsal.eos.binding.api.EntityOwnershipService;
import org.opendaylight.mdsal.eos.common.api.EntityOwnershipState;
import org.opendaylight.openflowjava.protocol.api.connection.ConnectionAdapter;
import org.opendaylight.openflowjava.protocol.api.connection.SwitchConnectionHandler;
import org.opendaylight.openflowjava.protocol.spi.connection.SwitchConnectionProvider;
import org.opendaylight.openflowjava.protocol.spi.connection.SwitchConnectionProviderFactory;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/**
 * The port for Oko switches. OpenFlowJava's serializers do not know which connection they write for, and Oko's FLOW_MOD
 * differs from the standard one, so the dialect needs a listener with codecs of its own.
 */
@Component(service = OkoPort.class, immediate = true, configurationPid = "org.oko.plugin")
public final class OkoPort {
    /** The second of the two elections that a cluster singleton holds. */
    private static final String SWITCH_ENTITY = "org.opendaylight.mdsal.AsyncServiceCloseEntityType";

    private final Admission admission;
    private final ConcurrentMap<Long, OkoConnection> connections = new ConcurrentHashMap<>();
    private final PortConfig config;
    private final SwitchConnectionProvider provider;
    private final ServiceRegistration<SwitchConnectionProvider> registration;

    @Activate
    public OkoPort(@Reference SwitchConnectionProviderFactory factory, @Reference EntityOwnershipService ownership,
            BundleContext context, Map<String, Object> properties) {
        admission = new Admission(datapathId -> ownership
            .getOwnershipState(new Entity(SWITCH_ENTITY, "openflow:" + Long.toUnsignedString(datapathId)))
            .filter(state -> state != EntityOwnershipState.NO_OWNER).isPresent());
        config = new PortConfig(properties);
        provider = factory.newInstance(config.toConnectionConfig());
        // The low rank keeps extensions that want any one provider on the ordinary port.
        registration = context.registerService(SwitchConnectionProvider.class,
            Decorators.before(SwitchConnectionProvider.class, provider, this::beforeProviderCall),
            FrameworkUtil.asDictionary(Map.of("type", "oko", Constants.SERVICE_RANKING, -1)));
    }

    @Deactivate
    void close() throws Exception {
        registration.unregister();
        ((AutoCloseable) provider).close();
    }

    int number() {
        return config.port();
    }

    /** The live connection of a switch, if it came in on this port. */
    Optional<Link> link(long datapathId) {
        return Optional.ofNullable(connections.get(datapathId)).filter(OkoConnection::isAlive).map(Link.class::cast);
    }

    private void beforeProviderCall(String method, Object[] args) {
        if (!method.equals("startup")) {
            return;
        }
        // openflowplugin has just injected its codecs, and the socket is not open yet.
        OkoCodecs.install(provider);
        SwitchConnectionHandler stock = (SwitchConnectionHandler) args[0];
        args[0] = new SwitchConnectionHandler() {
            @Override
            public boolean accept(InetAddress address) {
                return stock.accept(address);
            }

            @Override
            public void onSwitchConnected(ConnectionAdapter adapter) {
                OkoConnection connection = new OkoConnection(adapter, connections);
                stock.onSwitchConnected(connection.watchedAdapter());
                admission.admit(connection);
            }
        };
    }
}
