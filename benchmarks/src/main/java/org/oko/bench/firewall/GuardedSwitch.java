package org.oko.bench.firewall;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.oko.lab.firewall.SamplePolicy;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Wait;
import org.oko.vswitch.EmbeddedSwitch;

/** A switch in this process, connected to the controller, with a policy of its own. */
final class GuardedSwitch implements AutoCloseable {
    private static final Duration LIMIT = Duration.ofMinutes(1);
    private static final Duration POLL = Duration.ofMillis(20);
    private static final long FIRST_DATAPATH = 960_000;

    private final Restconf restconf;
    private final EmbeddedSwitch device;
    private final String name;

    GuardedSwitch(Controller controller, int number) {
        restconf = controller.restconf();
        name = "bench-" + number;
        device = EmbeddedSwitch.builder(FIRST_DATAPATH + number).controller(controller.okoPort()).start();
        Wait.until("the switch's pipeline", LIMIT, () -> device.forwards(1, new byte[60]));
    }

    /** Polls at an even pace, since a growing pause would count against whatever takes longer. */
    static void await(String what, Duration interval, BooleanSupplier condition) {
        long deadline = System.nanoTime() + LIMIT.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() > deadline) {
                throw new IllegalStateException("timed out waiting for " + what);
            }
            Wait.pause(interval);
        }
    }

    EmbeddedSwitch device() {
        return device;
    }

    String json(SamplePolicy policy) {
        return policy.json(name, device.id());
    }

    /** On a switch without a policy. Returns the number of OpenFlow rules, once they are in force. */
    int install(String json) {
        restconf.put("oko-firewall:firewall/policy=" + name, json);
        await("the policy", POLL, () -> state().path("status").asText().equals("enforcing"));
        return state().path("flows").asInt();
    }

    void clear() {
        restconf.delete("oko-firewall:firewall/policy=" + name);
        Wait.until("the policy's removal", LIMIT, () -> state().isMissingNode());
        restconf.delete("oko-firewall:firewall-history/policy=" + name);
    }

    @Override
    public void close() {
        clear();
        device.close();
    }

    private JsonNode state() {
        return restconf.get("oko-firewall:firewall-state/switch=" + device.id()).path("oko-firewall:switch").path(0);
    }
}
