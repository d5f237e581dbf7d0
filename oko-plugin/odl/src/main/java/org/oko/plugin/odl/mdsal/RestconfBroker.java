package org.oko.plugin.odl.mdsal;

import java.util.Collection;
import java.util.Map;
import org.opendaylight.mdsal.dom.api.DOMDataBroker;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceEvent;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.ServiceRegistration;
import org.osgi.framework.hooks.service.EventListenerHook;
import org.osgi.framework.hooks.service.FindHook;
import org.osgi.framework.hooks.service.ListenerHook.ListenerInfo;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/**
 * Gives RESTCONF a {@link RepeatingBroker}, so that a PUT waits for a slow check. It outranks the real broker, and no
 * other bundle sees it. A RESTCONF that was running before this bundle keeps the real one until it next starts.
 */
@Component(service = {})
public final class RestconfBroker implements FindHook, EventListenerHook {
    private static final String RESTCONF = "org.opendaylight.netconf.restconf-server-mdsal";
    private static final String MARK = "org.oko.restconf-only";

    private final ServiceRegistration<?> hooks;
    private final ServiceRegistration<DOMDataBroker> service;

    @Activate
    public RestconfBroker(@Reference(target = "(type=default)") DOMDataBroker broker, BundleContext context) {
        hooks = context.registerService(new String[] {FindHook.class.getName(), EventListenerHook.class.getName()},
            this, null);
        service = context.registerService(DOMDataBroker.class, new BlindRemovals(new RepeatingBroker(broker)),
            FrameworkUtil.asDictionary(Map.of(Constants.SERVICE_RANKING, Integer.MAX_VALUE, MARK, true)));
    }

    @Deactivate
    void close() {
        service.unregister();
        hooks.unregister();
    }

    @Override
    public void find(BundleContext asker, String name, String filter, boolean allServices,
            Collection<ServiceReference<?>> found) {
        found.removeIf(reference -> reference.getProperty(MARK) != null && !isRestconf(asker));
    }

    @Override
    public void event(ServiceEvent event, Map<BundleContext, Collection<ListenerInfo>> listeners) {
        if (event.getServiceReference().getProperty(MARK) != null) {
            listeners.keySet().removeIf(listener -> !isRestconf(listener));
        }
    }

    private static boolean isRestconf(BundleContext context) {
        return RESTCONF.equals(context.getBundle().getSymbolicName());
    }
}
