package org.oko.dapper.odl.cli;

import java.time.Instant;
import java.util.List;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.support.table.ShellTable;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Units;
import org.oko.dapper.core.query.Export;

/** {@code dapper:show}. */
@Service
@Command(scope = "dapper", name = "show", description = "Show one flow with its evidence over time.")
public final class ShowCommand extends DapperCommand {
    private static final int ROWS = 30;

    @Argument(name = "id", required = true, description = "As dapper:flows prints it.")
    String id;

    @Override
    void run() {
        Detail flow = questions.flow(id, ROWS).join();
        System.out.println(Export.text(flow.summary()));
        ShellTable table = new ShellTable();
        List.of("Until", "Limit", "Cause", "Goodput", "In flight", "Receive window", "RTT", "Retransmitted")
            .forEach(table::column);
        flow.samples().forEach(sample -> table.addRow().addContent(Instant.ofEpochMilli(sample.endMillis()),
            sample.verdict().limit().label(), sample.verdict().cause().label(),
            Units.bitsPerSecond(sample.goodputBps()), Units.bytes(sample.flight()),
            sample.receiveWindow() < 0 ? "" : Units.bytes(sample.receiveWindow()),
            sample.rtt() == 0 ? "" : Units.micros(sample.rtt()), sample.retransmissions()));
        table.print(System.out);
    }
}
