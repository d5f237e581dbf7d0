package org.oko.systemtests.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;
import static org.oko.systemtests.plugin.Operator.ICMP;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.oko.lab.Lab;
import org.oko.lab.OpenVSwitch;
import org.oko.lab.SwitchKind;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Controller;

/** The reconciler on a real, unmodified build of upstream Oko, with Linux hosts that ping a server through it. */
class UpstreamOkoTest {
    private static final Pattern PROGRAM = Pattern.compile("filter_prog=(\\d+)");

    private final Controller controller = SharedController.get();
    private final Operator operator = new Operator(controller.restconf());
    private final Lab lab = Lab.create("a", "b", "c", "server");
    private OpenVSwitch upstream;

    @BeforeAll
    static void requireUpstream() {
        SharedController.assumeUpstream();
    }

    @BeforeEach
    void denyHostA() {
        upstream = (OpenVSwitch) lab.startSwitch(SwitchKind.UPSTREAM, controller.okoPort());
        operator.load(1);
        operator.deploy(upstream.id(), 1, ICMP, List.of(address("a")));
    }

    @AfterEach
    void clean() {
        lab.close();
        operator.removeAllConfig();
    }

    @Test
    void aDeploymentOutlivesAReconnectAnUpgradeAndARestartOfTheSwitch() {
        operator.deny(upstream.id(), address("b"));
        awaitBlocked("a", "b");
        List<Integer> first = programs();

        reconnect();
        assertThat(programs()).isEqualTo(first);
        awaitBlocked("a", "b");

        operator.load(2);
        operator.deploy(upstream.id(), 2, ICMP, List.of(address("a")));
        assertThat(programs()).hasSize(1).doesNotContainAnyElementsOf(first);
        awaitBlocked("a", "b");

        upstream.kill();
        upstream.start();
        eventually().until(() -> programs().size() == 1);
        awaitBlocked("a");

        operator.undeploy();
        awaitBlocked();
        eventually().until(() -> operator.state(upstream.id()).path("rule-budget").asInt() == 255);
    }

    @Test
    void aRemovedEntryGoesAlthoughTheSwitchCannotDelete() {
        operator.deny(upstream.id(), address("b"));

        operator.deploy(upstream.id(), 1, ICMP, List.of(address("c")));

        awaitBlocked("b", "c");
    }

    @Test
    void openDaylightsOwnFilteredFlowCostsOneSlotHoweverOftenItIsAdded() {
        int program = programs().getFirst();
        String flow = Operator.json("{'table_id':100,'priority':9,'idle-timeout':600,'hard-timeout':1200,'match':{"
            + "'openflowplugin-extension-general:extension-list':[{'extension-key':'oko-openflow:filter-prog-key',"
            + "'extension':{'oko-openflow:filter-prog':%d}}]},", program)
            + "\"node\":\"/opendaylight-inventory:nodes/node[id='" + upstream.id() + "']\"}";
        // Each call waits half a second for openflowplugin's next barrier.
        try (ExecutorService callers = Executors.newFixedThreadPool(30)) {
            Stream.generate(() -> CompletableFuture.runAsync(() -> operator.restconf().rpc("sal-flow:add-flow", flow),
                callers)).limit(300).toList().forEach(CompletableFuture::join);
        }

        assertThat(operator.flowStatistics(upstream.id())).containsExactly("9 600/1200 " + program);
        operator.load(2);
        operator.deploy(upstream.id(), 2, ICMP, List.of(address("c")));
        awaitBlocked("c");
    }

    private void reconnect() {
        lab.relay(controller.okoPort()).cut();
        eventually().until(() -> !operator.state(upstream.id()).path("status").asText().equals("ready"));
        lab.relay(controller.okoPort()).connect();
        operator.awaitActive(upstream.id(), 1);
    }

    private List<Integer> programs() {
        return PROGRAM.matcher(upstream.tool("ovs-ofctl", "-O", "OpenFlow13", "dump-flows", "br0")).results()
            .map(found -> Integer.parseInt(found.group(1))).filter(id -> id != 0).distinct().toList();
    }

    /** The first packet after a change may get a stale verdict, so this looks until all hosts agree. */
    private void awaitBlocked(String... hosts) {
        eventually().untilAsserted(() -> {
            assertThat(upstream.alive()).as(upstream::output).isTrue();
            assertThat(Stream.of("a", "b", "c").filter(host -> !lab.host(host)
                .run("ping", "-q", "-c", "3", "-i", "0.02", "-W", "0.3", address("server")).ok()))
                .containsExactly(hosts);
        });
    }

    private String address(String host) {
        return lab.host(host).ipv4();
    }
}
