package org.oko.plugin.admin.config;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import org.oko.plugin.host.AppHost;
import org.oko.plugin.host.AppThread;
import org.oko.plugin.host.HostedApp;
import org.opendaylight.yang.svc.v1.urn.oko.config.rev261225.YangModuleInfoImpl;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Serves the YANG module {@code oko-config}. No RPC's name starts as those do that a viewer may call. */
@Component(service = {})
public final class ConfigAdministration extends HostedApp {
    record Named(String transfer) {
    }

    @Activate
    public ConfigAdministration(@Reference AppHost host) {
        super(host.open("config", YangModuleInfoImpl.qnameOf("trial")));
        Transfers transfers = new Transfers();
        app.onClose(transfers::close);
        app.thread().every(Duration.ofMinutes(1), transfers::dropIdle);
        app.rpc("send-part", Transfers.Part.class, part -> new Named(transfers.receive(part)));
        app.rpc("fetch-part", Transfers.Part.class, transfers::send);

        // Each of these holds the whole config in memory, so they take turns. A rollback waits for none of them.
        AppThread inTurn = app.newThread("whole");
        Trials trials = new Trials(app);
        ConfigFolders folders = new ConfigFolders(app, trials);
        Backups backups = new Backups(app);
        app.rpc("export-config", () -> new Named(inTurn.call(() -> transfers.offer(folders::export))));
        app.rpc("apply-config", ConfigFolders.Order.class,
            order -> inTurn.call(() -> transfers.take(order.transfer(), parcel -> folders.apply(parcel, order))));
        app.rpc("dump-config", () -> new Named(inTurn.call(() -> transfers.offer(backups::dump))));
        app.action("restore-config", Named.class,
            named -> inTurn.call(() -> transfers.take(named.transfer(), backups::restore)));
        app.action("confirm-config", JsonNode.class, none -> trials.confirm());
    }
}
