package org.oko.dapper.odl.cli;

import java.util.List;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.support.table.ShellTable;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.diagnosis.Units;
import org.oko.dapper.core.query.Rollups;
import org.oko.dapper.odl.Questions.Answer;

/** {@code dapper:rollups}. */
@Service
@Command(scope = "dapper", name = "rollups", description = "Sum flows by server, service port or client prefix.")
public final class RollupsCommand extends FilteredCommand {
    @Argument(name = "by", description = "server, service-port or client-prefix.")
    String by = "server";

    @Override
    void run() {
        Answer<Rollups> answer =
            questions.rollups(new Rollups.Request(constant(Rollups.By.class, by), filter())).join();
        ShellTable table = new ShellTable().emptyTableText("No flow matches.");
        List.of("Group", "Flows", "Slow", "Sender %", "Network %", "Receiver %", "Bytes").forEach(table::column);
        answer.value().groups().stream().limit(count).forEach(group -> table.addRow().addContent(group.name(),
            group.flows(), group.slowFlows(), group.tally().percent(Limit.SENDER), group.tally().percent(Limit.NETWORK),
            group.tally().percent(Limit.RECEIVER), Units.bytes(group.bytes())));
        table.print(System.out);
        printCaveat(answer.caveat(answer.value().cutShort()));
    }
}
