package org.oko.plugin.openflow;

import java.net.InetAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.BiConsumer;
import java.util.function.LongFunction;
import org.oko.plugin.odl.openflow.Admission;
import org.oko.plugin.odl.openflow.AttachWatchdog;
import org.oko.plugin.odl.openflow.Duplicates;
import org.opendaylight.mdsal.eos.binding.api.Entity;
import org.opendaylight.mdsal.eos.binding.api.EntityOwnershipService;
import org.opendaylight.mdsal.eos.common.api.EntityOwnershipState;
import org.opendaylight.openflowjava.protocol.api.connection.ConnectionAdapter;
import org.opendaylight.openflowjava.protocol.api.connection.SwitchConnectionHandler;
import org.opendaylight.openflowjava.protocol.spi.connection.SwitchConnectionProvider;
import org.opendaylight.openflowjava.protocol.spi.connection.SwitchConnectionProviderFactory;
import org.opendaylight.yangtools.concepts.Registration;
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
    private static final String NODE_PREFIX = "openflow:";
    /** More than the 10 s that openflowplugin gives a role request. */
    private static final Duration ATTACH_PATIENCE = Duration.ofSeconds(15);
    private static final Duration ECHO_PATIENCE = Duration.ofSeconds(2);

    private final Admission admission;
    private final ConcurrentMap<Long, OkoConnection> connections = new ConcurrentHashMap<>();
    private final AttachWatchdog watchdog;
    private final Registration elections;
    private final Duplicates duplicates =
        new Duplicates(ECHO_PATIENCE, (datapathId, address) -> this.onDuplicate.accept(datapathId, address));
    private final PortConfig config;
    private final SwitchConnectionProvider provider;
    private final ServiceRegistration<SwitchConnectionProvider> registration;
    private volatile BiConsumer<Long, String> onDuplicate = (datapathId, address) -> { };

    @Activate
    public OkoPort(@Reference SwitchConnectionProviderFactory factory, @Reference EntityOwnershipService ownership,
            BundleContext context, Map<String, Object> properties) {
        LongFunction<EntityOwnershipState> owner = datapathId -> ownership
            .getOwnershipState(new Entity(SWITCH_ENTITY, NODE_PREFIX + Long.toUnsignedString(datapathId)))
            .orElse(EntityOwnershipState.NO_OWNER);
        admission = new Admission(datapathId -> owner.apply(datapathId) != EntityOwnershipState.NO_OWNER);
        watchdog = new AttachWatchdog(ATTACH_PATIENCE, this::connection,
            datapathId -> owner.apply(datapathId) == EntityOwnershipState.OWNED_BY_OTHER);
        elections = ownership.registerListener(SWITCH_ENTITY, (entity, change, inJeopardy) -> {
            if (change.isOwner()) {
                datapathId(entity).ifPresent(watchdog::elected);
            }
        });
        config = new PortConfig(properties);
        provider = factory.newInstance(config.toConnectionConfig());
        // The low rank keeps extensions that want any one provider on the ordinary port.
        registration = context.registerService(SwitchConnectionProvider.class,
            Decorators.before(SwitchConnectionProvider.class, provider, this::beforeProviderCall),
            FrameworkUtil.asDictionary(Map.of("type", "oko", Constants.SERVICE_RANKING, -1)));
    }

    @Deactivate
    void close() throws Exception {
        elections.close();
        registration.unregister();
        ((AutoCloseable) provider).close();
    }

    int number() {
        return config.port();
    }

    AttachWatchdog watchdog() {
        return watchdog;
    }

    /** The listener hears the id and the address of each connection that is refused for its datapath id. */
    void onDuplicate(BiConsumer<Long, String> listener) {
        onDuplicate = listener;
    }

    /** The live connection of a switch, if it came in on this port. */
    Optional<OkoConnection> connection(long datapathId) {
        return Optional.ofNullable(connections.get(datapathId)).filter(OkoConnection::isAlive);
    }

    private static Optional<Long> datapathId(Entity entity) {
        return Optional.ofNullable(entity.getIdentifier().firstKeyOf(
            org.opendaylight.yang.gen.v1.urn.opendaylight.params.xml.ns.yang.mdsal.core.general.entity.rev150930
                .Entity.class)).map(key -> key.getName()).filter(node -> node.matches(NODE_PREFIX + "\\d{1,20}"))
            .map(node -> Long.parseUnsignedLong(node.substring(NODE_PREFIX.length())));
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
                OkoConnection connection = new OkoConnection(adapter, connections, duplicates, watchdog::connected);
                stock.onSwitchConnected(connection.watchedAdapter());
                admission.admit(connection);
            }
        };
    }
}
