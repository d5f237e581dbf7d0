package org.oko.systemtests.dashboard;

import java.util.List;
import java.util.Map;
import org.oko.lab.Lab;
import org.oko.lab.LabSwitch;
import org.oko.lab.SwitchKind;
import org.oko.lab.SynFlood;
import org.oko.tools.run.Child;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Restconf;

/** What goes wrong under an open page. Tests that have a controller of their own, with anti-DDoS, call these. */
public final class Outages {
    public static final String FEATURE = "odl-oko-dashboard";

    private static final int FLOODED_PORT = 8000;

    private Outages() {
    }

    /** The switch must have anti-DDoS's rules. Returns when the controller is ready again. */
    public static void restart(Controller controller, String switchId, Runnable stop) {
        try (Browser browser = Browser.run("restart.outage", controller, Map.of("OKO_SWITCH", switchId))) {
            browser.step("the controller stops", stop);
            browser.step("the controller starts", controller::start);
            browser.assertPasses();
        }
    }

    /** Floods a switch with the kernel datapath, bypasses the defence, freezes the controller and kills the switch. */
    public static void duringAFlood(Controller controller, List<String> switchOptions, boolean withRestart) {
        Restconf restconf = controller.restconf();
        restconf.put("oko-anti-ddos:anti-ddos/service=shop", """
            {"service": [{"name": "shop", "prefix": ["10.0.0.2/32"], "cold-start-threshold": 100,
              "minimum-threshold": 100, "quiet-time": 600}]}""");
        try (Lab lab = Lab.create("client", "server", "attacker")) {
            LabSwitch device =
                lab.startSwitch(SwitchKind.KERNEL, controller.okoPort(), switchOptions.toArray(String[]::new));
            String pid = Long.toString(controller.karaf().process().orElseThrow().pid());
            try (Browser browser = Browser.run("flood.outage", controller, Map.of("OKO_SWITCH", device.id()))) {
                browser.step("a flood begins",
                    () -> new SynFlood(lab.host("attacker"), lab.host("server"), FLOODED_PORT));
                browser.step("anti-DDoS is bypassed", () -> bypass(restconf, false));
                browser.step("the bypass is lifted", () -> bypass(restconf, true));
                browser.step("the controller freezes", () -> Child.check("kill", "-STOP", pid));
                browser.step("the controller thaws", () -> Child.check("kill", "-CONT", pid));
                browser.step("the switch is killed", device::kill);
                browser.step("the switch starts", device::start);
                browser.assertPasses();
            }
            if (withRestart) {
                restart(controller, device.id(), controller::stop);
            }
        }
    }

    private static void bypass(Restconf restconf, boolean lift) {
        restconf.rpc("oko:bypass-stage", "{\"stage\": \"anti-ddos\", \"reason\": \"drill\", \"lift\": " + lift + "}");
    }
}
