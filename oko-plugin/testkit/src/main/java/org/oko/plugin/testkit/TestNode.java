package org.oko.plugin.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.karaf.shell.api.console.Command;
import org.apache.karaf.shell.api.console.Registry;
import org.apache.karaf.shell.api.console.Session;
import org.apache.karaf.shell.support.parsing.DefaultParser;
import org.oko.app.Futures;
import org.oko.plugin.api.AccessControlState;
import org.oko.plugin.api.Audit;
import org.oko.plugin.api.Members;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.host.AppHost;
import org.oko.plugin.host.ConsoleCommand;
import org.oko.plugin.host.HostedApp;
import org.opendaylight.mdsal.dom.api.DOMNotification;
import org.opendaylight.mdsal.dom.api.DOMNotificationPublishService;
import org.opendaylight.mdsal.dom.api.DOMRpcResult;
import org.opendaylight.mdsal.dom.broker.DOMRpcRouter;
import org.opendaylight.mdsal.dom.broker.RouterDOMRpcProviderService;
import org.opendaylight.mdsal.dom.broker.RouterDOMRpcService;
import org.opendaylight.mdsal.dom.spi.FixedDOMSchemaService;
import org.opendaylight.yangtools.concepts.Registration;
import org.opendaylight.yangtools.util.concurrent.FluentFutures;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.data.api.schema.ContainerNode;
import org.opendaylight.yangtools.yang.model.util.SchemaInferenceStack;

/** One node of a {@link TestCluster}: the real host, with what a test needs to play the operator. */
public final class TestNode implements Members, Audit {
    public final AppHost host;
    public final TestSwitches switches;
    public final TestEvents events = new TestEvents();
    public final List<String> audited = new CopyOnWriteArrayList<>();

    private final TestCluster cluster;
    private final String name;
    private final MemoryBroker.Access broker;
    private final DOMRpcRouter rpcs;
    private final TestMetrics metrics = new TestMetrics();
    private final List<JsonNode> notifications = new CopyOnWriteArrayList<>();
    private final List<HostedApp> apps = new CopyOnWriteArrayList<>();
    private final Map<String, Command> commands = new ConcurrentHashMap<>();
    private final Map<String, Function<byte[], CompletableFuture<byte[]>>> handlers = new ConcurrentHashMap<>();

    TestNode(TestCluster cluster, String name, Path dataFolder) {
        this.cluster = cluster;
        this.name = name;
        broker = cluster.broker.new Access();
        switches = new TestSwitches(name);
        var schemas = new FixedDOMSchemaService(TestCluster.MODELS);
        rpcs = new DOMRpcRouter(schemas);
        var publisher =
            fake(DOMNotificationPublishService.class, (method, argument) -> hear((DOMNotification) argument));
        host = new AppHost(switches, switches, this, metrics, this, events,
            new AppHost.Mdsal(broker, schemas, new RouterDOMRpcProviderService(rpcs), publisher,
                () -> CompletableFuture.completedFuture(null), cluster.journal, cluster::now),
            fake(Registry.class, (method, argument) -> enrol(method.equals("register"), (Command) argument)),
                dataFolder);
        host.setAccessControl(new AccessControlState.Fixed(true, List.of()));
    }

    /** Has the app stopped with the node. */
    public <A extends HostedApp> A run(A app) {
        apps.add(app);
        return app;
    }

    /** Calls an RPC, such as {@code oko-dapper:list-flows}. A failure is thrown with its tag and message. */
    public JsonNode rpc(String rpc, String input) {
        QName type = TestCluster.name(rpc);
        SchemaInferenceStack place = SchemaInferenceStack.of(TestCluster.MODELS);
        place.enterSchemaTree(type);
        DOMRpcResult result = Futures.await(new RouterDOMRpcService(rpcs).invokeRpc(type,
            (ContainerNode) TestCluster.parse(place, rpc.split(":")[0] + ":input", input)));
        result.errors().forEach(error -> {
            throw new IllegalArgumentException(error.getTag() + ": " + error.getMessage());
        });
        return TestCluster.json(place, Objects.requireNonNull(result.value()));
    }

