package org.example.blocklist;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.oko.app.Futures;
import org.oko.app.Page;
import org.oko.app.Paging;
import org.oko.app.stage.StageKeepers;
import org.oko.packet.IpAddress;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.StageDefinition;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.host.AppHost;
import org.oko.plugin.host.HostedApp;
import org.oko.plugin.host.HostedStage;
import org.oko.plugin.host.PlannedStage;
import org.opendaylight.yang.svc.v1.urn.oko.blocklist.rev261225.YangModuleInfoImpl;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Gives the blocklist a stage of its own, a query, a console command and a metric. The host does the rest. */
@Component(service = {})
public final class BlocklistApp extends HostedApp {
    /** After Dapper, where even a switch with a fixed number of tables has room. */
    private static final StageDefinition STAGE = StageDefinition.of("blocklist", 45_000, "blocklist");

    private final StageKeepers<PlannedStage> switches;

    /** The input of {@code list-hits}. */
    record Search(@JsonProperty("switch") String switchId, long offset, int limit) {
    }

    record Hit(String place, IpAddress source, long packets) {
        static final Comparator<Hit> MOST_FIRST =
            Comparator.comparingLong(Hit::packets).reversed().thenComparing(Hit::place).thenComparing(Hit::source);
    }

    @Activate
    public BlocklistApp(@Reference AppHost host) {
        super(host.open("blocklist", YangModuleInfoImpl.qnameOf("blocklist")));
        switches = app.keep(STAGE, app.config("blocklist", Blocklist.class), Blocklist::plan);

        var hits = app.pagedQuery("blocklist/hits", Search.class, Hit.class, Hit.MOST_FIRST, this::hitsHere);
        app.rpc("list-hits", Search.class,
            search -> hits.ask(search.switchId, search, new Paging(search.offset, search.limit))
                .output("total", "hit"));

        app.command("blocklist:hits", "Show the listed addresses that have sent packets.")
            .with("--switch ID", "Only this switch.")
            .with("--limit N", "The most rows to show. 100 by default.")
            .runs(call -> call.table("place, source, packets", call.rpc("list-hits").rows("hit")));

        app.gauge("oko_blocklist_switches", "Switches of this node that enforce the list.", Map.of(),
            () -> enforcing().size());
    }

    /** This node's part of the answer. The host asks the other nodes, and puts the parts together. */
    private Page<Hit> hitsHere(Search search) {
        Page.Builder<Hit> found = new Page.Builder<>(Hit.MOST_FIRST, new Paging(search.offset, search.limit));
        for (HostedStage stage : enforcing()) {
            if (search.switchId != null && !SwitchId.parse(search.switchId).equals(stage.device().id())) {
                continue;
            }
            for (MapEntry entry : Futures.await(stage.map(Blocklist.INSTANCE, Blocklist.MAP).dump())) {
                long packets = ByteBuffer.wrap(entry.value()).order(ByteOrder.LITTLE_ENDIAN).getLong();
                if (packets > 0) {
                    found.add(new Hit(stage.id(), IpAddress.of(entry.key()), packets));
                }
            }
        }
        return found.build();
    }

    /** Keepers belong to the app's thread, and queries run on others. */
    private List<HostedStage> enforcing() {
        return app.thread().call(() -> switches.all().stream()
            .filter(keeper -> keeper.inForce().filter(spec -> !spec.isEmpty()).isPresent() && !keeper.isBypassed())
            .map(PlannedStage::stage).toList());
    }
}
