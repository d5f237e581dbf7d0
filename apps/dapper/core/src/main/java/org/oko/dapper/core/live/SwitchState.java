package org.oko.dapper.core.live;

import java.time.Duration;
import java.util.List;
import org.oko.dapper.core.program.DapperProgram;

/** How Dapper fares on one switch. The reason is empty unless the status is failed. */
public record SwitchState(String id, Status status, String reason, boolean polled, int capacity, Duration interval,
        int connections, long records, DapperProgram.Totals totals, List<String> switchedOff) {
    /** Whether the stage is in force. */
    public enum Status {
        PENDING, ACTIVE, FAILED
    }
}
