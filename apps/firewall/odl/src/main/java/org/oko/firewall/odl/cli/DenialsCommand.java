package org.oko.firewall.odl.cli;

import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;

@Service
@Command(scope = FirewallCommand.SCOPE, name = "denials",
    description = "Search the log of denied packets, newest first")
public final class DenialsCommand extends FilteredCommand {
    @Option(name = "--since", description = "A time such as 2026-12-25T08:00:00Z")
    private String since;

    @Option(name = "--until", description = "A time")
    private String until;

    @Option(name = "--limit", description = "The most rows to show; 100 by default")
    private String limit;

    @Override
    void run() {
        giveFilter();
        give("since", since);
        give("until", until);
        give("limit", limit);
        printPage(call("search-denials"), "denial", "time", "switch", "protocol", "source", "source-port",
            "destination", "destination-port", "reason", "rule", "enforced");
    }
}
