package org.oko.firewall.odl;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.oko.app.Leaves;
import org.oko.app.history.Notes;
import org.oko.app.stage.StageKeepers;
import org.oko.firewall.core.history.DenialLog;
import org.oko.firewall.core.policy.Assignments;
import org.oko.firewall.core.policy.PolicyDocument;
import org.oko.firewall.core.state.Alarms;
import org.oko.pipeline.Stage;
import org.oko.plugin.api.Event;
import org.oko.plugin.host.AppHost;
import org.oko.plugin.host.AppThread;
import org.oko.plugin.host.ConfigTree;
import org.oko.plugin.host.HostedApp;
import org.oko.plugin.host.Meters;
import org.oko.plugin.host.StateList;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.Firewall;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Runs the firewall on the host. Stopping it leaves the rules on the switches in force. */
@Component(service = {})
public final class FirewallApp extends HostedApp {
    /** A change leaves most policies as they were, and those are not read again. */
    private volatile Map<JsonNode, PolicyDocument> lastRead = Map.of();
    /** Empty until the datastore has spoken. Till then a switch keeps what it has. */
    private volatile Optional<Assignments> followed = Optional.empty();

    @Activate
    public FirewallApp(@Reference AppHost host) {
        super(host.open("firewall", Firewall.QNAME));
        ConfigTree<Assignments> config = app.config("firewall", JsonNode.class).map(this::read);
        DenialLog log = new DenialLog(app.folder(), DenialLog.RETENTION);
        app.onClose(log::close);
        AppThread disk = app.newThread("history");
        var priorities = Notes.ofMaps(app.folder().resolve("priorities"), Integer.class);
        StateList state = app.state("firewall-state").owned("switch");
        Meters<Leaves> meters = meters();
        AlarmEvents alarms = new AlarmEvents(app.events(AlarmEvents.KINDS.values().toArray(Event.Kind[]::new)));
        SharedSets sets = new SharedSets(app);
        Sharing sharing = new Sharing(app);
        StageKeepers<PolicyKeeper> keepers = app.keep(Stage.FIREWALL.definition(),
            stage -> new PolicyKeeper(stage, () -> followed, sets, sharing, priorities,
                denials -> CompletableFuture.runAsync(() -> log.add(denials), disk)), all -> {
                    List<Leaves> rows = PolicyKeeper.states(all);
                    state.set(rows);
                    meters.update(rows);
                    alarms.update(all.stream().filter(keeper -> keeper.inForce().isPresent())
                        .collect(Collectors.toMap(PolicyKeeper::id, keeper -> keeper)), rows,
                        System.currentTimeMillis());
                });
        Policies policies = new Policies(app, config);
        config.follow(assignments -> {
            followed = Optional.of(assignments.orElse(Assignments.NONE));
            sets.announce(followed.orElseThrow());
            keepers.replan();
            policies.changed(followed.orElseThrow());
        });
        app.onClose(app.sets().listen(() -> app.thread().execute(keepers::replan))::close);
        new Commands(new LiveQueries(app, keepers, policies, sets, sharing, log)).addTo(app);
        app.rpc("get-verdict", Probe.class, probe -> probe.judge(policies.current(), sets));
    }

    private Meters<Leaves> meters() {
        Meters<Leaves> meters = app.<Leaves>meters("oko_firewall_", "switch", row -> row.text("id"))
            .gauge("connections", "Tracked connections.", row -> row.number("connections"))
            .gauge("table_capacity", "Connections that fit.", row -> row.number("max-connections"))
            .gauge("failed", "1 if the switch did not take its policy.",
                row -> row.text("status").equals("failed") ? 1 : 0)
            .counter("denied_packets", "IP packets that the firewall denied.", row -> row.number("denied"));
        Alarms.TYPES.forEach(type -> meters.gauge("alarm", "1 while the alarm stands.", Map.of("type", type),
            row -> row.rows("alarm").stream().anyMatch(alarm -> alarm.text("type").equals(type)) ? 1 : 0));
        return meters;
    }

    private Assignments read(JsonNode container) {
        Map<JsonNode, PolicyDocument> known = lastRead;
        Map<JsonNode, PolicyDocument> documents = new HashMap<>();
        container.path("policy").forEach(entry ->
            documents.put(entry, Objects.requireNonNullElseGet(known.get(entry), () -> PolicyDocument.of(entry))));
        lastRead = documents;
        return new Assignments(documents.values());
    }
}
