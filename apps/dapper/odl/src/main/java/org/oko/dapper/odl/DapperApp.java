package org.oko.dapper.odl;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import org.oko.app.HostBits;
import org.oko.app.Leaves;
import org.oko.dapper.core.live.Dapper;
import org.oko.dapper.core.live.Dapper.Report;
import org.oko.dapper.core.live.SwitchState;
import org.oko.dapper.core.program.DapperProgram;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.Stage;
import org.oko.plugin.host.AppHost;
import org.oko.plugin.host.HostedApp;
import org.oko.plugin.host.Meters;
import org.oko.plugin.host.StateList;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.DapperState;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Runs Dapper on the host, and turns each tick's report into state, metrics and notifications. */
@Component(service = {})
public final class DapperApp extends HostedApp {
    private static final String PREFIX = "oko_dapper_";

    @Activate
    public DapperApp(@Reference AppHost host) {
        super(host.open("dapper", DapperState.QNAME));
        Dapper dapper = new Dapper(System::currentTimeMillis, app.folder(), app.newThread("history"), app.thread());
        app.onClose(dapper::stop);
        app.config("dapper", Inputs.Stored.class).map(Inputs.Stored::toConfig).follow(dapper::configure);
        app.follow(Stage.DAPPER.definition(), stage -> {
            dapper.attach(stage);
            stage.onPush(push -> {
                // Others may poll the tables, and those entries come this way too.
                if (DapperProgram.QUEUES.contains(push.map())) {
                    dapper.pushed(stage.id(), push.entries());
                }
            });
        }, dapper::detach);
        FlowQueries queries = new FlowQueries(app, dapper);
        new Commands(queries).addTo(app);
        new Reports(app, dapper, queries).addToApp();
        Tracker tracker = new Tracker(app.config("dapper", Inputs.Stored.class));
        app.rpc("track-address", Tracker.Order.class, order -> Leaves.of("until", tracker.track(order))
            .with("warning", IpPrefix.hostBitsWarning(order.address()).map(List::of).orElse(null)));
        app.config("dapper", JsonNode.class, "tracked").follow(config -> config.map(HostBits::in)
            .ifPresent(warnings -> warnings.forEach(warning -> app.log().warn("The tracked {}", warning))));
        report(dapper);
    }

    private void report(Dapper dapper) {
        StateList state = app.state("dapper-state").owned("switch");
        String slow = "Flows that are slow now, by what limits them.";
        Meters<Report> node = app.<Report>meters(PREFIX, report -> "")
            .gauge("live_flows", "Flows of open connections.", report -> report.overview().liveFlows())
            .gauge("slow_flows", slow, Map.of("limit", "sender"), report -> report.overview().slowBySender())
            .gauge("slow_flows", slow, Map.of("limit", "network"), report -> report.overview().slowByNetwork())
            .gauge("slow_flows", slow, Map.of("limit", "receiver"), report -> report.overview().slowByReceiver())
            .gauge("slow_flows", slow, Map.of("limit", "unknown"), report -> report.overview().slowUnexplained())
            .gauge("history_bytes", "The size of the history on this node's disk.", Report::historyBytes)
            .counter("table_overflows", "Records that found the live table full.", Report::overflows)
            .counter("lost_history_chunks", "Pieces of history that could not be written.", Report::lostChunks);
        Meters<SwitchState> switches = app.meters(PREFIX, SwitchState::id)
            .counter("records", "Interval records received.", SwitchState::records)
            .counter("lost_records", "Records that found a switch's queue full.", one -> one.totals().lostRecords())
            .counter("untracked_packets", "Packets of connections that found no room in a switch.",
                one -> one.totals().untrackedPackets())
            .counter("unreported_openings", "Failures to connect that were over a switch's quota.",
                one -> one.totals().unreportedOpenings())
            .counter("refused_promotions", "Times that full tracking found no room in a switch.",
                one -> one.totals().refusedPromotions());
        app.thread().every(Dapper.TICK, () -> {
            Report report = dapper.tick();
            node.update(List.of(report));
            switches.update(report.switches());
            state.set(report.switches().stream().map(Outputs::state).toList());
            report.newlySlow().forEach(flow -> app.publish("flow-slow", Outputs.flow(flow)));
        });
    }
}
