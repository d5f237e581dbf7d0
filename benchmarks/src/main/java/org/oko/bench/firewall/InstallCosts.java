package org.oko.bench.firewall;

import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.oko.bench.Run;
import org.oko.lab.firewall.SamplePolicy;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Wait;

/** From the RESTCONF request until the rules are on the switch, beside ODL's forwarding rules manager. */
final class InstallCosts {
    private static final int SMALL = 500;
    private static final int LARGE = 5_000;
    private static final int PLAIN_TABLE = 100;
    /** Listing a switch's rules is not free, so it is done sparingly. */
    private static final Duration PLAIN_POLL = Duration.ofMillis(100);

    private final Run run;
    private final Controller controller;
    private final GuardedSwitch guarded;
    private int flows;

    InstallCosts(Run run, GuardedSwitch guarded) {
        this.run = run;
        this.guarded = guarded;
        controller = run.controller();
    }

    void measure() {
        int rounds = run.quick() ? 1 : 3;
        double[][] millis = new double[4][rounds];
        policyMillis(LARGE);
        plainMillis(LARGE);
        for (int round = 0; round < rounds; round++) {
            millis[0][round] = policyMillis(SMALL);
            millis[1][round] = policyMillis(LARGE);
            millis[2][round] = plainMillis(LARGE);
            millis[3][round] = plainMillis(flows);
            run.progress("500 rules %.0f ms, 5,000 rules %.0f ms, 5,000 plain flows %.0f ms, %d plain flows %.0f ms"
                .formatted(millis[0][round], millis[1][round], millis[2][round], flows, millis[3][round]));
        }
        double large = Run.median(millis[1]);
        run.atMost("install-5000-vs-500-rules", large, Run.median(millis[0]), "ms", 12);
        run.atMost("install-vs-frm-as-many-flows", large, Run.median(millis[3]), "ms", 1);
        run.compare("install-vs-frm-5000-flows", large, Run.median(millis[2]), "ms");
        run.atMost("heap-5000-vs-500-rules", policyMegabytes(LARGE), policyMegabytes(SMALL), "MB", 12);
    }

    private double policyMillis(int rules) {
        String json = guarded.json(SamplePolicy.of(rules));
        long start = System.nanoTime();
        flows = guarded.install(json);
        double millis = (System.nanoTime() - start) / 1e6;
        guarded.clear();
        return millis;
    }

    private double policyMegabytes(int rules) {
        double[] megabytes = new double[run.quick() ? 1 : 3];
        for (int round = 0; round < megabytes.length; round++) {
            long before = settledHeap();
            guarded.install(guarded.json(SamplePolicy.of(rules)));
            megabytes[round] = (settledHeap() - before) / 1e6;
            guarded.clear();
        }
        return Run.median(megabytes);
    }

    /** openflowplugin's inventory has a copy of the rules, which counts too. A reconnect brings that up to date. */
    private long settledHeap() {
        guarded.device().disconnect();
        Wait.pause(Duration.ofSeconds(5));
        return controller.karaf().liveHeapBytes();
    }

    private double plainMillis(int count) {
        String node = "opendaylight-inventory:nodes/node=" + guarded.device().id();
        String json = "{\"flow-node-inventory:table\":[{\"id\":" + PLAIN_TABLE + ",\"flow\":["
            + IntStream.range(0, count).mapToObj(InstallCosts::plainFlow).collect(Collectors.joining(",")) + "]}]}";
        long start = System.nanoTime();
        try {
            controller.restconf().put(node + "/flow-node-inventory:table=" + PLAIN_TABLE, json);
            awaitPlainFlows(count);
            return (System.nanoTime() - start) / 1e6;
        } finally {
            controller.restconf().delete(node);
            if (!Wait.within(Duration.ofSeconds(10), () -> plainFlows() == 0)) {
                run.progress(plainFlows() + " plain flows were left behind");
                controller.restconf().rpc("sal-flow:remove-flow", "{\"table_id\":" + PLAIN_TABLE
                    + ",\"node\":\"/opendaylight-inventory:nodes/node[id='" + guarded.device().id() + "']\"}");
                awaitPlainFlows(0);
            }
        }
    }

    private void awaitPlainFlows(int count) {
        GuardedSwitch.await(count + " plain flows", PLAIN_POLL, () -> plainFlows() == count);
    }

    private long plainFlows() {
        return guarded.device().status().rules().stream().filter(rule -> rule.table() == PLAIN_TABLE).count();
    }

    private static String plainFlow(int number) {
        SamplePolicy.Entry like = new SamplePolicy.Entry(number, true);
        return """
            {"id":"f%d","table_id":%d,"priority":%d,"match":{"ethernet-match":{"ethernet-type":{"type":2048}},
            "ipv4-source":"%s","ipv4-destination":"%s","ip-match":{"ip-protocol":6},"tcp-destination-port":%d},
            "instructions":{"instruction":[{"order":0,"go-to-table":{"table_id":%d}}]}}"""
            .formatted(number, PLAIN_TABLE, number + 1, like.source(), like.destination(), number + 1, PLAIN_TABLE + 1);
    }
}
