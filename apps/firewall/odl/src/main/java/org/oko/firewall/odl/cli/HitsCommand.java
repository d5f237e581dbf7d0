package org.oko.firewall.odl.cli;

import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;

@Service
@Command(scope = FirewallCommand.SCOPE, name = "hits",
    description = "Show what each rule has decided")
public final class HitsCommand extends FirewallCommand {
    @Option(name = "--switch", description = "Only this switch, such as openflow:1")
    private String switchId;

    @Override
    void run() {
        give("switch", switchId);
        print(call("list-rule-hits").path("rule"), "switch", "name", "action", "packets", "bytes");
    }
}
