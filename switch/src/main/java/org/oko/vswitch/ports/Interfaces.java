package org.oko.vswitch.ports;

import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.DatapathProvider;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.datapath.Port;
import org.oko.vswitch.datapath.PortSet;
import org.oko.vswitch.kernel.sys.KernelException;
import org.oko.vswitch.kernel.sys.Threads;
import org.oko.vswitch.netlink.Device;
import org.oko.vswitch.netlink.Network;
import org.oko.vswitch.netlink.NetworkEvents;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a datapath the interfaces that are wanted, when they are there, and takes them back when they go. */
public final class Interfaces implements PortSet, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Interfaces.class);
    private static final int POLL_MILLISECONDS = 100;
    /** What has failed is tried again this often. */
    private static final long RETRY_NANOS = 2_000_000_000L;

    private record Taken(int number, Device device, Claim claim) { }

    private final PortUse use;
    private final boolean fixed;
    private final Network network;
    private final PortTable table;
    private final Fitness fitness;
    private final PortTaker taker;
    private final NetworkEvents events = new NetworkEvents();
    private final @Nullable CarrierRelay relay;
    /** It attaches programs, which takes a thread in the interfaces' network namespace. */
    private final Thread thread = Thread.ofPlatform().name("oko-ports").daemon().unstarted(this::watch);
    private final Queue<FutureTask<?>> orders = new ConcurrentLinkedQueue<>();
    // After the start, only that thread touches these four and the table.
    private final Map<String, Taken> taken = new HashMap<>();
    private final Map<Integer, String> lastNames = new HashMap<>();
    private Map<String, String> failures = Map.of();
    private int heldEnd = CarrierRelay.NONE;
    private volatile List<Port> ports = List.of();
    private volatile Map<String, String> problems = Map.of();
    private volatile boolean closed;

    /** Takes nothing before {@link #start}. */
    public Interfaces(DatapathProvider.Config config, PortUse use, Network network, PortTaker taker)
            throws IOException {
        this.use = use;
        this.network = network;
        this.taker = taker;
        fixed = config.normal() != Normal.LEARNING;
        table = tableOf(config, use);
        fitness = new Fitness(use, network);
        relay = config.normal() == Normal.TRANSPARENT ? new CarrierRelay(System.nanoTime()) : null;
    }

    /** Why the interfaces that are wanted by name cannot be ports. One that an earlier start had may be missing. */
    public static List<String> problemsOf(DatapathProvider.Config config, PortUse use) {
        try (Network network = new Network(); Fitness fitness = new Fitness(use, network)) {
            PortTable table = tableOf(config, use);
            List<Device> all = network.devices();
            Map<Integer, InetAddress> addresses = network.addresses();
            List<String> problems = new ArrayList<>();
            if (table.names().size() > use.maxPorts()) {
                problems.add("The switch has at most " + use.maxPorts() + " ports"
                    + (use == PortUse.XDP ? " at XDP" : ""));
            }
            for (String name : table.names().stream().filter(config.interfaces()::contains).toList()) {
                Optional<Device> device = all.stream().filter(one -> one.name().equals(name)).findAny();
                if (device.isEmpty() && !table.isKnown(name)) {
                    problems.add("There is no interface '" + name + "'");
                }
                device.flatMap(one -> fitness.problem(one, all, addresses).or(() -> claimProblem(one)))
                    .ifPresent(problems::add);
            }
            return problems;
        } catch (IOException | KernelException | IllegalArgumentException e) {
            return List.of(e.getMessage());
        }
    }

    /** Fails if an interface that the start names is there and cannot be taken. */
    public void start(List<String> required) throws DatapathException {
        refresh(index -> false);
        String failed = required.stream().filter(failures::containsKey).map(failures::get)
            .collect(Collectors.joining("\n"));
        if (!failed.isEmpty()) {
            throw new DatapathException(failed);
        }
    }

    /** From now on the taker is called on a thread of this object's. */
    public void follow() {
        thread.start();
    }

    /** One that is wanted by name and missing is down. */
    public List<Port> ports() {
        return ports;
    }

    @Override
    public Map<String, String> problems() {
        return problems;
    }

    @Override
    public void add(String text) throws DatapathException {
        order(text, selector -> {
            boolean wanted = table.names().contains(text) || table.wants(text);
            table.add(selector);
            refresh(index -> false);
            String failure = selector.isPattern() || taken.containsKey(text) ? null : problems.get(text);
            if (failure != null && !wanted) {
                table.remove(selector);
                refresh(index -> false);
            }
            return failure;
        });
    }

    @Override
    public void remove(String text) throws DatapathException {
        order(text, selector -> {
            if (!table.remove(selector)) {
                return "'" + text + "' is neither a port nor one of the switch's patterns";
            }
            refresh(index -> false);
            return null;
        });
    }

    /**
     * Lets go of the ports, and leaves them as they are. An end that is held down comes up, since nobody would watch.
     */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        Threads.join(thread);
        orders.forEach(order -> order.cancel(false));
        hold(CarrierRelay.NONE);
        taken.values().forEach(port -> port.claim().close());
        events.close();
        fitness.close();
    }

    private static PortTable tableOf(DatapathProvider.Config config, PortUse use) throws IOException {
        PortTable table = new PortTable(config.interfaces(), use.maxPorts(), config.state());
        if (config.normal() != Normal.LEARNING) {
            table.forgetOrders();
        }
        return table;
    }

    private static Optional<String> claimProblem(Device device) {
        try {
            Claim.on(device).close();
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(e.getMessage());
        }
    }

    /** The change returns why it failed, or null. */
    private void order(String text, Function<Selector, @Nullable String> change) throws DatapathException {
        if (fixed) {
            throw new DatapathException("With --transparent or --host the ports are fixed");
        }
        FutureTask<@Nullable String> order = new FutureTask<>(() -> change.apply(new Selector(text)));
        orders.add(order);
        try {
            String failure = closed ? "The switch is stopping" : order.get();
            if (failure != null) {
                throw new DatapathException(failure);
            }
        } catch (ExecutionException e) {
            throw new DatapathException(e.getCause().getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new DatapathException("Interrupted", e);
        }
    }

    private void watch() {
        long lastRefresh = System.nanoTime();
        IntPredicate stripped = index -> false;
        while (!closed) {
            try {
                NetworkEvents.Changes changes = events.await(POLL_MILLISECONDS);
                stripped = changes.any() ? stripped.or(changes.stripped()) : stripped;
                if (changes.any() || System.nanoTime() - lastRefresh > RETRY_NANOS) {
                    lastRefresh = System.nanoTime();
                    refresh(stripped);
                    stripped = index -> false;
                }
                for (FutureTask<?> order = orders.poll(); order != null; order = orders.poll()) {
                    order.run();
                }
            } catch (RuntimeException e) {
                LOG.warn("Cannot follow the interfaces, trying again", e);
            }
        }
    }

    private void refresh(IntPredicate stripped) {
        List<Device> all = network.devices();
        Map<Integer, Device> byIndex = all.stream().collect(Collectors.toMap(Device::index, one -> one, (a, b) -> b));
        Map<Integer, InetAddress> addresses = network.addresses();
        Map<String, String> failed = new TreeMap<>();
        List<Taken> deaf = new ArrayList<>();
        for (Taken port : List.copyOf(taken.values())) {
            String name = port.device().name();
            // A list that changed while it was read may lack an interface that is there.
            Optional<Device> now = Optional.ofNullable(byIndex.get(port.device().index()))
                .or(() -> network.device(port.device().index())).filter(device -> device.name().equals(name));
            // A container's veth gets its bridge or its address just after it is made, and is then not for us.
            boolean inOtherUse = now.filter(device -> device.master() != port.device().master()
                || use != PortUse.SOCKETS && addresses.containsKey(device.index())).isPresent()
                && !table.names().contains(name);
            if (now.isEmpty() || !table.wants(name) || inOtherUse) {
                release(port);
                LOG.info("Port {} '{}' has {}", port.number(), name, now.isEmpty() ? "gone" : "been given up");
                continue;
            }
            taken.put(name, new Taken(port.number(), now.get(), port.claim()));
            if (now.get().hasCarrier() != port.device().hasCarrier()) {
                LOG.info("Port {} '{}' is {}", port.number(), name, now.get().hasCarrier() ? "up" : "down");
            }
            if (stripped.test(now.get().index())) {
                deaf.add(taken.get(name));
            } else if (!now.get().equals(port.device())) {
                attempt(taken.get(name), failed, () -> taker.changed(now.get()));
            }
        }
        deaf.addAll(openNew(all, addresses, failed));
        deaf.forEach(port -> attempt(port, failed, () -> taker.listen(port.number(), port.device())));
        if (relay != null) {
            List<String> ends = table.names();
            hold(relay.decide(new boolean[] {hasCarrier(ends.get(0)), hasCarrier(ends.get(1))}, System.nanoTime()));
        }
        failures = failed;
        publish();
        table.save();
    }

    private List<Taken> openNew(List<Device> all, Map<Integer, InetAddress> addresses, Map<String, String> failed) {
        List<Device> added = all.stream()
            .filter(device -> !taken.containsKey(device.name()) && table.wants(device.name()))
            .toList();
        Set<String> present = all.stream().map(Device::name).filter(table::wants).collect(Collectors.toSet());
        List<Taken> opened = new ArrayList<>();
        for (Device device : added) {
            try {
                Taken port = claim(device, all, addresses, present);
                attempt(port, failed, () -> {
                    fitness.prepare(device, all);
                    taker.open(port.number(), device, table.names().contains(device.name()));
                    opened.add(port);
                    LOG.info("Port {} is '{}'", port.number(), device.name());
                });
            } catch (IOException | KernelException e) {
                failed.put(device.name(), e.getMessage());
            }
        }
        return opened;
    }

    private Taken claim(Device device, List<Device> all, Map<Integer, InetAddress> addresses, Set<String> present)
            throws IOException {
        Optional<String> problem = fitness.problem(device, all, addresses);
        if (problem.isPresent()) {
            throw new IOException(problem.get());
        }
        int number = table.assign(device.name(), present::contains).orElseThrow(() ->
            new IOException("'" + device.name() + "' is one too many: the switch has " + use.maxPorts() + " ports"));
        Taken port = new Taken(number, device, Claim.on(device));
        taken.put(device.name(), port);
        String before = lastNames.put(number, device.name());
        if (before != null && !before.equals(device.name())) {
            taker.forget(number);
        }
        return port;
    }

    private interface Step {
        void run() throws IOException;
    }

    private void attempt(Taken port, Map<String, String> failed, Step step) {
        try {
            step.run();
        } catch (IOException | KernelException e) {
            failed.put(port.device().name(), e.getMessage());
            release(port);
        }
    }

    private void release(Taken port) {
        taken.remove(port.device().name());
        table.left(port.device().name());
        try (Claim claim = port.claim()) {
            taker.release(port.number(), port.device());
        }
    }

    private boolean hasCarrier(String name) {
        return taken.containsKey(name) && taken.get(name).device().hasCarrier();
    }

    private void hold(int end) {
        if (end != heldEnd && heldEnd != CarrierRelay.NONE) {
            setUp(heldEnd, true);
        }
        heldEnd = end;
        if (end != CarrierRelay.NONE) {
            setUp(end, false);
        }
    }

    private void setUp(int end, boolean up) {
        List<Device> all = network.devices();
        all.stream().filter(device -> device.name().equals(table.names().get(end)) && taken.containsKey(device.name()))
            .flatMap(device -> Fitness.withMembers(device, all)).filter(device -> device.has(Device.UP) != up)
            .forEach(device -> network.setFlag(device, Device.UP, up));
    }

    private void publish() {
        List<Port> described = new ArrayList<>();
        Map<String, String> found = new TreeMap<>(failures);
        taken.forEach((name, port) ->
            described.add(new Port(port.number(), name, port.device().mac(), port.device().hasCarrier())));
        for (String name : table.names()) {
            if (!taken.containsKey(name)) {
                found.putIfAbsent(name, "There is no interface '" + name + "'");
                table.numberOf(name).ifPresent(number -> described.add(new Port(number, name, 0, false)));
            }
        }
        table.withdrawn().forEach(selector ->
            found.put(selector.text(), "'" + selector + "' is left out by --remove-port, until --add-port"));
        if (heldEnd != CarrierRelay.NONE) {
            String name = table.names().get(heldEnd);
            found.putIfAbsent(name,
                "'" + name + "' is held down, since '" + table.names().get(1 - heldEnd) + "' has no link");
        }
        found.entrySet().stream().filter(entry -> !entry.getValue().equals(problems.get(entry.getKey())))
            .forEach(entry -> LOG.warn("{}", entry.getValue()));
        described.sort(Comparator.comparingInt(Port::number));
        ports = List.copyOf(described);
        problems = found;
    }
}
