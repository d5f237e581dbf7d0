package org.oko.vswitch.state;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;
import org.oko.pipeline.Stage;
import org.oko.vswitch.datapath.Pipeline;
import org.oko.vswitch.datapath.StageRules;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.Instructions;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.flow.StageHeader;

/**
 * What the switch lays over the controllers' rules, by its operator's wish or because it cannot run them.
 *
 * @param failOpen forward everything while table 0 is empty
 * @param passControlFrames forward LACP, STP, LLDP and VRRP ahead of every rule
 * @param bypassed the names of stages to skip, each with the first table of a {@link TableLayout}
 */
public record Overrides(boolean failOpen, boolean passControlFrames, Map<String, Integer> bypassed) {
    public static final int STAGE_TABLES = TableLayout.STAGE_TABLES;

    private static final Instructions DROP = Instructions.goTo(Instructions.STOP);
    /** Where the ids of each kind of rule start, after those of the built-in stages' gates. */
    private static final int FORWARDING_IDS = 4;
    private static final int STAGE_IDS = 16;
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

    Overrides withBypassed(Map<String, Integer> stages) {
        return new Overrides(failOpen, passControlFrames, stages);
    }

    /** The refused programs are those that the datapath does not have. */
    Pipeline applyTo(FlowTables flows, Stages stages, Set<Integer> refused) {
        Map<Integer, List<Flow>> tables = flows.snapshot(0);
        if (!refused.isEmpty()) {
            doWithout(refused, tables);
        }
        if (!bypassed.isEmpty() && flowsOf(tables).noneMatch(flow -> flow.instructions().runsStages())) {
            bypassed.forEach((name, firstTable) -> TableLayout.stageNamed(name)
                .ifPresent(stage -> replaceGate(tables, stage, TableLayout.gate(stage, firstTable), false)));
        }
        return new Pipeline(withForwarding(tables),
            stages.inOrder().stream().map(header -> rulesOf(header, flows.snapshot(header.id()), refused)).toList());
    }

    static boolean isBroken(Map<Integer, List<Flow>> tables, Set<Integer> refused) {
        return !refused.isEmpty() && flowsOf(tables).anyMatch(flow -> refused.contains(flow.program()));
    }

    private StageRules rulesOf(StageHeader header, Map<Integer, List<Flow>> tables, Set<Integer> refused) {
        boolean skipped = bypassed.containsKey(header.name());
        if (!isBroken(tables, refused)) {
            return new StageRules(header, tables, skipped);
        }
        return new StageRules(header, Map.of(0, List.of(rule(STAGE_IDS + header.id(), 0, Match.ANY, DROP))),
            skipped || !header.failsClosed());
    }

    /**
     * A rule with a refused program shuts its stage if that is the firewall, and else has it skipped. One of no stage
     * follows {@link #failOpen}: it is left out, or it drops whatever it might have matched.
     */
    private void doWithout(Set<Integer> refused, Map<Integer, List<Flow>> tables) {
        Map<Stage, Integer> gates = new EnumMap<>(Stage.class);
        flowsOf(tables).forEach(flow ->
            TableLayout.stageOf(flow).ifPresent(stage -> gates.merge(stage, flow.table(), Math::min)));
        List<Stage> broken = flowsOf(tables).filter(flow -> refused.contains(flow.program()))
            .flatMap(flow -> TableLayout.stageOf(flow).stream()).distinct().toList();
        tables.replaceAll((table, rules) -> rules.stream()
            .flatMap(flow -> refused.contains(flow.program()) ? standIn(flow).stream() : Stream.of(flow)).toList());
        broken.forEach(stage -> replaceGate(tables, stage, gates.get(stage), stage == Stage.FIREWALL));
    }

    private Optional<Flow> standIn(Flow flow) {
        return failOpen ? Optional.empty()
            : Optional.of(new Flow(flow.id(), flow.table(), flow.priority(), flow.match(), 0, DROP, 0, flow.options(),
                0));
    }

    /** An empty table is no gate: the controller has not built its pipeline, and there is nothing to skip. */
    private static void replaceGate(Map<Integer, List<Flow>> tables, Stage stage, int gate, boolean shut) {
        Instructions instructions = shut || gate + STAGE_TABLES >= Flow.TABLES ? DROP
            : Instructions.goTo(gate + STAGE_TABLES);
        tables.computeIfPresent(gate, (table, flows) -> List.of(rule(stage.ordinal(), gate, Match.ANY, instructions)));
    }

    private static Stream<Flow> flowsOf(Map<Integer, List<Flow>> tables) {
        return tables.values().stream().flatMap(List::stream);
    }

    private Map<Integer, List<Flow>> withForwarding(Map<Integer, List<Flow>> tables) {
        List<Flow> first = new ArrayList<>();
        if (passControlFrames) {
            CONTROL_FRAMES.forEach(match -> first.add(forwarding(first.size(), match)));
        }
        if (failOpen && !tables.containsKey(0)) {
            first.add(forwarding(first.size(), Match.ANY));
        }
        if (!first.isEmpty()) {
            first.addAll(tables.getOrDefault(0, List.of()));
            tables.put(0, List.copyOf(first));
        }
        return tables;
    }

    private static Flow forwarding(int index, Match match) {
        return rule(FORWARDING_IDS + index, 0, match, Instructions.output(Ports.NORMAL));
    }

    private static Flow rule(int index, int table, Match match, Instructions instructions) {
        return new Flow(FIRST_ID + index, table, TOP_PRIORITY, match, 0, instructions, 0, Flow.Options.NONE, 0);
    }
}
