package org.oko.vswitch.jvm;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.Match;
import org.oko.pipeline.classify.Classifier;
import org.oko.vswitch.datapath.Owners;
import org.oko.vswitch.datapath.Pipeline;
import org.oko.vswitch.datapath.StageRules;
import org.oko.vswitch.flow.Flow;

/**
 * All rules, laid out for lookups: OpenFlow's tables, and the stages behind a classifier of their traffic. Immutable.
 */
final class Tables {
    static final Tables EMPTY = new Tables(new Pipeline(Map.of(), List.of()), null, (old, flows) -> Table.EMPTY);

    /** A stage's tables by their numbers, up to the last that has rules. */
    record Stage(long clearedMetadata, Table[] tables) { }

    private final Table[] openFlows;
    private final Map<Integer, Stage> byId = new HashMap<>();
    private final Classifier traffic;
    /** The stage of each of the classifier's matches. */
    private final Stage[] selected;
    private final Tenants tenants;

    /** The builder is given the table that was there before. */
    Tables(Pipeline pipeline, @Nullable Tables before, BiFunction<Table, List<Flow>, Table> builder) {
        openFlows = build(pipeline.tables(), before == null ? new Table[0] : before.openFlows, builder);
        List<Match> matches = new ArrayList<>();
        List<Stage> owners = new ArrayList<>();
        for (StageRules rules : pipeline.stages()) {
            Stage old = before == null ? null : before.byId.get(rules.id());
            Stage stage = new Stage(rules.header().clearedOnEntry(),
                build(rules.tables(), old == null ? new Table[0] : old.tables(), builder));
            byId.put(rules.id(), stage);
        }
        for (StageRules rules : pipeline.inOrder()) {
            matches.addAll(rules.seesAll() ? List.of(Match.ANY) : rules.header().traffic());
            owners.addAll(Collections.nCopies(matches.size() - owners.size(), byId.get(rules.id())));
        }
        tenants = new Tenants(new Owners(pipeline), byId::get, before == null ? null : before.tenants);
        traffic = new Classifier(matches);
        selected = owners.toArray(Stage[]::new);
    }

    static Table at(Table[] tables, int number) {
        return number < tables.length ? tables[number] : Table.EMPTY;
    }

    Table[] openFlows() {
        return openFlows;
    }

    Classifier traffic() {
        return traffic;
    }

    Tenants tenants() {
        return tenants;
    }

    Stage stageOf(int rank) {
        return selected[rank];
    }

    private static Table[] build(Map<Integer, List<Flow>> rules, Table[] before,
            BiFunction<Table, List<Flow>, Table> builder) {
        Table[] built = new Table[rules.keySet().stream().mapToInt(number -> number + 1).max().orElse(0)];
        Arrays.fill(built, Table.EMPTY);
        rules.forEach((number, flows) -> built[number] = builder.apply(at(before, number), flows));
        return built;
    }
}
