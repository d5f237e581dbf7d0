package org.oko.firewall.odl.cli;

import org.apache.karaf.shell.api.action.Option;

/** The options that pick connections or denials. */
public abstract class FilteredCommand extends FirewallCommand {
    @Option(name = "--switch", description = "Only this switch, such as openflow:1")
    private String switchId;

    @Option(name = "--zone", description = "Only this zone")
    private String zone;

    @Option(name = "--address", description = "An address or prefix, at either end")
    private String address;

    @Option(name = "--port", description = "A port, at either end")
    private String port;

    @Option(name = "--protocol", description = "tcp, udp, icmp, icmpv6 or a number")
    private String protocol;

    final void giveFilter() {
        give("switch", switchId);
        give("zone", zone);
        give("address", address);
        give("port", port);
        give("protocol", protocol);
    }
}
