package org.oko.dapper.odl.cli;

import java.time.Instant;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.oko.dapper.odl.Tracker;
import org.oko.packet.IpPrefix;
import org.oko.plugin.api.Audit;

/** {@code dapper:track}. */
@Service
@Command(scope = "dapper", name = "track", description = "Track an address's connections in full for a time.")
public final class TrackCommand extends DapperCommand {
    @Reference
    Tracker tracker;
    @Reference
    Audit audit;
    @Option(name = "--minutes", description = "For how long; 0 stops tracking it.")
    int minutes = 60;
    @Argument(name = "address", required = true, description = "An address or a prefix.")
    String address;

    @Override
    void run() {
        Instant until = tracker.track(address, minutes).join();
        String outcome = IpPrefix.parse(address) + (minutes == 0 ? " is not tracked" : " is tracked until " + until);
        audit.record("dapper:track: " + outcome);
        System.out.println(outcome + ".");
    }
}
