package org.oko.systemtests.operator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oko.systemtests.DocRunner;
import org.oko.tools.run.Restconf;
import org.oko.vswitch.EmbeddedSwitch;

class ManualTest extends OperatorTestBase {
    @Test
    void theGuideLeadsFromAFileToItsMap() throws IOException {
        EmbeddedSwitch device = connect(1, false);
        DocRunner.run(controller, "docs/guide.md", commands -> {
            if (commands.contains("list-map-entries")) {
                IntStream.range(0, 3).forEach(count -> device.inject(1, udp("10.0.0.1", 53)));
            }
        });
    }

    @Test
    void theRestconfPageRunsOnOurSwitchBesideOneWithUpstreamsLimits() throws IOException {
        EmbeddedSwitch device = connect(1, false);
        connect(2, true);
        try (ScheduledExecutorService sender = Executors.newSingleThreadScheduledExecutor()) {
            DocRunner.run(controller, "docs/restconf.md", commands -> {
                if (commands.contains("event-stream")) {
                    sender.scheduleWithFixedDelay(() -> device.inject(1, udp("172.16.0.14", 80)), 0, 100,
                        TimeUnit.MILLISECONDS);
                }
            });
        }
    }

    @Test
    void theOpenApiExplorerDescribesTheModule() {
        assertThat(restconf.send("GET", "/openapi/explorer/index.html", "").status()).isEqualTo(200);
        Restconf.Answer module = restconf.send("GET", "/openapi/api/v3/oko?revision=2026-12-25&depth=2", "");
        assertThat(module.body()).contains("/operations/oko:load-program", "/data/oko:config");
    }
}
