package org.oko.bench.kernel;

import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.oko.bench.Benchmark;
import org.oko.bench.Run;
import org.oko.lab.AppStates;
import org.oko.lab.floods.Flood;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.packet.TcpOptions;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Wait;

/** {@code ./oko bench cookies}: copies of Linux's SYN, each from another address, that one core answers a second. */
public final class CookiesBenchmark implements Benchmark {
    private static final String CONFIG = "oko-anti-ddos:anti-ddos";
    private static final String SYNPROXY = """
        table ip proxy {
            chain early { type filter hook prerouting priority raw; tcp dport 80 tcp flags syn notrack; }
            chain through {
                type filter hook forward priority 0;
                tcp dport 80 ct state invalid,untracked synproxy mss 1460 wscale 7 timestamp sack-perm
                ct state invalid drop
            }
        }
        """;

    @Override
    public void run(Run run) throws IOException, InterruptedException {
        Restconf restconf = run.controller().restconf();
        try (Contender xdp = new Contender(); Contender tc = new Contender(); Contender peer = new Contender()) {
            restconf.put(CONFIG, ("{'" + CONFIG + "':{'service':[{'name':'web','vectors':'all','prefix':['"
                + xdp.serverAddress() + "/32']}]}}").replace('\'', '"'));
            IpAddress server = IpAddress.parse(xdp.serverAddress());
            IpAddress client = IpAddress.parse("198.51.100.1");
            List<byte[]> syn = List.of(
                Flood.linuxSyn(new Random(1), client, server).macs(Contender.CLIENT, Contender.SERVER).build());
            byte[] reply = PacketBuilder.tcp(server, Flood.WEB_PORT, client, 1).flags(Headers.SYN | Headers.ACK)
                .options(new TcpOptions().mss(1460)).macs(Contender.SERVER, Contender.CLIENT).build();
            peer.router().randomSources().nftables(SYNPROXY);
            xdp.kernel(run.controller(), "--xdp");
            tc.kernel(run.controller()).answeredByPolling();
            for (Contender ours : List.of(xdp, tc)) {
                Wait.until("the SYN proxy", Duration.ofMinutes(2),
                    () -> AppStates.inForce(restconf, AppStates.ANTI_DDOS, ours.switchId()));
                ours.randomSources().establish(syn, List.of(reply));
                // Enough for a surge.
                ours.establish(Collections.nCopies(100, syn.getFirst()), List.of());
                Wait.until("the cookies to start", Duration.ofMinutes(1), () -> ours.blocks(syn.getFirst()));
            }
            double[] rates = Contender.medians(run.quick() ? 5 : 21, one -> one.answerRate(syn), xdp, tc, peer);
            run.atLeast("SYNs answered at XDP / netfilter's SYNPROXY", rates[0], rates[2], "packets/s", 3);
            run.compare("SYNs answered at TC / netfilter's SYNPROXY", rates[1], rates[2], "packets/s");
        } finally {
            restconf.delete(CONFIG);
        }
    }
}
