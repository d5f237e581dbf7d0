package org.oko.systemtests.firewall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;
import static org.oko.systemtests.Form.LONG;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.LabSwitch;
import org.oko.lab.PacketCounter;
import org.oko.lab.SwitchKind;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Child;

/**
 * Stops, delays and fails the firewall, both kinds of switch and the controller in a seeded order, while denied and
 * allowed packets keep coming. The hosts' own kernels count them.
 */
class FailClosedTest extends FirewallTestBase {
    private static final String APP = "org.oko.oko-firewall-odl";
    private static final int ALLOWED = 5000;
    private static final int DENIED = 22;
    /** More than these switches have memory for. */
    private static final int TOO_MANY_CONNECTIONS = 4_000_000;

    private final long seed = Long.getLong("oko.seed", 13);
    private final Random random = new Random(seed);
    private final List<Site> sites = new ArrayList<>();
    private final List<String> story = new ArrayList<>();
    private boolean appRuns = true;
    private int version;

    private enum Event {
        STOP_APP, CHANGE_POLICY, REFUSED_POLICY, KILL_JVM_SWITCH, KILL_KERNEL_AGENT, DELAY_SWITCHES, CUT_CONNECTIONS,
        DELAY_CONTROLLER, KILL_CONTROLLER
    }

    /** One switch between a client and a server. The {@code jvm} one saves nothing, so each start is a first one. */
    private record Site(Lab lab, Host client, Host server, LabSwitch device, Tally allowed, Tally denied) { }

    private record Tally(PacketCounter sent, PacketCounter arrived) {
        Tally(Host client, Host server, int port) {
            this(PacketCounter.leaving(client, "udp dport " + port),
                PacketCounter.dropping(server, "udp dport " + port));
        }
    }

    @Test
    void noDeniedPacketEverPassesAndAKernelSwitchLosesNoAllowedOne() {
        SharedController.assumeRoot();
        try (Lab first = Lab.create("client", "server"); Lab second = Lab.create("client", "server")) {
            configure(TOO_MANY_CONNECTIONS);
            runApp(false);
            Site jvm = open(first, SwitchKind.JVM);
            Site kernel = open(second, SwitchKind.KERNEL);
            awaitMoreDenied();
            runApp(true);
            sites.forEach(site -> eventually(() -> status(site).equals("failed")));
            awaitMoreDenied();
            recover();
            stream(jvm.client(), jvm.server(), ALLOWED);
            Child allowed = stream(kernel.client(), kernel.server(), ALLOWED);

            for (int round = 0; round < (LONG ? 8 : 1); round++) {
                List<Event> events = new ArrayList<>(List.of(Event.values()));
                Collections.shuffle(events, random);
                for (Event event : events) {
                    story.add(event.name());
                    happen(event, jvm, kernel);
                    awaitMoreDenied();
                    if (random.nextInt(3) == 0) {
                        recover();
                    }
                }
            }
            recover();

            long through = jvm.allowed().arrived().packets();
            eventually(() -> jvm.allowed().arrived().packets() > through);
            awaitMoreDenied();
            allowed.kill();
            long sent = kernel.allowed().sent().packets();
            assertThat(sent).isPositive();
            eventually().alias(toString()).untilAsserted(() ->
                assertThat(kernel.allowed().arrived().packets()).isEqualTo(sent));
            System.out.println(this + ": " + sent + " allowed packets arrived, and none of "
                + sites.stream().mapToLong(site -> site.denied().sent().packets()).sum() + " denied ones");
        } finally {
            controller.start();
            runApp(true);
        }
    }

    @Override
    public String toString() {
        return "seed " + seed + ", " + story;
    }

    private void happen(Event event, Site jvm, Site kernel) {
        switch (event) {
            case STOP_APP -> {
                controller.start();
                runApp(false);
                restart(jvm);
            }
            case CHANGE_POLICY -> configure(1000);
            case REFUSED_POLICY -> {
                configure(TOO_MANY_CONNECTIONS);
                restart(jvm);
            }
            case KILL_JVM_SWITCH -> restart(jvm);
            case KILL_KERNEL_AGENT -> restart(kernel);
            case DELAY_SWITCHES -> frozen(sites.stream().map(site -> site.device().pid()).toList(),
                () -> configure(1000));
            case CUT_CONNECTIONS -> {
                sites.forEach(site -> site.lab().relay(controller.okoPort()).cut());
                awaitMoreDenied();
                sites.forEach(site -> site.lab().relay(controller.okoPort()).connect());
            }
            case DELAY_CONTROLLER -> frozen(List.of(controller.launch().karaf().process().orElseThrow().pid()),
                () -> restart(jvm));
            case KILL_CONTROLLER -> {
                controller.karaf().kill();
                restart(jvm);
                controller.launch();
            }
        }
    }

    private Site open(Lab lab, SwitchKind kind) {
        Host client = lab.host("client");
        Host server = lab.host("server");
        client.check("ip", "neighbour", "add", server.ipv4(), "lladdr", server.mac(), "dev", "eth0");
        Tally allowed = new Tally(client, server, ALLOWED);
        Tally denied = new Tally(client, server, DENIED);
        stream(client, server, DENIED);
        Site site = new Site(lab, client, server, lab.startSwitch(kind, controller.okoPort(), "--fail", "closed",
            kind == SwitchKind.KERNEL ? "--map-memory=128M" : "-Xmx256m"), allowed, denied);
        sites.add(site);
        return site;
    }

    private static Child stream(Host client, Host server, int port) {
        return client.start("hping3", "-q", "-n", "--udp", "-k", "-s", "4000", "-p", Integer.toString(port),
            "-i", "u2000", "-c", "3000000", server.ipv4());
    }

    private static void restart(Site site) {
        site.device().kill();
        site.device().start();
    }

    private void frozen(List<Long> processes, Runnable meanwhile) {
        processes.forEach(pid -> Child.check("kill", "-STOP", pid.toString()));
        try {
            meanwhile.run();
            awaitMoreDenied();
        } finally {
            processes.forEach(pid -> Child.check("kill", "-CONT", pid.toString()));
        }
    }

    /** Writes the config itself, as the app's RPC is not there while the app is stopped. */
    private void configure(int connections) {
        controller.start();
        restconf.put(POLICY, json("{'oko-firewall:policy':[{'name':'test','switch':['*'],"
            + "'tracking':{'max-connections':%d},"
            + "'aces':{'ace':[%s,%s]}}]}", connections, allow("tcp", 1 + version++), allow("udp", ALLOWED)));
    }

    private void runApp(boolean run) {
        if (run != appRuns) {
            Child.Result result = controller.tryConsole((run ? "bundle:start " : "bundle:stop ") + APP);
            assertThat(result.ok()).as(result.output()).isTrue();
            appRuns = run;
        }
    }

    private void recover() {
        story.add("recovery");
        configure(1000);
        runApp(true);
        for (Site site : sites) {
            eventually().alias(toString()).until(() -> status(site), "enforcing"::equals);
        }
    }

    private String status(Site site) {
        return state(site.device().id()).path("status").asText();
    }

    /** Lets a second's worth of denied packets meet each switch as it is now. */
    private void awaitMoreDenied() {
        List<Long> before = sites.stream().map(site -> site.denied().sent().packets()).toList();
        for (int index = 0; index < sites.size(); index++) {
            Site site = sites.get(index);
            long enough = before.get(index) + 500;
            eventually(() -> site.denied().sent().packets() > enough);
            assertThat(site.denied().arrived().packets()).as("denied packets that passed, %s", this).isZero();
        }
    }
}
