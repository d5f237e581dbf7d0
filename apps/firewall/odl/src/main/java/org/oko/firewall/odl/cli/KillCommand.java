package org.oko.firewall.odl.cli;

import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.oko.plugin.api.Audit;

@Service
@Command(scope = FirewallCommand.SCOPE, name = "kill",
    description = "Remove connections from the table")
public final class KillCommand extends FilteredCommand {
    @Option(name = "--state", description = "Such as established or syn-sent")
    private String state;

    @Option(name = "--all", description = "Needed to kill without a filter")
    private boolean all;

    @Reference
    private Audit audit;

    @Override
    void run() {
        giveFilter();
        give("state", state);
        give("all", all);
        long killed = call("kill-connections").path("killed").asLong();
        audit.record("firewall: killed " + killed + " connections that fit " + given());
        System.out.println("Killed " + killed);
    }
}
