package org.oko.plugin.impl.session;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.oko.plugin.api.Datastore;
import org.oko.plugin.api.StageSource;
import org.opendaylight.yangtools.binding.DataObject;
import org.opendaylight.yangtools.concepts.Registration;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.SynchronousBundleListener;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the config of every installed bundle that names a {@link StageSource}, whether it runs or not. */
final class StageSources implements SynchronousBundleListener, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StageSources.class);
    private static final int RETRY_MILLIS = 500;

    private final BundleContext context;
    private final Datastore datastore;
    private final PipelineCatalog catalog;
    private final ScheduledExecutorService thread =
        Executors.newSingleThreadScheduledExecutor(Thread.ofPlatform().name("oko-stage-sources").daemon().factory());
    /** Used on that thread only. */
    private final Map<Bundle, Registration> followed = new HashMap<>();

    /** The catalog knows of every source by the time that this returns. */
    StageSources(BundleContext context, Datastore datastore, PipelineCatalog catalog) {
        this.context = context;
        this.datastore = datastore;
        this.catalog = catalog;
        context.addBundleListener(this);
        Stream.of(context.getBundles()).forEach(this::notice);
    }

    @Override
    public void bundleChanged(BundleEvent event) {
        int type = event.getType();
        if (type == BundleEvent.INSTALLED || type == BundleEvent.RESOLVED || type == BundleEvent.UNINSTALLED) {
            notice(event.getBundle());
        }
    }

    @Override
    public void close() {
        context.removeBundleListener(this);
        thread.execute(() -> followed.values().forEach(Registration::close));
        thread.shutdown();
    }

    private void notice(Bundle bundle) {
        if (bundle.getHeaders("").get(StageSource.HEADER) != null) {
            catalog.await(name(bundle), "waiting for the config of " + bundle.getSymbolicName());
            thread.execute(() -> follow(bundle));
        }
    }

    private void follow(Bundle bundle) {
        Optional.ofNullable(followed.remove(bundle)).ifPresent(Registration::close);
        if (bundle.getState() == Bundle.UNINSTALLED || thread.isShutdown()) {
            catalog.forget(name(bundle));
        } else if (bundle.getState() != Bundle.INSTALLED) {
            // Loading a class of an unresolved bundle would wire it behind the back of Karaf's resolver.
            try {
                Class<?> type = bundle.loadClass(bundle.getHeaders("").get(StageSource.HEADER).strip());
                followed.put(bundle, listen(bundle, (StageSource<?>) type.getConstructor().newInstance()));
            } catch (ReflectiveOperationException | LinkageError | ClassCastException e) {
                fail(bundle, e);
            } catch (RuntimeException e) {
                LOG.debug("The datastore does not know the model of {} yet", bundle, e);
                catalog.await(name(bundle), "waiting for the model of " + bundle.getSymbolicName() + ": " + e);
                if (!thread.isShutdown()) {
                    thread.schedule(() -> follow(bundle), RETRY_MILLIS, TimeUnit.MILLISECONDS);
                }
            }
        }
    }

    private <C extends DataObject> Registration listen(Bundle bundle, StageSource<C> source) {
        return datastore.listen(source.configPath(), config -> {
            try {
                catalog.define(name(bundle), source.stages(config));
            } catch (RuntimeException e) {
                fail(bundle, e);
            }
        });
    }

    private void fail(Bundle bundle, Throwable cause) {
        LOG.error("Cannot tell which stages {} defines", bundle, cause);
        catalog.await(name(bundle), "cannot tell which stages " + bundle.getSymbolicName() + " defines: " + cause);
    }

    private static String name(Bundle bundle) {
        return bundle.getSymbolicName() + "#" + bundle.getBundleId();
    }
}
