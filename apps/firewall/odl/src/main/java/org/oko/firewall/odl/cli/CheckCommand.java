package org.oko.firewall.odl.cli;

import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;

@Service
@Command(scope = FirewallCommand.SCOPE, name = "check",
    description = "Say whether a packet would pass, and by which rule")
public final class CheckCommand extends FirewallCommand {
    @Argument(index = 0, name = "protocol", required = true, description = "tcp, udp, icmp or a number")
    private String protocol;

    @Argument(index = 1, name = "source", required = true, description = "An address")
    private String source;

    @Argument(index = 2, name = "destination", required = true, description = "An address")
    private String destination;

    @Argument(index = 3, name = "port", description = "The destination port, or the ICMP type")
    private String port;

    @Option(name = "--source-port", description = "49152 by default")
    private String sourcePort;

    @Option(name = "--policy", description = "Needed, or --switch, if there are several")
    private String policy;

    @Option(name = "--switch", description = "Use this switch's policy")
    private String switchId;

    @Option(name = "--vlan", description = "The packet's VLAN")
    private String vlan;

    @Option(name = "--ingress-port", description = "The OpenFlow port that it enters by")
    private String ingressPort;

    @Override
    void run() {
        give("protocol", protocol);
        give("source", source);
        give("destination", destination);
        give("destination-port", port);
        give("icmp-type", port);
        give("source-port", sourcePort);
        give("policy", policy);
        give("switch", switchId);
        give("vlan", vlan);
        give("ingress-port", ingressPort);
        System.out.println(call("get-verdict").path("explanation").asText());
    }
}
