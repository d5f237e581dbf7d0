package org.oko.firewall.odl.cli;

import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;

@Service
@Command(scope = FirewallCommand.SCOPE, name = "connections",
    description = "List tracked connections")
public final class ConnectionsCommand extends FilteredCommand {
    @Option(name = "--state", description = "Such as established or syn-sent")
    private String state;

    @Option(name = "--limit", description = "The most rows to show; 100 by default")
    private String limit;

    @Override
    void run() {
        giveFilter();
        give("state", state);
        give("limit", limit);
        printPage(call("list-connections"), "connection", "switch", "zone", "protocol", "source", "source-port",
            "destination", "destination-port", "state", "rule", "bytes", "reply-bytes");
    }
}
