package org.oko.dapper.core.query;

import java.util.List;

/** What is slow now, and whose fault it is. */
public record Overview(int liveFlows, int slowBySender, int slowByNetwork, int slowByReceiver, int slowUnexplained,
        int unopened, FlowPage slowest) {
    public static final Query SLOWEST = new Query(Filter.SLOW_NOW, Sort.SLOW_TIME, false, 20);

    public static Overview merge(List<Overview> nodes) {
        return new Overview(nodes.stream().mapToInt(Overview::liveFlows).sum(),
            nodes.stream().mapToInt(Overview::slowBySender).sum(),
            nodes.stream().mapToInt(Overview::slowByNetwork).sum(),
            nodes.stream().mapToInt(Overview::slowByReceiver).sum(),
            nodes.stream().mapToInt(Overview::slowUnexplained).sum(),
            nodes.stream().mapToInt(Overview::unopened).sum(),
            FlowPage.merge(nodes.stream().map(Overview::slowest).toList(), SLOWEST));
    }
}