    /** Runs a console command as the user {@code tester}, and returns what it printed. */
    public String console(String... words) {
        PrintStream usual = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
        try {
            ((ConsoleCommand) command(words[0])).execute(fake(Session.class, (method, argument) -> "tester"),
                List.<Object>of((Object[]) words).subList(1, words.length));
        } finally {
            System.setOut(usual);
        }
        return printed.toString(StandardCharsets.UTF_8);
    }

    /** What a command offers for the tab key at the end of a line. */
    public List<String> complete(String command, String line) {
        List<String> offered = new ArrayList<>();
        command(command).getCompleter(false).complete(fake(Session.class, (method, argument) -> null),
            new DefaultParser().parse(null, line, line.length()), offered);
        return offered.stream().map(String::strip).toList();
    }

    private Command command(String command) {
        return Optional.ofNullable(commands.get(command))
            .orElseThrow(() -> new NoSuchElementException("there is no command " + command));
    }

    /** The value of each series, by its name and labels: {@code oko_x{switch=openflow:1}}. */
    public Map<String, Double> metrics() {
        return metrics.values();
    }

    public List<JsonNode> notifications() {
        return List.copyOf(notifications);
    }

    /** Leaves the cluster without a word, as in a crash. */
    public void vanish() {
        cluster.nodes.remove(name);
        broker.cutOff();
    }

    public void close() {
        apps.reversed().forEach(HostedApp::deactivate);
        host.close();
        rpcs.close();
    }

    private Object hear(DOMNotification notification) {
        ObjectNode body = JsonNodeFactory.instance.objectNode();
        notification.getBody().body().forEach(child -> body.set(child.name().getNodeType().getLocalName(),
            TestCluster.json(SchemaInferenceStack.of(TestCluster.MODELS, notification.getType()), child)));
        notifications.add(body);
        return FluentFutures.immediateNullFluentFuture();
    }

    private Object enrol(boolean add, Command command) {
        commands.compute(command.getScope() + ":" + command.getName(), (key, old) -> add ? command : null);
        return command;
    }

    /** For the large interfaces of which the host calls one or two methods, with one argument. */
    private static <T> T fake(Class<T> type, BiFunction<String, Object, Object> answer) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type},
            (proxy, method, arguments) -> answer.apply(method.getName(), arguments[0])));
    }

    @Override
    public String self() {
        return name;
    }

    @Override
    public boolean isLeader() {
        return cluster.nodes.values().stream().findFirst().orElse(null) == this;
    }

    @Override
    public Registration register(String question, Function<byte[], CompletableFuture<byte[]>> handler) {
        handlers.put(question, handler);
        return () -> handlers.remove(question, handler);
    }

    @Override
    public CompletableFuture<Answers> askAll(String question, byte[] body) {
        return CompletableFuture.completedFuture(body).thenApply(asked -> {
            List<Answer> answers = new ArrayList<>();
            List<String> silent = new ArrayList<>();
            cluster.nodes.forEach((member, node) -> Optional.ofNullable(node.handlers.get(question)).ifPresentOrElse(
                handler -> answers.add(new Answer(member, handler.apply(asked).join())), () -> silent.add(member)));
            return new Answers(answers, silent);
        });
    }

    @Override
    public CompletableFuture<byte[]> askOwner(SwitchId id, String question, byte[] body) {
        return cluster.nodes.values().stream().filter(node -> node.switches.find(id).isPresent()).findAny()
            .map(owner -> owner.handlers.get(question).apply(body)).orElseGet(() ->
                CompletableFuture.failedFuture(new NoSuchElementException(id + " is not connected as an Oko switch")));
    }

    @Override
    public void record(String what) {
        audited.add(what);
    }

    @Override
    public void record(String who, String what) {
        audited.add(what);
    }
}
