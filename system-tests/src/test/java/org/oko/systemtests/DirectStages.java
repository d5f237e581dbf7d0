package org.oko.systemtests;

import static org.oko.vswitch.client.RuleRequest.rule;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oko.bpf.BpfObject;
import org.oko.firewall.core.policy.PolicyDocument;
import org.oko.firewall.core.stage.Deployment;
import org.oko.pipeline.Action;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.Match;
import org.oko.pipeline.Next;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageSpec;
import org.oko.vswitch.client.Reply;
import org.oko.vswitch.client.Requests;
import org.oko.vswitch.client.RuleRequest;
import org.oko.vswitch.client.WireClient;
import org.oko.vswitch.flow.Ports;

/** Puts the apps' stages into a switch's plain tables, for tests of their programs that need no controller. */
public final class DirectStages {
    private static final int TABLES = 8;

    private record Loaded(int id, List<String> maps) {
    }

    private final WireClient wire;
    private final Map<String, Loaded> programs = new HashMap<>();
    private int firstTable;

    public DirectStages(WireClient wire) {
        this.wire = wire;
        wire.require(Requests.capabilities());
    }

    /** The firewall's stage for a policy in JSON. */
    public static StageSpec firewall(String policy) {
        return new Deployment(PolicyDocument.parse(policy).policy(), Capabilities.EXTENDED, Map.of()).stamped();
    }

    /** Adds a stage after the earlier ones. Nothing is pushed to the controller. */
    public DirectStages then(StageSpec stage) {
        stage.instances().forEach(this::load);
        List<byte[]> flows = new ArrayList<>();
        stage.rules().forEach(rule -> flows.add(flow(rule)));
        for (int table = 0; table < TABLES; table++) {
            flows.add(rule(firstTable + table, 0, Match.ANY).goTo(firstTable + TABLES).add());
        }
        wire.require(Requests.batch(flows.toArray(byte[][]::new)));
        firstTable += TABLES;
        return this;
    }

    /** Without this, what passes the last stage is dropped. */
    public DirectStages thenForward() {
        wire.require(rule(firstTable, 0, Match.ANY).output(Ports.NORMAL).add());
        return this;
    }

    public List<MapEntry> dump(String instance, String map) {
        Loaded program = programs.get(instance);
        return wire.require(Requests.mapDump(program.id, program.maps.indexOf(map), false)).stream()
            .map(Reply::entries).flatMap(List::stream).toList();
    }

    private void load(ProgramInstance instance) {
        Loaded program = new Loaded(programs.size() + 1,
            BpfObject.parse(instance.elf()).maps().stream().map(map -> map.name()).toList());
        programs.put(instance.name(), program);
        Map<Integer, String> bindings = new HashMap<>();
        instance.sharedMaps().forEach((map, name) -> bindings.put(program.maps.indexOf(map), name));
        wire.require(Requests.load(program.id, instance.name(), bindings, instance.elf()));
        instance.entries().forEach((map, entries) -> {
            if (!entries.isEmpty()) {
                wire.require(Requests.updateMap(program.id, program.maps.indexOf(map), entries));
            }
        });
    }

    private byte[] flow(Rule rule) {
        RuleRequest flow = rule(firstTable + rule.table(), rule.priority(), rule.match())
            .program(rule.instance() == null ? 0 : programs.get(rule.instance()).id);
        for (Action action : rule.actions()) {
            if (action instanceof Action.WriteMetadata(long value, long mask)) {
                flow.writeMetadata(value, mask);
            } else if (action instanceof Action.Output(int port)) {
                flow.output(port);
            }
        }
        return switch (rule.next()) {
            case Next.Goto(int table) -> flow.goTo(firstTable + table).add();
            case Next.Pass pass -> flow.goTo(firstTable + TABLES).add();
            case Next.Drop drop -> flow.add();
        };
    }
}
