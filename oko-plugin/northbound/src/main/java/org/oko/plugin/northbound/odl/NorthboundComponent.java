package org.oko.plugin.northbound.odl;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.oko.compiler.client.CompilerClient;
import org.oko.compiler.client.SidecarState;
import org.oko.plugin.api.Audit;
import org.oko.plugin.api.Members;
import org.oko.plugin.api.Metrics;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.northbound.Northbound;
import org.oko.plugin.northbound.deploy.Deployments;
import org.oko.plugin.northbound.deploy.Overrides;
import org.oko.plugin.northbound.inspect.MapRequest;
import org.oko.plugin.northbound.inspect.Maps;
import org.oko.plugin.northbound.inspect.Pipelines;
import org.oko.plugin.northbound.library.Library;
import org.oko.plugin.northbound.library.SidecarCompiler;
import org.oko.plugin.northbound.model.Deployment;
import org.oko.plugin.northbound.model.DeploymentState;
import org.oko.plugin.northbound.model.Json;
import org.oko.plugin.northbound.model.SwitchState;
import org.opendaylight.mdsal.dom.api.DOMDataBroker;
import org.opendaylight.mdsal.dom.api.DOMNotificationPublishService;
import org.opendaylight.mdsal.dom.api.DOMRpcProviderService;
import org.opendaylight.mdsal.dom.api.DOMSchemaService;
import org.opendaylight.yangtools.concepts.Registration;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Starts {@link Northbound}, connects it to MD-SAL, and offers it to the console commands. */
@Component(service = { })
public final class NorthboundComponent {
    private final ExecutorService calls =
        Executors.newThreadPerTaskExecutor(Thread.ofVirtual().name("oko-rpc-", 0).factory());
    private final Northbound northbound;
    private final List<Registration> registrations;

    @Activate
    public NorthboundComponent(BundleContext context, @Reference OkoService service, @Reference Members members,
            @Reference Metrics metrics, @Reference Audit audit, @Reference CompilerClient compiler,
            @Reference DOMDataBroker broker, @Reference DOMSchemaService schemas, @Reference DOMRpcProviderService rpcs,
            @Reference DOMNotificationPublishService notifications) {
        OdlStore store = new OdlStore(broker, schemas);
        OdlOperations operations = new OdlOperations(rpcs, notifications, schemas, calls);
        northbound = new Northbound(
            new Northbound.Platform(service, members, metrics, audit, new SidecarCompiler(compiler)), store,
            push -> operations.publish("map-push", push));
        Maps maps = northbound.maps();
        registrations = List.of(
            metrics.gauge("oko_sidecars_up", "Compiler sidecars that answered when they were last asked.",
                () -> compiler.state().stream().filter(SidecarState::up).count()),
            metrics.gauge("oko_sidecars", "Compiler sidecars that are configured.", () -> compiler.state().size()),
            store.validate(northbound::check),
            store.watchConfig(northbound::configChanged),
            store.watchState("switch", "id", SwitchState.class, northbound::switchStateChanged),
            store.watchState("deployment", "name", DeploymentState.class, northbound::deploymentStateChanged),
            operations.answer("load-program", Library.Load.class, northbound.library()::load),
            operations.answer("list-programs", JsonNode.class, none -> Map.of("program", northbound.library().list())),
            operations.answer("deploy", JsonNode.class, input -> northbound.deployments()
                .deploy(Json.read(input, Deployment.class), Json.read(input, Deployments.Options.class))),
            operations.accept("bypass-stage", Overrides.Bypass.class, northbound.overrides()::bypass),
            operations.accept("exempt-address", Overrides.Exempt.class, northbound.overrides()::exempt),
            operations.answer("get-pipelines", Pipelines.Query.class, northbound.pipelines()::describe),
            operations.answer("list-map-entries", MapRequest.class, maps::list),
            operations.answer("get-map-entries", MapRequest.class, maps::get),
            operations.accept("update-map-entries", MapRequest.class, maps::update),
            operations.accept("delete-map-entries", MapRequest.class, maps::delete),
            context.registerService(Northbound.class, northbound, null)::unregister);
    }

    @Deactivate
    public void close() {
        registrations.reversed().forEach(Registration::close);
        calls.shutdownNow();
        northbound.close();
    }
}
