package org.oko.systemtests.guest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.guest.Nic.Model.E1000E;
import static org.oko.lab.guest.Nic.Model.VIRTIO;
import static org.oko.lab.guest.Nic.Model.VIRTIO_XDP;
import static org.oko.systemtests.Form.LONG;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.oko.lab.AppStates;
import org.oko.lab.Eventually;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.guest.Guest;
import org.oko.lab.guest.GuestKernel;
import org.oko.lab.guest.GuestProcess;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Restconf;

/** The kernel datapath on Debian's kernels and real drivers, under a controller outside the guest. */
class FloodInGuestTest {
    private static final String ANTI_DDOS = "oko-anti-ddos:anti-ddos";
    private static final String FIREWALL = "oko-firewall:firewall/policy=guest";
    private static final String DAPPER = "oko-dapper:dapper";
    private static final String STATE = "/run/oko-switch";
    private static final String GUEST_ADDRESS = "10.0.0.100";

    private final Controller controller = SharedController.get();
    private final Restconf restconf = controller.restconf();
    private Lab lab;
    private Guest guest;
    private GuestProcess agent;
    private int datapathId;

    @AfterEach
    void removeConfig() {
        List.of(ANTI_DDOS, FIREWALL, DAPPER).forEach(restconf::delete);
    }

    static Stream<GuestKernel> kernelsOfALongRun() {
        return Stream.of(GuestKernel.values()).filter(kernel -> LONG);
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("kernelsOfALongRun")
    void aFloodIsStoppedWhileClientsAreServed(GuestKernel kernel) throws IOException {
        SharedController.assumeRoot();
        datapathId = 0x6000 + 0x10 * kernel.ordinal();
        configureApps();
        try (Lab opened = Lab.create("gateway", "server", "virtio", "e1000e", "bond", "vlan", "xdp", "xdp-server");
                Guest booted = Guest.boot(opened, kernel, VIRTIO.to(opened.host("gateway")),
                    VIRTIO.to(opened.host("server")), VIRTIO.to(opened.host("virtio")),
                    E1000E.to(opened.host("e1000e")), VIRTIO.to(opened.host("bond")), VIRTIO.to(opened.host("bond")),
                    VIRTIO.to(opened.host("vlan")), VIRTIO_XDP.to(opened.host("xdp")),
                    VIRTIO_XDP.to(opened.host("xdp-server")))) {
            lab = opened;
            guest = booted;
            guest.shell("ip address add " + GUEST_ADDRESS + "/24 dev eth0; ip link set eth0 up");
            atTc();
            atXdp();
            inHostMode();
        }
    }

    private void atTc() throws IOException {
        // The lab's own kernel may have no VLAN devices, so the guest also plays the far end of the trunk.
        guest.shell("""
            ip link add bond0 type bond mode active-backup miimon 100
            ip link set eth4 master bond0
            ip link set eth5 master bond0
            ip link add trunk0 up type veth peer name trunk1
            ip link set trunk1 up
            ip link add link trunk0 name vlan100 type vlan id 100
            ip link add link trunk1 name far100 type vlan id 100
            ip link add far up type bridge
            ip link set far100 master far up
            ip link set eth6 master far up""");
        String id = startSwitch("--datapath", "kernel", "--interface", "eth1", "eth2", "eth3", "bond0", "vlan100");
        Site site = Site.on(lab, lab.host("server"));
        for (String client : List.of("virtio", "e1000e", "vlan")) {
            visit(id, site, client).assertProtected();
        }
        Visit overBond = visit(id, site, "bond");
        overBond.assertProtected();
        String member = activeMember();
        guest.setLink(Integer.parseInt(member.substring("eth".length())), false);
        slowly().until(() -> activeMember().matches("eth[45]") && !activeMember().equals(member));
        overBond.assertProtected();
        stopSwitch();
    }

    private String activeMember() {
        return guest.check("cat", "/sys/class/net/bond0/bonding/active_slave").strip();
    }

    private void atXdp() throws IOException {
        String id = startSwitch("--datapath", "kernel", "--xdp", "--interface", "eth7", "eth8");
        assertThat(guest.check("ip", "link", "show", "eth7")).as("native XDP").contains(" xdp ");
        visit(id, Site.on(lab, lab.host("xdp-server")), "xdp").assertProtected();
        stopSwitch();
    }

    /** The policy has no rule for the controller's connection, which now crosses the switch. */
    private void inHostMode() throws IOException {
        guest.shell("for nic in $(ls /sys/class/net | grep -vx -e lo -e eth0 -e bonding_masters); do "
            + "ip link set $nic down; done");
        Site site = Site.in(lab, guest, GUEST_ADDRESS);
        String id = startSwitch("--host", "eth0", "--confirm-within", "3600");
        guest.check(Guest.oko("switch", "--state", STATE + datapathId, "--confirm"));
        visit(id, site, "gateway").assertProtected();
        assertThat(guest.check("ip", "address", "show", "eth0")).contains(GUEST_ADDRESS);
    }

    private Visit visit(String switchId, Site site, String client) {
        Host host = lab.host(client);
        System.out.println("Linux " + guest.check("uname", "-r").strip() + ", client on " + client);
        return new Visit(restconf, switchId, lab.folder(), host, site);
    }

    private String startSwitch(String... options) {
        List<String> arguments = new ArrayList<>(List.of("switch", "--dpid", Integer.toString(++datapathId), "--state",
            STATE + datapathId, "--controller", lab.relay(lab.host("gateway"), controller.okoPort()).address()));
        arguments.addAll(List.of(options));
        agent = guest.start(Guest.oko(arguments.toArray(String[]::new))).awaitOutput("ready");
        String id = "openflow:" + datapathId;
        slowly().untilAsserted(() -> assertThat(AppStates.ALL).as(agent::output)
            .allMatch(state -> AppStates.inForce(restconf, state, id)));
        return id;
    }

    private void stopSwitch() {
        guest.check(Guest.oko("switch", "--state", STATE + datapathId, "--detach"));
        agent.finish();
    }

    private void configureApps() {
        restconf.put(ANTI_DDOS, """
            {"oko-anti-ddos:anti-ddos": {"service": [{"name": "web", "prefix": ["10.0.0.0/24"], "port": [%d],
              "cold-start-threshold": 100, "quiet-time": 3600}]}}
            """.formatted(Site.OPEN_PORT));
        restconf.put(FIREWALL, """
            {"oko-firewall:policy": [{"name": "guest", "switch": ["*"], "default-action": "drop",
              "tracking": {"pick-up-seconds": 0}, "aces": {"ace": [{"name": "web", "actions": {"forwarding": "accept"},
                "matches": {"tcp": {"destination-port": {"port": %d}}}},
                {"name": "told", "actions": {"forwarding": "reject"},
                  "matches": {"tcp": {"source-port": {"ports": ["%s"]}}}}]}}]}
            """.formatted(Site.OPEN_PORT, Visit.REJECTED_PORTS));
        restconf.put(DAPPER, "{\"oko-dapper:dapper\": {}}");
    }

    /** An emulated kernel takes its time to verify the apps' programs. */
    private static ConditionFactory slowly() {
        return Eventually.eventually().atMost(Duration.ofMinutes(10)).pollInterval(Duration.ofSeconds(1));
    }
}
