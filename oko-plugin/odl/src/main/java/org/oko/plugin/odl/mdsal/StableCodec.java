package org.oko.plugin.odl.mdsal;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.eclipse.jdt.annotation.Nullable;
import org.opendaylight.yangtools.binding.data.codec.api.BindingCodecTree;
import org.opendaylight.yangtools.binding.data.codec.api.BindingNormalizedNodeSerializer;
import org.opendaylight.yangtools.binding.data.codec.api.BindingNormalizedNodeWriterFactory;
import org.opendaylight.yangtools.binding.data.codec.osgi.OSGiBindingDOMCodecServices;
import org.opendaylight.yangtools.binding.data.codec.spi.BindingDOMCodecServices;
import org.opendaylight.yangtools.binding.data.codec.spi.ForwardingBindingDOMCodecServices;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceEvent;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.ServiceRegistration;
import org.osgi.framework.hooks.service.EventListenerHook;
import org.osgi.framework.hooks.service.ListenerHook.ListenerInfo;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a new YANG model from restarting OpenDaylight. Each change of the models makes a new generation of the binding
 * codec, and in YANG Tools 14.0.17 {@code GlobalBindingDOMCodecServices} holds its generation by a static reference. So
 * it goes and comes back, and with it MD-SAL's binding services, AAA, RESTCONF and the OpenFlow ports.
 *
 * <p>This publishes a codec that stays and follows the generations, and outranks the global one. It does so just before
 * the global one's users hear of that, when none of them runs: MD-SAL's adapter could be given another codec while it
 * runs, but would go on using the first. So in a Karaf that was running without this bundle, one more restart comes.
 */
@Component(service = {})
public final class StableCodec implements EventListenerHook {
    private static final Logger LOG = LoggerFactory.getLogger(StableCodec.class);
    private static final String[] ROLES = {BindingDOMCodecServices.class.getName(), BindingCodecTree.class.getName(),
        BindingNormalizedNodeSerializer.class.getName(), BindingNormalizedNodeWriterFactory.class.getName()};

    private final BundleContext context;
    private final AtomicReference<BindingDOMCodecServices> latest = new AtomicReference<>();
    private final AtomicBoolean published = new AtomicBoolean();
    private final ServiceRegistration<EventListenerHook> hook;
    private volatile @Nullable ServiceRegistration<?> codec;

    @Activate
    public StableCodec(BundleContext context) {
        this.context = context;
        hook = context.registerService(EventListenerHook.class, this, null);
    }

    @Deactivate
    void close() {
        hook.unregister();
        Optional.ofNullable(codec).ifPresent(ServiceRegistration::unregister);
    }

    @Override
    public void event(ServiceEvent event, Map<BundleContext, Collection<ListenerInfo>> listeners) {
        if (event.getType() != ServiceEvent.REGISTERED) {
            return;
        }
        ServiceReference<?> service = event.getServiceReference();
        List<String> roles = List.of((String[]) service.getProperty(Constants.OBJECTCLASS));
        if (roles.contains(OSGiBindingDOMCodecServices.class.getName())
                && context.getService(service) instanceof OSGiBindingDOMCodecServices generation) {
            latest.set(generation.service());
            LOG.info("The binding codec follows generation {}", generation.generation());
        } else if (roles.contains(BindingDOMCodecServices.class.getName()) && latest.get() != null
                && published.compareAndSet(false, true)) {
            codec = context.registerService(ROLES, new Follower(latest),
                FrameworkUtil.asDictionary(Map.of(Constants.SERVICE_RANKING, Integer.MAX_VALUE)));
        }
    }

    private static final class Follower extends ForwardingBindingDOMCodecServices {
        private final AtomicReference<BindingDOMCodecServices> latest;

        Follower(AtomicReference<BindingDOMCodecServices> latest) {
            this.latest = latest;
        }

        @Override
        protected BindingDOMCodecServices delegate() {
            return latest.get();
        }
    }
}
