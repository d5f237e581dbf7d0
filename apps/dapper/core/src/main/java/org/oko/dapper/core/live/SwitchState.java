package org.oko.dapper.core.live;

import java.time.Duration;
import java.util.List;
import org.oko.app.stage.Progress;
import org.oko.dapper.core.program.DapperProgram;

/** How Dapper fares on one switch. The reason says why the stage has no effect, or is empty. */
public record SwitchState(String id, Progress status, String reason, boolean polled, int capacity, Duration interval,
        int connections, long records, DapperProgram.Totals totals, List<String> switchedOff) {
}
