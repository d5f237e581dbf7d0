package org.oko.lab;

import com.sun.security.auth.module.UnixSystem;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;
import org.oko.cli.Cleanup;
import org.oko.cli.FailedException;
import org.oko.tools.run.Child;
import org.oko.tools.run.Folders;
import org.oko.tools.run.Wait;

/**
 * Hosts on 10.0.0.0/24 and fd00::/64, each in a namespace and cabled to one more namespace for the switch. Nothing is
 * cabled to the machine's own network: the switch reaches its controllers through a {@link Relay}.
 */
public final class Lab implements AutoCloseable {
    private static final AtomicInteger COUNT = new AtomicInteger();

    private final String prefix = "oko-" + ProcessHandle.current().pid() + "-" + COUNT.incrementAndGet() + "-";
    private final Path folder = Folders.temporary("oko-lab");
    private final Host switchHost = new Host("switch", prefix + "switch", 0);
    private final List<Host> hosts = new ArrayList<>();
    private final Map<String, Relay> relays = new HashMap<>();
    private final Deque<Runnable> teardown = new ConcurrentLinkedDeque<>();
    private boolean closed;

    private Lab() {
    }

    /** Whether this process may make a lab. */
    public static boolean permitted() {
        return new UnixSystem().getUid() == 0;
    }

    /** Makes the hosts, numbered from 1 in this order. They cannot reach each other until a switch runs. */
    public static Lab create(String... hostNames) {
        if (!permitted()) {
            throw new FailedException("the lab makes network namespaces, which needs root");
        }
        Lab lab = Cleanup.atExit(new Lab());
        try {
            lab.addNamespace(lab.switchHost);
            lab.switchHost.check("sysctl", "-qw", "net.ipv6.conf.default.disable_ipv6=1");
            for (String name : hostNames) {
                lab.addHost(name);
            }
        } catch (FailedException e) {
            lab.close();
            throw e;
        }
        return lab;
    }

    public Host host(String name) {
        return hosts.stream().filter(host -> host.name().equals(name)).findFirst()
            .orElseThrow(() -> new IllegalArgumentException("the lab has no host " + name));
    }

    public List<Host> hosts() {
        return List.copyOf(hosts);
    }

    /** The namespace that holds the switch's ports, for running a peer such as a Linux bridge in its place. */
    public Host switchHost() {
        return switchHost;
    }

    /** A scratch folder. */
    public Path folder() {
        return folder;
    }

    /** Turns checksum and segmentation offloads off, as XDP, Open vSwitch and wire-sized frames need. */
    public void disableOffloads() {
        for (Host host : hosts) {
            host.check("ethtool", "-K", "eth0", "tx", "off", "tso", "off", "gso", "off");
        }
    }

    /** Makes a loopback address of the machine reachable, at the same address, from the switch's namespace. */
    public Relay relay(InetSocketAddress target) {
        return relay(switchHost, target.getHostString(), target);
    }

    /** Makes a loopback address of the machine reachable over a host's cable, on the same port of that host. */
    public Relay relay(Host gateway, InetSocketAddress target) {
        return relay(gateway, gateway.ipv4(), target);
    }

    private Relay relay(Host inside, String address, InetSocketAddress target) {
        return relays.computeIfAbsent(address + ":" + target.getPort(), key -> {
            var relay = new Relay(inside, address, target, folder.resolve("relay" + relays.size()));
            add(relay::connect, relay::cut);
            return relay;
        });
    }

    public LabSwitch startSwitch(SwitchKind kind, InetSocketAddress controller, String... options) {
        return startSwitch(kind, List.of(controller), options);
    }

    /** Starts a switch on the ports of all hosts, with a datapath id of its own. Options go to {@code oko switch}. */
    public LabSwitch startSwitch(SwitchKind kind, List<InetSocketAddress> controllers, String... options) {
        controllers.forEach(this::relay);
        LabSwitch started = switch (kind) {
            case JVM, KERNEL -> new OwnSwitch(this, kind, controllers, List.of(options));
            case UPSTREAM, OVS -> new OpenVSwitch(this, kind, controllers);
        };
        add(started::start, started::close);
        return started;
    }

    /** Ends every process in the lab and deletes its namespaces. */
    @Override
    public synchronized void close() {
        closed = true;
        for (Runnable step = teardown.poll(); step != null; step = teardown.poll()) {
            try {
                step.run();
            } catch (FailedException | UncheckedIOException e) {
                System.err.println("oko: could not clean up the lab: " + e.getMessage());
            }
        }
        Cleanup.forget(this);
    }

    /** A signal closes the lab on another thread, which must not miss a part that this one is making. */
    private synchronized void add(Runnable make, Runnable remove) {
        if (closed) {
            throw new FailedException("the lab is closed");
        }
        teardown.push(remove);
        make.run();
    }

    private void addHost(String name) {
        var host = new Host(name, prefix + name, hosts.size() + 1);
        addNamespace(host);
        hosts.add(host);
        batch(switchHost, "link add " + host.switchPort() + " type veth peer name eth0 address " + host.mac()
            + " netns " + host.namespace(), "link set " + host.switchPort() + " arp off up");
        host.check("sysctl", "-qw", "net.ipv6.conf.eth0.accept_dad=0");
        batch(host, "address add " + host.ipv4() + "/24 dev eth0", "address add " + host.ipv6() + "/64 dev eth0 nodad",
            "link set eth0 up");
    }

    private void addNamespace(Host host) {
        add(() -> Child.check("ip", "netns", "add", host.namespace()), () -> deleteNamespace(host.namespace()));
        host.check("ip", "link", "set", "lo", "up");
    }

    private static void batch(Host host, String... commands) {
        host.start("ip", "-batch", "-").send(String.join("\n", commands)).succeed(Duration.ofMinutes(1));
    }

    private static void deleteNamespace(String namespace) {
        if (!Files.exists(Path.of("/run/netns", namespace))) {
            return;
        }
        Wait.within(Duration.ofSeconds(10), () -> {
            List<String> pids = Child.check("ip", "netns", "pids", namespace).lines()
                .filter(line -> line.matches("\\d+")).toList();
            pids.forEach(pid -> ProcessHandle.of(Long.parseLong(pid)).ifPresent(ProcessHandle::destroyForcibly));
            return pids.isEmpty();
        });
        Child.check("ip", "netns", "delete", namespace);
    }
}
