package org.oko.plugin.host;

import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.karaf.shell.api.console.Registry;
import org.apache.karaf.shell.api.console.SessionFactory;
import org.oko.plugin.api.Audit;
import org.oko.plugin.api.Datastore;
import org.oko.plugin.api.Events;
import org.oko.plugin.api.Members;
import org.oko.plugin.api.Metrics;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.api.Stages;
import org.opendaylight.mdsal.dom.api.DOMDataBroker;
import org.opendaylight.mdsal.dom.api.DOMNotificationPublishService;
import org.opendaylight.mdsal.dom.api.DOMRpcProviderService;
import org.opendaylight.mdsal.dom.api.DOMSchemaService;
import org.opendaylight.yangtools.yang.common.QName;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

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

    private final SetDirectory sets = new SetDirectory();

    /** The services of MD-SAL that the host uses. The barrier makes a commit outlive a crash. */
    public record Mdsal(DOMDataBroker broker, DOMSchemaService schemas, DOMRpcProviderService rpcs,
            DOMNotificationPublishService notifications, Supplier<CompletableFuture<Void>> barrier) {
    }

    @Activate
    public AppHost(@Reference OkoService oko, @Reference Stages stages, @Reference Members members,
            @Reference Metrics metrics, @Reference Audit audit, @Reference Events events,
            @Reference DOMDataBroker broker, @Reference DOMSchemaService schemas, @Reference DOMRpcProviderService rpcs,
            @Reference DOMNotificationPublishService notifications, @Reference Datastore datastore,
            @Reference SessionFactory shell) {
        this(oko, stages, members, metrics, audit, events,
            new Mdsal(broker, schemas, rpcs, notifications, datastore::barrier),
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
