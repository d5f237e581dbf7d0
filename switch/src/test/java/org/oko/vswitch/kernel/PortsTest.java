package org.oko.vswitch.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Match;
import org.oko.pipeline.RuleStats;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.DatapathProvider;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.datapath.Port;
import org.oko.vswitch.datapath.PortSet;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.Instructions;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.linux.Cable;
import org.oko.vswitch.linux.LinuxProvider;

/** Interfaces that come, go and change under a running switch, on each way of switching. */
class PortsTest {
    private static final byte[] FRAME = PacketBuilder.udp("10.0.0.1", 1, "10.0.0.2", 2).payload(30).build();
    private static final Instructions DROP = Instructions.goTo(Instructions.STOP);
    private static final List<String> ENDS = List.of("p1", "p2");

    enum Way {
        JVM, TC, XDP;

        DatapathProvider provider() {
            return this == JVM ? new LinuxProvider() : new KernelProvider();
        }

        DatapathProvider.Config config(List<String> ports, Normal normal, Path state) {
            return new DatapathProvider.Config(ports, normal, state, this == XDP);
        }
    }

    @TempDir
    private Path folder;
    private final Queue<byte[]> arrived = new ConcurrentLinkedQueue<>();

    private static Datapath start(Way way, List<String> ports, Normal normal, Path state, Instructions instructions)
            throws DatapathException {
        Datapath datapath = way.provider().open(way.config(ports, normal, state));
        datapath.commit(Map.of(0, List.of(new Flow(1, 0, 1, Match.ANY, 0, instructions, 0, Flow.Options.NONE, 0))));
        datapath.start(new Recorder());
        return datapath;
    }

    private static Datapath start(Way way, List<String> ports, Normal normal, Path state) throws DatapathException {
        return start(way, ports, normal, state, Instructions.output(Ports.NORMAL));
    }

    private static Map<String, Integer> numbers(Datapath datapath) {
        return datapath.ports().stream().collect(Collectors.toMap(Port::name, Port::number));
    }

    private static List<Boolean> links(Datapath datapath) {
        return datapath.ports().stream().map(Port::up).toList();
    }

    private static void make(String... names) throws Exception {
        Sandbox.shell("ip -batch - <<END\n" + Stream.of(names).map(name ->
            "link add " + name + " type veth peer name far-" + name + "\nlink set far-" + name + " up\n")
            .collect(Collectors.joining()) + "END");
    }

    private void assertCarries(String from, String to) throws IOException {
        arrived.clear();
        try (Cable far = Sandbox.listen(to, arrived::add)) {
            Sandbox.soon().untilAsserted(() -> {
                Sandbox.send(from, FRAME, 1);
                assertThat(arrived).contains(FRAME);
            });
        }
    }

