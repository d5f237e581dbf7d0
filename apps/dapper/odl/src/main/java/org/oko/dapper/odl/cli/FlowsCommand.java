package org.oko.dapper.odl.cli;

import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.support.table.ShellTable;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.diagnosis.Units;
import org.oko.dapper.core.diagnosis.Verdict;
import org.oko.dapper.core.query.Export;
import org.oko.dapper.core.query.Page;
import org.oko.dapper.core.query.Query;
import org.oko.dapper.core.query.Sort;
import org.oko.dapper.odl.Questions.Answer;

/** {@code dapper:flows}. */
@Service
@Command(scope = "dapper", name = "flows", description = "List TCP flows and what limits them.")
public final class FlowsCommand extends FilteredCommand {
    @Option(name = "--sort", description = "slow-time, last-seen, first-seen, bytes, goodput, rtt or retransmissions.")
    String sort = "slow-time";
    @Option(name = "--csv", description = "Print CSV.")
    boolean csv;
    @Option(name = "--json", description = "Print JSON.")
    boolean json;

    @Override
    void run() {
        Answer<Page> answer = questions.list(new Query(filter(), constant(Sort.class, sort), false, count)).join();
        List<Summary> flows = answer.value().flows();
        if (csv || json) {
            System.out.print(csv ? Export.csv(flows) : Export.json(flows));
            return;
        }
        ShellTable table = new ShellTable().emptyTableText("No flow matches.");
        List.of("Id", "Flow", "Limit", "Cause", "Bytes", "Goodput", "RTT", "Retransmitted").forEach(table::column);
        for (Summary flow : flows) {
            Verdict verdict = minutes == null ? flow.current() : flow.tally().verdict();
            table.addRow().addContent(flow.idText(), flow.ends(), verdict.limit().label(), verdict.cause().label(),
                Units.bytes(flow.figures().bytes()), Units.bitsPerSecond(flow.tally().goodputBps()),
                flow.figures().rtt() == 0 ? "" : Units.micros(flow.figures().rtt()), flow.figures().retransmissions());
        }
        table.print(System.out);
        if (answer.value().total() > flows.size()) {
            System.out.println(flows.size() + " of " + answer.value().total() + " flows.");
        }
        printCaveat(answer.caveat(answer.value().cutShort()));
    }
}
