package org.oko.firewall.odl;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.MoreExecutors;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.oko.firewall.core.policy.Assignments;
import org.oko.plugin.api.Audit;
import org.oko.plugin.api.Datastore;
import org.oko.plugin.api.Members;
import org.oko.plugin.api.Metrics;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.api.Rpcs;
import org.opendaylight.mdsal.dom.api.DOMRpcIdentifier;
import org.opendaylight.mdsal.dom.api.DOMRpcProviderService;
import org.opendaylight.mdsal.dom.api.DOMRpcResult;
import org.opendaylight.mdsal.dom.api.DOMSchemaService;
import org.opendaylight.mdsal.dom.spi.DefaultDOMRpcResult;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.Firewall;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.FirewallHistory;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.FirewallHistoryBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.FirewallState;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.FirewallStateBuilder;
import org.opendaylight.yangtools.binding.DataObjectIdentifier;
import org.opendaylight.yangtools.binding.data.codec.api.BindingNormalizedNodeSerializer;
import org.opendaylight.yangtools.concepts.Registration;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.data.api.schema.ContainerNode;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wires the firewall into the controller. Stopping it leaves the rules on the switches in force. */
@Component(service = FirewallService.class, immediate = true)
public final class FirewallApp implements FirewallService, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FirewallApp.class);
    private static final FirewallHistory NO_HISTORY = new FirewallHistoryBuilder().build();
    private static final int WORKERS = 4;

    private final ScheduledExecutorService switchThread = Executors.newSingleThreadScheduledExecutor(named("switches"));
    private final ScheduledExecutorService policyThread = Executors.newSingleThreadScheduledExecutor(named("policies"));
    private final ExecutorService workers = Executors.newFixedThreadPool(WORKERS, named("query"));
    private final Path folder = Path.of(System.getProperty("karaf.base"), "oko-data", "firewall");
    private final LazyDenialLog log = new LazyDenialLog(folder);
    private final List<Registration> registrations = new ArrayList<>();
    private final YangJson yang;
    private final Members members;
    private final Policies policies;
    private final Switches switches;
    private final Map<String, Function<JsonNode, CompletableFuture<JsonNode>>> operations;
    private volatile FirewallHistory history = NO_HISTORY;
    /** What the listener last reported. It belongs to the policy thread. */
    private Optional<Assignments> seen = Optional.empty();

    @Activate
    public FirewallApp(@Reference OkoService oko, @Reference Datastore datastore, @Reference Members members,
            @Reference Metrics metrics, @Reference Audit audit, @Reference DOMRpcProviderService rpcs,
            @Reference DOMSchemaService schemas, @Reference BindingNormalizedNodeSerializer codec) {
        this.members = members;
        yang = new YangJson(schemas, codec);
        policies = new Policies(datastore, yang, audit, Clock.systemUTC());
        switches = new Switches(switchThread, new Switches.Services(datastore, yang, metrics, Clock.systemUTC(),
            new PriorityFiles(folder.resolve("priorities")),
            denials -> CompletableFuture.runAsync(() -> log.add(denials), workers), oko));
        ClusterQueries cluster = new ClusterQueries(members);
        operations = operations(cluster);

        datastore.mergeState(DataObjectIdentifier.builder(FirewallState.class).build(),
            new FirewallStateBuilder().build());
        registrations.add(datastore.validate(YangJson.FIREWALL, yang::read));
        registrations.add(datastore.listen(HistoryStore.ROOT, stored -> history = stored.orElse(NO_HISTORY)));
        registrations.add(datastore.listen(YangJson.FIREWALL, this::configured));
        registrations.add(oko.watch(switches));
        registrations.addAll(cluster.serve(new LocalQueries(switches, policies::current, log), workers));
        registrations.add(rpcs.registerRpcImplementation(this::invoke, operations.keySet().stream()
            .filter(name -> !name.equals(STATE))
            .map(name -> DOMRpcIdentifier.create(QName.create(Firewall.QNAME, name))).collect(Collectors.toSet())));
        switchThread.scheduleWithFixedDelay(logged(switches::tick), 1, 1, TimeUnit.SECONDS);
        policyThread.scheduleWithFixedDelay(logged(this::keepHistory), 1, 1, TimeUnit.SECONDS);
    }

    @Override
    public CompletableFuture<JsonNode> call(String rpc, JsonNode input) {
        return CompletableFuture.completedFuture(input).thenComposeAsync(operations.get(rpc), workers);
    }

    @Deactivate
    @Override
    public void close() {
        registrations.reversed().forEach(Registration::close);
        switches.stop().join();
        // Not interrupted: that would close the database's file under a write.
        List.of(switchThread, policyThread, workers).forEach(ExecutorService::shutdown);
        log.close();
    }

    private Map<String, Function<JsonNode, CompletableFuture<JsonNode>>> operations(ClusterQueries cluster) {
        return Map.ofEntries(
            Map.entry(STATE, cluster::states),
            Map.entry("list-connections", cluster::connections),
            Map.entry("kill-connections", cluster::kill),
            Map.entry("list-rule-hits", cluster::hits),
            Map.entry("search-denials", cluster::denials),
            Map.entry("get-preview", input -> cluster.preview(input, policies.current())),
            Map.entry("get-verdict",
                input -> CompletableFuture.completedFuture(Verdicts.of(input, policies.current()))),
            Map.entry("commit-policy", inOrder(policies::commit)),
            Map.entry("confirm-policy", inOrder(policies::confirm)),
            Map.entry("rollback-policy", inOrder(policies::rollBack)),
            Map.entry("list-revisions", inOrder(policies::listRevisions)),
            Map.entry("get-revision-diff", inOrder(policies::diff)));
    }

    private Function<JsonNode, CompletableFuture<JsonNode>> inOrder(UnaryOperator<JsonNode> operation) {
        return input -> CompletableFuture.supplyAsync(() -> operation.apply(input), policyThread);
    }

    private ListenableFuture<DOMRpcResult> invoke(DOMRpcIdentifier rpc, ContainerNode input) {
        QName name = rpc.getType();
        return Futures.transform(
            Rpcs.answer(() -> call(name.getLocalName(), input == null ? Json.object() : YangJson.toJson(input))
                .thenApply(output -> output.isEmpty() ? null : yang.toOutput(name, output))),
            result -> new DefaultDOMRpcResult(result.getResult(), result.getErrors()), MoreExecutors.directExecutor());
    }

    private void configured(Optional<Firewall> config) {
        Assignments assignments;
        try {
            assignments = config.map(yang::read).orElse(new Assignments(List.of()));
        } catch (IllegalArgumentException e) {
            // It was written while nobody was there to check it.
            LOG.error("The stored firewall config is invalid, so the switches keep what they have: {}", e.getMessage());
            return;
        }
        switches.configure(assignments);
        policyThread.execute(logged(() -> {
            seen = Optional.of(assignments);
            keepHistory();
        }));
    }

    private void keepHistory() {
        if (members.isLeader()) {
            policies.rollBackOverdue(history);
            seen.ifPresent(assignments -> policies.record(assignments, history));
        }
    }

    /** An exception would end a repeating task for good. */
    private static Runnable logged(Runnable task) {
        return () -> {
            try {
                task.run();
            } catch (RuntimeException e) {
                LOG.warn("A task of the firewall failed, and runs again in a second", e);
            }
        };
    }

    private static ThreadFactory named(String job) {
        return Thread.ofPlatform().daemon().name("oko-firewall-" + job + "-", 0).factory();
    }
}
