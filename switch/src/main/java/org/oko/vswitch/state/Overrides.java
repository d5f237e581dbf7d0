package org.oko.vswitch.state;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;
import org.oko.pipeline.Stage;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.Instructions;
import org.oko.vswitch.flow.Ports;

/**
 * What the local operator lays over the controllers' rules. Controllers neither see nor change it.
 *
 * @param failOpen forward everything while table 0 is empty
 * @param passControlFrames forward LACP, STP, LLDP and VRRP ahead of every rule
 * @param bypassed stages to skip, each with the first table of the controller's pipeline
 */
public record Overrides(boolean failOpen, boolean passControlFrames, Map<Stage, Integer> bypassed) {
    /** The controller gives each app stage a gate table and two banks of tables. */
    public static final int STAGE_TABLES = 1 + 2 * Stage.TABLES;
    public static final Set<Stage> APP_STAGES = Set.copyOf(EnumSet.range(Stage.ANTI_DDOS, Stage.DAPPER));

    private static final int VRRP = 112;
    private static final int TOP_PRIORITY = 0xffff;
    /** Far above the ids of the controllers' rules. */
    private static final long FIRST_ID = 1L << 40;
    private static final List<Match> CONTROL_FRAMES = List.of(
        Match.ANY.with(Field.ETH_DST, 0x0180c2000000L, 0xfffffffffff0L),
        // Cisco's per-VLAN spanning tree.
        Match.ANY.with(Field.ETH_DST, 0x01000ccccccdL),
        Match.ANY.destination(IpPrefix.parse("224.0.0.18/32")).protocol(VRRP),
        Match.ANY.destination(IpPrefix.parse("ff02::12/128")).protocol(VRRP));

    public Overrides {
        bypassed = Map.copyOf(bypassed);
    }

    Overrides withBypassed(Map<Stage, Integer> stages) {
        return new Overrides(failOpen, passControlFrames, stages);
    }

    Map<Integer, List<Flow>> applyTo(Map<Integer, List<Flow>> tables) {
        Map<Integer, List<Flow>> result = new TreeMap<>(tables);
        bypassed.forEach((stage, firstTable) -> {
            int gate = firstTable + stage.ordinal() * STAGE_TABLES;
            // An empty table is no gate: the controller has not built its pipeline, and there is nothing to skip.
            result.computeIfPresent(gate, (table, flows) ->
                List.of(rule(stage.ordinal(), gate, Match.ANY, Instructions.goTo(gate + STAGE_TABLES))));
        });
        List<Flow> first = new ArrayList<>();
        if (passControlFrames) {
            CONTROL_FRAMES.forEach(match -> first.add(forwarding(first.size(), match)));
        }
        if (failOpen && !tables.containsKey(0)) {
            first.add(forwarding(first.size(), Match.ANY));
        }
        if (!first.isEmpty()) {
            first.addAll(result.getOrDefault(0, List.of()));
            result.put(0, List.copyOf(first));
        }
        return result;
    }

    private static Flow forwarding(int index, Match match) {
        return rule(APP_STAGES.size() + index, 0, match, Instructions.output(Ports.NORMAL));
    }

    private static Flow rule(int index, int table, Match match, Instructions instructions) {
        return new Flow(FIRST_ID + index, table, TOP_PRIORITY, match, 0, instructions, 0, Flow.Options.NONE, 0);
    }
}