    @ParameterizedTest
    @EnumSource
    void aPortThatIsDeletedSaysSoAndForwardsAgainOnceItIsMadeAnew(Way way) throws Throwable {
        Sandbox.run(() -> {
            try (Datapath datapath = start(way, Sandbox.PORTS, Normal.LEARNING, null)) {
                Sandbox.shell("ip link delete p2");
                Sandbox.soon().until(() -> links(datapath).equals(List.of(true, false, true)));
                assertThat(datapath.portSet().orElseThrow().problems().values())
                    .containsExactly("There is no interface 'p2'");
                Sandbox.shell("ip link add p2 type veth peer name h2 && ip link set h2 up");
                assertCarries("h1", "h2");
                assertCarries("h2", "h3");
                Sandbox.soon().until(() -> !links(datapath).contains(false));
                assertThat(datapath.portSet().orElseThrow().problems()).isEmpty();
            }
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"JVM", "TC"})
    void twoHundredPortsComeAndGoAndTheOthersLoseNoPacket(Way way) throws Throwable {
        String[] names = IntStream.range(0, 200).mapToObj(number -> "vm" + number).toArray(String[]::new);
        Sandbox.run(() -> {
            AtomicLong sent = new AtomicLong();
            AtomicLong received = new AtomicLong();
            AtomicBoolean churning = new AtomicBoolean(true);
            try (Datapath datapath =
                start(way, List.of("p1", "p2", "vm*"), Normal.LEARNING, null, Instructions.output(2));
                    Cable far = Sandbox.listen("h2", frame -> received.incrementAndGet());
                    ExecutorService sender = Executors.newSingleThreadExecutor()) {
                Future<?> sending = sender.submit(() -> {
                    Sandbox.send("h1", Stream.generate(() -> {
                        // A window keeps the sender from outrunning a receiver that the machine has not scheduled.
                        do {
                            LockSupport.parkNanos(200_000);
                        } while (churning.get() && sent.get() - received.get() > 2000);
                        return FRAME;
                    }).takeWhile(frame -> churning.get()).peek(frame -> sent.incrementAndGet()));
                    return sent;
                });
                try {
                    make(names);
                    Sandbox.soon().until(() -> links(datapath).equals(Collections.nCopies(202, true)));
                    Sandbox.send("far-vm199", FRAME, 1);
                    Sandbox.shell("for n in $(seq 0 199); do echo link set vm$n group 7; done | ip -batch -");
                    Sandbox.soon()
                        .until(() -> datapath.portCounters(numbers(datapath).get("vm199")).receivedPackets() == 1);
                    Sandbox.shell("ip link delete group 7");
                    Sandbox.soon().until(() -> datapath.ports().size() == 2);
                } finally {
                    churning.set(false);
                }
                sending.get();
                System.out.println(way + ": " + sent + " frames during the changes");
                assertThat(sent).hasValueGreaterThan(100);
                // Linux's count at the interface, since a packet socket behind it can lose frames of its own accord.
                Sandbox.soon().untilAsserted(() -> assertThat(Sandbox.arrivedAt("h2"))
                    .as("%s, %s", datapath.portCounters(1), datapath.portCounters(2)).isEqualTo(sent.get() + 1));
            }
        });
    }

    @Test
    void aFloodReachesTheLastOfAThousandAndTwentyFourPortsAndOneMoreIsNamed() throws Throwable {
        String[] names = IntStream.range(1, 1025).mapToObj(number -> "vm" + number).toArray(String[]::new);
        Sandbox.run(() -> {
            make(names);
            try (Datapath datapath = start(Way.TC, List.of("p1", "vm*"), Normal.LEARNING, null)) {
                assertThat(datapath.ports()).hasSize(1024);
                assertThat(datapath.portSet().orElseThrow().problems().values()).singleElement().asString()
                    .contains("one too many");
                assertCarries("h1", "far-" + datapath.ports().getLast().name());
                assertCarries("far-" + datapath.ports().getLast().name(), "h1");
                Sandbox.shell("for n in $(seq 1024); do echo link set vm$n group 7; done | ip -batch -; "
                    + "ip link delete group 7");
            }
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"JVM", "TC"})
    void numbersAndOrdersOutlastAnAbsenceAndARestart(Way way) throws Throwable {
        List<String> ports = List.of("vm*", "p1");
        Sandbox.run(() -> {
            try {
                make("vm1");
                try (Datapath datapath = start(way, ports, Normal.LEARNING, folder)) {
                    PortSet set = datapath.portSet().orElseThrow();
                    set.add("p2");
                    Sandbox.shell("ip link delete vm1; ip tuntap add vmtap mode tap; ip tuntap add vmtun mode tun");
                    make("vm3");
                    Sandbox.soon()
                        .until(() -> numbers(datapath).equals(Map.of("p1", 1, "p2", 3, "vmtap", 4, "vm3", 5)));
                    assertThat(set.problems().get("vmtun")).contains("not an Ethernet");
                    Sandbox.shell("ip link add br0 type bridge; ip link set vm3 master br0");
                    Sandbox.soon().until(() -> set.problems().getOrDefault("vm3", "").contains("member of 'br0'"));
                    Sandbox.shell("ip link set vm3 nomaster");
                    set.remove("vmtap");
                    assertThat(Sandbox.shell("ip -d link show vmtap")).contains("promiscuity 0");
                    assertThatThrownBy(() -> set.add("p9")).hasMessage("There is no interface 'p9'");
                    assertThatThrownBy(() -> set.remove("p3")).hasMessageContaining("neither a port");
                    assertThatThrownBy(() -> set.add("a b")).hasMessageContaining("no interface name");
                }
                make("vm0", "vm1");
                Sandbox.shell("ip link delete p1");
                try (Datapath datapath = start(way, ports, Normal.LEARNING, folder)) {
                    assertThat(numbers(datapath)).isEqualTo(Map.of("p1", 1, "vm1", 2, "p2", 3, "vm3", 5, "vm0", 6));
                    assertCarries("far-vm0", "h2");
                }
            } finally {
                way.provider().detach(folder);
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"TC,TC", "TC,XDP", "XDP,TC", "XDP,XDP", "TC,JVM", "XDP,JVM"})
    void whatAStoppedSwitchLeftOnThePortsDoesNotForwardPastTheNext(Way first, Way second) throws Throwable {
        Path one = Files.createDirectory(folder.resolve("one"));
        Path two = Files.createDirectory(folder.resolve("two"));
        Sandbox.run(() -> {
            try {
                try (Datapath open = start(first, ENDS, Normal.TRANSPARENT, one)) {
                    assertThatThrownBy(() -> start(second, ENDS, Normal.TRANSPARENT, two))
                        .hasMessageContaining("'p1' is a port of another switch");
                }
                assertCarries("h1", "h2");
                try (Datapath closed = start(second, ENDS, Normal.TRANSPARENT, two, DROP)) {
                    first.provider().detach(one);
                    Sandbox.soon().until(() -> Sandbox.shell("ip -d link show p1").contains("promiscuity 1"));
                    Sandbox.send("h1", FRAME, 10);
                    Sandbox.soon().until(() -> closed.flowCounters(1).packets() == 10);
                }
                start(first, ENDS, Normal.TRANSPARENT, one).close();
                try (Datapath closed = start(second, ENDS, Normal.TRANSPARENT, two, DROP)) {
                    String before = Sandbox.shell("grep h2: /proc/thread-self/net/dev");
                    long counted = closed.flowCounters(1).packets();
                    Sandbox.send("h1", FRAME, 10);
                    Sandbox.soon().until(() -> closed.flowCounters(1).packets() == counted + 10);
                    assertThat(Sandbox.shell("grep h2: /proc/thread-self/net/dev")).isEqualTo(before);
                }
            } finally {
                first.provider().detach(one);
                second.provider().detach(two);
            }
        });
    }

    @Test
    void aPortIsGivenUpAsItWasWhenItGetsAnAddressOrIsRemovedAndTheSwitchSaysWhy() throws Throwable {
        Sandbox.run(() -> {
            Sandbox.shell("ip link set p1 promisc on");
            try (Datapath datapath = start(Way.TC, List.of("p1", "p?"), Normal.LEARNING, null)) {
                PortSet set = datapath.portSet().orElseThrow();
                Sandbox.shell("ip link set p1 promisc off; ip address add 192.0.2.1/24 dev p2");
                Sandbox.soon().until(() -> set.problems().containsKey("p2")
                    && Sandbox.shell("ip link show p1").contains("PROMISC"));
                set.remove("p1");
                assertThat(set.problems().values()).satisfiesExactly(
                    problem -> assertThat(problem).contains("'p1' is left out by --remove-port"),
                    problem -> assertThat(problem).contains("'p2' carries this machine's address"));
                assertThat(numbers(datapath).keySet()).containsExactly("p3");
                assertThat(Sandbox.shell("ip link show p1; ip link show p2")).doesNotContain("PROMISC");
            }
        });
    }

    /** Before Linux 6.6 the switch is a filter there. */
    @Test
    void aPortForwardsBesideAnIngressDisciplineAndAfterThatIsDeleted() throws Throwable {
        Sandbox.run(() -> {
            Sandbox.shell("tc qdisc add dev p1 ingress");
            try (Datapath datapath = start(Way.TC, ENDS, Normal.TRANSPARENT, null)) {
                assertCarries("h1", "h2");
                Sandbox.shell("tc qdisc delete dev p1 ingress");
                assertCarries("h1", "h2");
                assertThat(datapath.portSet().orElseThrow().problems()).isEmpty();
            }
        });
    }

    @Test
    void thePreflightCheckRefusesWhatWouldLockOutOrLoseEverything() throws Throwable {
        Sandbox.run(() -> {
            Sandbox.shell("ip address add 192.0.2.1/24 dev p1; ip link add upper link p2 type macvlan; "
                + "ip address add fd00::1/64 dev lo; ip address add 192.0.2.9/32 dev upper; "
                + "ip link add br0 type bridge; ip link set p3 master br0");
            assertThat(new KernelProvider().preflight(
                Way.XDP.config(List.of("p1", "p2", "p3", "br0", "h1"), Normal.LEARNING, null))).satisfiesExactly(
                    problem -> assertThat(problem)
                        .contains("'p1' carries this machine's address 192.0.2.1", "--host p1"),
                    problem -> assertThat(problem).contains("'p2' carries", "192.0.2.9", "--host upper"),
                    problem -> assertThat(problem).contains("'p3' is a member of 'br0'"),
                    problem -> assertThat(problem)
                        .contains("'br0' (bridge) cannot send the frames that XDP redirects"));
            assertThat(new KernelProvider().preflight(Way.TC.config(List.of("p1"), Normal.HOST, null))).isEmpty();
        });
    }

    /** Linux takes the tag out of a frame that it receives, and a veth passes it on beside the frame. */
    @ParameterizedTest
    @EnumSource
    void aTagThatTheFarEndOffloadsArrives(Way way) throws Throwable {
        byte[] tagged = PacketBuilder.udp("10.0.0.1", 1, "10.0.0.2", 2).vlan(100).payload(30).build();
        Sandbox.run(() -> {
            Sandbox.shell("tc qdisc add dev p3 clsact && "
                + "tc filter add dev p3 ingress protocol all u32 match u32 0 0 action mirred egress redirect dev h1");
            try (Datapath datapath = start(way, ENDS, Normal.TRANSPARENT, null);
                    Cable far = Sandbox.listen("h2", arrived::add)) {
                Sandbox.send("h3", tagged, 1);
                Sandbox.soon().until(() -> !arrived.isEmpty());
                assertThat(arrived).containsExactly(tagged);
                assertThat(datapath.flowCounters(1)).isEqualTo(new RuleStats(1, tagged.length));
            }
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"JVM", "TC"})
    void aCableComesUpByItselfAndPassesALossOfCarrierOn(Way way) throws Throwable {
        Sandbox.run(() -> {
            Sandbox.shell("ip link set p1 down; ip link set p2 down");
            try (Datapath datapath = start(way, ENDS, Normal.TRANSPARENT, null)) {
                for (List<String> ends : List.of(List.of("h1", "h2"), List.of("h2", "h1"))) {
                    Sandbox.soon().until(() -> !links(datapath).contains(false));
                    assertCarries("h1", "h2");
                    Sandbox.shell("ip link set " + ends.getFirst() + " down");
                    Sandbox.soon().until(() -> Sandbox.shell("ip link show " + ends.getLast()).contains("NO-CARRIER"));
                    Sandbox.soon().untilAsserted(() -> assertThat(datapath.portSet().orElseThrow().problems().values())
                        .singleElement().asString().contains("is held down"));
                    Sandbox.shell("ip link set " + ends.getFirst() + " up");
                }
                Sandbox.soon().until(() -> !links(datapath).contains(false));
                Sandbox.shell("ip link set h1 down");
                Sandbox.soon().until(() -> !links(datapath).contains(true));
            }
            assertThat(Sandbox.shell("ip link show h2")).as("with no agent to bring it up later").contains("LOWER_UP");
        });
    }
}
