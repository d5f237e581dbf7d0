package org.oko.systemtests.operator;

import static org.oko.lab.Eventually.eventually;

import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.oko.lab.Lab;
import org.oko.lab.LabSwitch;
import org.oko.lab.SwitchKind;
import org.oko.systemtests.SharedController;

class ExamplesOnUpstreamTest extends OperatorTestBase {
    private static final String ICMP = "'match':{'ethernet-match':{'ethernet-type':{'type':2048}},"
        + "'ip-match':{'ip-protocol':1}}";

    @Test
    void upstreamOkoLoadsEveryExampleAndItsAccessListStopsAPing() {
        SharedController.assumeUpstream();
        Stream.of("count", "rate-limit", "acl").forEach(name -> load(name, example(name)));
        try (Lab lab = Lab.create("a", "b")) {
            LabSwitch upstream = lab.startSwitch(SwitchKind.UPSTREAM, controller.okoPort());
            awaitStatus(upstream.id(), "ready");
            deploy("count", upstream.id(), "'priority':300," + ICMP);
            deploy("rate-limit", upstream.id(), "'priority':200," + UDP + "," + DROP);
            deploy("acl", upstream.id(), ICMP + "," + DROP);
            Callable<Boolean> pings = () -> lab.host("a").run("ping", "-c1", "-W1", lab.host("b").ipv4()).ok();
            String sender = lab.host("a").ipv4();

            eventually(() -> pings.call() && rpc("list-map-entries", "{'switch':'%s','deployment':'count',"
                + "'map':'sources'}", upstream.id()).findValuesAsText("key").contains(sender));
            rpc("update-map-entries", "{'switch':'%s','deployment':'acl','map':'acl',"
                + "'entry':[{'key':'source=%s','value':'decision=DENY'}]}", upstream.id(), sender);

            eventually(() -> !pings.call() && !rpc("list-map-entries", "{'switch':'%s','deployment':'acl','map':'acl'}",
                upstream.id()).at("/entry/0/value").asText().endsWith("packets=0"));
        }
    }
}
