package org.oko.plugin.host;

import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.karaf.shell.api.console.Registry;
import org.apache.karaf.shell.api.console.SessionFactory;
import org.oko.plugin.api.AccessControlState;
import org.oko.plugin.api.Audit;
import org.oko.plugin.api.BulkStore;
import org.oko.plugin.api.Datastore;
import org.oko.plugin.api.Events;
import org.oko.plugin.api.Members;
import org.oko.plugin.api.Metrics;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.api.Stages;
import org.oko.plugin.host.store.Backend;
import org.oko.plugin.host.store.ConfigStorage;
import org.oko.plugin.odl.mdsal.JournalGuard;
import org.oko.plugin.odl.mdsal.JournalLimit;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;
import org.opendaylight.mdsal.dom.api.DOMDataBroker;
import org.opendaylight.mdsal.dom.api.DOMNotificationPublishService;
import org.opendaylight.mdsal.dom.api.DOMRpcProviderService;
import org.opendaylight.mdsal.dom.api.DOMSchemaService;
import org.opendaylight.yangtools.concepts.Registration;
import org.opendaylight.yangtools.yang.common.QName;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/** Where an app starts. An OSGi service. */
@Component(service = AppHost.class)
public final class AppHost {
    final OkoService oko;
    final Stages stages;
    final Members members;
    final Metrics metrics;
    final Audit audit;
    final Events events;
    final Mdsal mdsal;
    final Registry console;
    final Path dataFolder;
    final Map<HostedStage.Place, String> stageFailures = new ConcurrentHashMap<>();
    final Map<QName, FolderForm> folderForms = new ConcurrentHashMap<>();
    final Map<String, App> apps = new ConcurrentHashMap<>();
    final ConfigStorage storage;

    private final SetDirectory sets = new SetDirectory();
    private final Registration followingBulk;
    private final AppThread upkeep = new AppThread("oko-bulk-upkeep");
    private final AtomicReference<AccessControlState> accessControl = new AtomicReference<>(AccessControlState.OFF);

    /** The services of MD-SAL that the host uses. The barrier makes a commit outlive a crash. */
    public record Mdsal(DOMDataBroker broker, DOMSchemaService schemas, DOMRpcProviderService rpcs,
            DOMNotificationPublishService notifications, Supplier<CompletableFuture<Void>> barrier,
            JournalLimit journal, InstantSource clock) {
    }

    @Activate
    public AppHost(@Reference OkoService oko, @Reference Stages stages, @Reference Members members,
            @Reference Metrics metrics, @Reference Audit audit, @Reference Events events,
            @Reference DOMDataBroker broker, @Reference DOMSchemaService schemas, @Reference DOMRpcProviderService rpcs,
            @Reference DOMNotificationPublishService notifications, @Reference Datastore datastore,
            @Reference JournalGuard journal, @Reference SessionFactory shell) {
        this(oko, stages, members, metrics, audit, events,
            new Mdsal(broker, schemas, rpcs, notifications, datastore::barrier, journal.limit(), Clock.systemUTC()),
            shell.getRegistry(), Path.of(System.getProperty("karaf.base", "."), "oko-data"));
    }

    public AppHost(OkoService oko, Stages stages, Members members, Metrics metrics, Audit audit, Events events,
            Mdsal mdsal, Registry console, Path dataFolder) {
        this.oko = oko;
        this.stages = stages;
        this.members = members;
        this.metrics = metrics;
        this.audit = audit;
        this.events = events;
        this.mdsal = mdsal;
        this.console = console;
        this.dataFolder = dataFolder;
        storage = new ConfigStorage(
            new Backend(mdsal.broker(), mdsal.schemas(), mdsal.barrier(), mdsal.journal(), mdsal.clock()));
        followingBulk = TreeEvents.watch(mdsal.broker(), LogicalDatastoreType.CONFIGURATION, ConfigStorage.BULK,
            storage::bulkChanged);
        upkeep.every(Duration.ofMinutes(1), () -> storage.tidy(members.isLeader()));
    }

    @Deactivate
    public void close() {
        upkeep.close();
        followingBulk.close();
        storage.close();
    }

    /** For Declarative Services, and for tests. */
    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    public void setAccessControl(AccessControlState state) {
        accessControl.set(state);
    }

    public void unsetAccessControl(AccessControlState state) {
        accessControl.compareAndSet(state, AccessControlState.OFF);
    }

    public AccessControlState accessControl() {
        return accessControl.get();
    }

    public BulkStore bulk() {
        return storage.bulk();
    }

    public WholeConfig wholeConfig() {
        return new WholeConfig(storage, mdsal.schemas());
    }

    /** Does now what the host does each minute to keep the bulk store small. */
    public void tidyBulk() {
        upkeep.run(() -> storage.tidy(members.isLeader()));
    }

    /** For the app that keeps the named sets, and for tests. Other apps have {@link App#sets}. */
    public SetDirectory sets() {
        return sets;
    }

    /**
     * Starts an app. Its config and inputs are read with the defaults of its model filled in.
     *
     * @param name names its threads and its folder
     * @param model any name in its YANG module, such as the {@code QNAME} of a generated class
     */
    public App open(String name, QName model) {
        return new App(this, name, new YangModel(mdsal.schemas(), model.getModule(), true));
    }

    /** As {@link #open}, for a model in which an absent leaf does not mean its default. */
    public App openWithoutDefaults(String name, QName model) {
        return new App(this, name, new YangModel(mdsal.schemas(), model.getModule(), false));
    }
}
