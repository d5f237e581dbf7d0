package org.oko.vswitch.datapath;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.oko.vswitch.flow.Flow;

/**
 * All rules that a datapath is to follow.
 *
 * @param tables the rules of each of OpenFlow's tables that has any, best first; an unchanged table is the same list as
 *     last time
 * @param stages in the order in which packets meet them, apart from those of tenants
 */
public record Pipeline(Map<Integer, List<Flow>> tables, List<StageRules> stages) {
    /** The stages that packets meet in turn. */
    public List<StageRules> inOrder() {
        return stages.stream().filter(stage -> !stage.skipped() && stage.header().tenancy().isEmpty()).toList();
    }

    public Stream<Flow> allFlows() {
        return Stream.concat(Stream.of(tables), stages.stream().map(StageRules::tables))
            .flatMap(some -> some.values().stream()).flatMap(List::stream);
    }
}
