package org.oko.plugin.odl.aaa;

import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.osgi.framework.BundleContext;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.runtime.ServiceComponentRuntime;
import org.osgi.service.component.runtime.dto.ComponentConfigurationDTO;
import org.osgi.service.component.runtime.dto.ComponentDescriptionDTO;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Restarts the configurator of AAA's encryption service when that service stays away. In AAA 0.21.2 the configurator
 * takes a config that arrives before its constructor has returned for one that arrives after its shutdown, and ignores
 * it. No other comes, and without that service there is no login and no RESTCONF.
 */
@Component(service = {})
public final class EncryptionWatchdog {
    private static final Logger LOG = LoggerFactory.getLogger(EncryptionWatchdog.class);
    private static final String SERVICE = "org.opendaylight.aaa.encrypt.AAAEncryptionService";
    private static final String CONFIGURATOR = "org.opendaylight.aaa.encrypt.impl.OSGiEncryptionServiceConfigurator";
    /** A power of two. */
    private static final int PATIENCE_SECONDS = 4;

    private final ServiceComponentRuntime components;
    private final BundleContext context;
    private final ScheduledExecutorService timer =
        Executors.newSingleThreadScheduledExecutor(Thread.ofVirtual().name("oko-encryption-watchdog").factory());
    private long stalledSeconds;

    @Activate
    public EncryptionWatchdog(@Reference ServiceComponentRuntime components, BundleContext context) {
        this.components = components;
        this.context = context;
        timer.scheduleWithFixedDelay(this::check, 1, 1, TimeUnit.SECONDS);
    }

    @Deactivate
    void close() {
        timer.shutdown();
    }

    private void check() {
        try {
            if (context.getAllServiceReferences(SERVICE, null) != null) {
                stalledSeconds = 0;
                return;
            }
            components.getComponentDescriptionDTOs().stream()
                .filter(component -> component.name.equals(CONFIGURATOR) && isActive(component)).findAny()
                .ifPresent(this::restartIfDue);
        } catch (InvalidSyntaxException | RuntimeException e) {
            LOG.debug("Cannot tell whether AAA's encryption service runs", e);
        }
    }

    private boolean isActive(ComponentDescriptionDTO component) {
        return components.getComponentConfigurationDTOs(component).stream()
            .anyMatch(configuration -> configuration.state == ComponentConfigurationDTO.ACTIVE);
    }

    /** A datastore that is only slow gets twice the time at each attempt. */
    private void restartIfDue(ComponentDescriptionDTO configurator) {
        stalledSeconds++;
        if (stalledSeconds >= PATIENCE_SECONDS && Long.bitCount(stalledSeconds) == 1) {
            LOG.warn("AAA's encryption service has not started in {} s; restarting its configurator", stalledSeconds);
            components.disableComponent(configurator).onResolve(() -> components.enableComponent(configurator));
        }
    }
}
