package org.oko.plugin.northbound;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import org.oko.bpf.Target;
import org.oko.compiler.core.CSource;
import org.oko.compiler.core.CompileException;
import org.oko.pipeline.Capabilities;
import org.oko.plugin.api.Audit;
import org.oko.plugin.api.Members;
import org.oko.plugin.api.Metrics;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.PipelineSettings;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.SwitchListener;
import org.oko.plugin.api.SwitchStatus;
import org.oko.plugin.northbound.deploy.Deployments;
import org.oko.plugin.northbound.inspect.PushRelay;
import org.oko.plugin.northbound.library.Compiler;
import org.oko.plugin.northbound.library.Library;
import org.oko.plugin.northbound.library.ProgramSummary;
import org.oko.plugin.northbound.model.Deployment;
import org.oko.plugin.northbound.model.Json;
import org.oko.plugin.northbound.model.Parameter;
import org.opendaylight.yangtools.concepts.Registration;

/** The northbound module on one node, with the real compiler and offline switches. */
final class Fixture implements OkoService, Members, Audit, Compiler, AutoCloseable {
    private static final Map<List<?>, byte[]> COMPILED = new ConcurrentHashMap<>();

    final List<String> audited = new CopyOnWriteArrayList<>();
    final List<PushRelay.Push> pushes = new CopyOnWriteArrayList<>();
    final MemoryStore store = new MemoryStore();
    final Northbound north;
    volatile Function<SwitchId, PipelineSettings> settings;

    private final Map<SwitchId, OkoSwitch> devices = new ConcurrentHashMap<>();
    private final Map<SwitchId, SwitchStatus> statuses = new ConcurrentHashMap<>();
    private final Map<String, Function<byte[], CompletableFuture<byte[]>>> handlers = new ConcurrentHashMap<>();
    private SwitchListener listener;
    private Consumer<SwitchStatus> statusListener;

    Fixture() {
        north = new Northbound(new Northbound.Platform(this, this, ignoring(Metrics.class), this, this), store,
            pushes::add);
        store.connect(north);
    }

    private static <T> T ignoring(Class<T> type) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type},
            (proxy, method, arguments) -> method.getReturnType() == void.class ? null
                : ignoring(method.getReturnType())));
    }

    /** Reads JSON that is written with single quotes. */
    static <T> T json(String text, Class<T> type) {
        return Json.read(text.replace('\'', '"').getBytes(StandardCharsets.UTF_8), type);
    }

    static String example(String name) {
        try {
            return Files.readString(Path.of(System.getProperty("oko.root"), "examples", name + ".c"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    ProgramSummary load(String name, String source, Parameter... defines) {
        return north.library().load(new Library.Load(name, null, null, null, source, List.of(), null,
            List.of(defines)));
    }

    Deployments.Result deploy(String input) {
        return north.deployments().deploy(json(input, Deployment.class), json(input, Deployments.Options.class));
    }

    OfflineSwitch attach(long id) {
        return attach(id, Capabilities.EXTENDED);
    }

    OfflineSwitch attach(long id, Capabilities capabilities) {
        OfflineSwitch device = new OfflineSwitch(id, capabilities);
        devices.put(device.id(), device);
        listener.attached(device);
        report(device.id(), SwitchStatus.State.READY, capabilities);
        return device;
    }

    void detach(OfflineSwitch device) {
        devices.remove(device.id());
        statuses.remove(device.id());
        listener.detached(device);
        await().until(() -> !north.state().switches().containsKey(device.id().toString()));
    }

    void report(SwitchId id, SwitchStatus.State state, Capabilities capabilities) {
        SwitchStatus status = new SwitchStatus(id, state, "", "", self(), Instant.EPOCH, capabilities,
            OptionalInt.empty(), Map.of(), List.of());
        statuses.put(id, status);
        statusListener.accept(status);
        await().pollInterval(Duration.ofMillis(5)).until(() -> north.state().switches().containsKey(id.toString()));
    }

    @Override
    public byte[] compileC(String name, String source, Map<String, String> defines, Target target) {
        return COMPILED.computeIfAbsent(List.of(source, defines, target), key -> {
            try {
                return new org.oko.compiler.core.Compiler()
                    .template(new CSource(name + ".c", source, Map.of(), defines), target).object().elf();
            } catch (CompileException e) {
                throw new IllegalArgumentException(e.getMessage(), e);
            }
        });
    }

    @Override
    public byte[] compileSignatures(List<String> signatures, Target target) {
        throw new IllegalStateException("the compiler sidecar is not available");
    }

    @Override
    public Registration watch(SwitchListener watcher) {
        listener = watcher;
        return () -> { };
    }

    @Override
    public Optional<OkoSwitch> find(SwitchId id) {
        return Optional.ofNullable(devices.get(id));
    }

    @Override
    public List<OkoSwitch> switches() {
        return List.copyOf(devices.values());
    }

    @Override
    public List<SwitchStatus> statuses() {
        return List.copyOf(statuses.values());
    }

    @Override
    public Registration watchStatus(Consumer<SwitchStatus> watcher) {
        statusListener = watcher;
        return () -> { };
    }

    @Override
    public void configure(Function<SwitchId, PipelineSettings> given) {
        settings = given;
    }

    @Override
    public String self() {
        return "member-1";
    }

    @Override
    public boolean isLeader() {
        return true;
    }

    @Override
    public Registration register(String name, Function<byte[], CompletableFuture<byte[]>> handler) {
        handlers.put(name, handler);
        return () -> handlers.remove(name);
    }

    @Override
    public CompletableFuture<Answers> askAll(String name, byte[] question) {
        return handlers.get(name).apply(question)
            .thenApply(body -> new Answers(List.of(new Answer(self(), body)), List.of()));
    }

    @Override
    public CompletableFuture<byte[]> askOwner(SwitchId id, String name, byte[] question) {
        return handlers.get(name).apply(question);
    }

    @Override
    public void record(String what) {
        audited.add(what);
    }

    @Override
    public void record(String who, String what) {
        audited.add(what);
    }

    @Override
    public void close() {
        north.close();
    }
}
