package org.oko.bench.mitigation;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.oko.bench.Run;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.LabSwitch;
import org.oko.lab.SwitchKind;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PcapWriter;
import org.oko.tools.run.Child;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Wait;

/** How many mitigations upstream Oko survives, by each method, while one flow gets both verdicts. */
record Churn(Run run, App app) {
    private static final int CYCLES = 20;
    private static final int RATE = 500;
    /** Longer than that switch takes to revalidate its flow cache. */
    private static final Duration SETTLE = Duration.ofMillis(700);

    void measure() throws IOException {
        run.compare("add and withdraw cycles that upstream Oko survives, matcher / compiled", survived("matcher"),
            survived("compiled"), "cycles");
    }

    private int survived(String method) throws IOException {
        run.progress("upstream Oko with the method " + method);
        try (Lab lab = Lab.create("attacker", "server")) {
            LabSwitch device = lab.startSwitch(SwitchKind.UPSTREAM, app.controller().okoPort());
            app.protect(device.id(), method, List.of("{'name':'churn','prefix':['10.0.0.0/24'],'mode':'monitor'}"));
            Restconf restconf = app.controller().restconf();
            int cycles = 0;
            try (Child traffic = lab.host("attacker").start("tcpreplay", "-q", "-T", "nano", "--pps",
                    Integer.toString(RATE), "--loop", Integer.toString(RATE * 150), "-i", "eth0", twins(lab)
                        .toString())) {
                while (cycles < CYCLES && traffic.alive()) {
                    String id = restconf.rpc("oko-anti-ddos:add-mitigation",
                        "{\"service\":\"churn\",\"signature\":\"4:64:0:0:512,0:::0\"}").path("id").asText();
                    Wait.until("a drop", App.LIMIT, () -> !device.alive()
                        || restconf.rpc("oko-anti-ddos:list-mitigations", "{}").findPath("dropped").asLong() > 0);
                    restconf.rpc("oko-anti-ddos:withdraw-mitigation", "{\"id\":\"" + id + "\"}");
                    if (Wait.within(SETTLE, () -> !device.alive())) {
                        break;
                    }
                    cycles++;
                }
            }
            return cycles;
        }
    }

    /** Two SYNs that differ only in the window, which a flow cache does not look at. */
    private static Path twins(Lab lab) throws IOException {
        Host from = lab.host("attacker");
        Host to = lab.host("server");
        Path file = lab.folder().resolve("twins.pcap");
        try (PcapWriter writer = PcapWriter.create(file)) {
            for (int window : new int[] {512, 513}) {
                writer.write(window, PacketBuilder.tcp("100.64.0.1", 4000, to.ipv4(), 80)
                    .macs(App.mac(from), App.mac(to))
                    .flags(Headers.SYN).ttl(64).dontFragment(false).id(1).seq(1).window(window).build());
            }
        }
        return file;
    }
}
