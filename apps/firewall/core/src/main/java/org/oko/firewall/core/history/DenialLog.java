package org.oko.firewall.core.history;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.eclipse.jdt.annotation.Nullable;
import org.h2.jdbcx.JdbcDataSource;
import org.oko.firewall.core.policy.Flow;
import org.oko.firewall.core.state.FlowFilter;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;

/** The latest denials of this node's switches, in an embedded database. The oldest make room. Thread-safe. */
public final class DenialLog implements AutoCloseable {
    public static final int CAPACITY = 500_000;

    /** A packet that was denied, or in log-only mode would have been. Only the reason "policy" has a rule. */
    public record Denial(Instant time, String switchId, String zone, Flow flow, String reason, @Nullable String rule,
            boolean enforced) {
    }

    /** A null fits everything, and both times are included. */
    public record Query(@Nullable String switchId, FlowFilter flows, @Nullable Instant since, @Nullable Instant until) {
    }

    /** The newest of the {@code total} denials that fit. */
    public record Found(long total, List<Denial> newest) {
    }

    // One fixed statement: each condition is skipped when its parameter is null.
    private static final String WHERE = """
         FROM denial WHERE (?1 IS NULL OR switch_id = ?1) AND (?2 IS NULL OR zone_name = ?2)
        AND (?3 IS NULL OR ip_protocol = ?3)
        AND (?4 IS NULL OR ip_protocol IN (6, 17) AND (first_field = ?4 OR second_field = ?4))
        AND (?5 IS NULL OR source BETWEEN ?5 AND ?6 OR destination BETWEEN ?5 AND ?6)
        AND millis BETWEEN ?7 AND ?8""";

    private final Connection database;
    private final int capacity;
    private long lastId;

    public DenialLog(Path folder, int capacity) {
        this.capacity = capacity;
        JdbcDataSource source = new JdbcDataSource();
        source.setURL("jdbc:h2:file:" + folder.toAbsolutePath().resolve("denials")
            + ";DB_CLOSE_ON_EXIT=FALSE;CACHE_SIZE=8192");
        try {
            database = source.getConnection();
            try (Statement statement = database.createStatement()) {
                statement.execute("""
                    CREATE TABLE IF NOT EXISTS denial (id BIGINT PRIMARY KEY, millis BIGINT, switch_id VARCHAR,
                        zone_name VARCHAR, ip_protocol INT, source VARBINARY(16), destination VARBINARY(16),
                        first_field INT, second_field INT, reason VARCHAR, rule_name VARCHAR, enforced BOOLEAN);
                    CREATE INDEX IF NOT EXISTS denial_by_time ON denial (millis DESC, id DESC)""");
                try (ResultSet newest = statement.executeQuery("SELECT MAX(id) FROM denial")) {
                    lastId = newest.next() ? newest.getLong(1) : 0;
                }
            }
            database.setAutoCommit(false);
        } catch (SQLException e) {
            throw failure("open", e);
        }
    }

    public synchronized void add(List<Denial> denials) {
        try (PreparedStatement insert =
                    database.prepareStatement("INSERT INTO denial VALUES (?,?,?,?,?,?,?,?,?,?,?,?)");
                PreparedStatement trim = database.prepareStatement("DELETE FROM denial WHERE id <= ?")) {
            for (Denial denial : denials) {
                Flow flow = denial.flow();
                bind(insert, ++lastId, denial.time().toEpochMilli(), denial.switchId(), denial.zone(), flow.protocol(),
                    flow.source().mappedBytes(), flow.destination().mappedBytes(), flow.first(), flow.second(),
                    denial.reason(), denial.rule(), denial.enforced());
                insert.addBatch();
            }
            insert.executeBatch();
            bind(trim, lastId - capacity);
            trim.executeUpdate();
            database.commit();
        } catch (SQLException e) {
            throw failure("write", e);
        }
    }

    public synchronized Found search(Query query, int limit) {
        FlowFilter flows = query.flows();
        IpPrefix address = flows.address();
        Instant since = query.since();
        Instant until = query.until();
        Object[] values = {query.switchId(), flows.zone(), flows.protocol(), flows.port(),
            address == null ? null : address.address().mappedBytes(),
            address == null ? null : address.last().mappedBytes(),
            since == null ? Long.MIN_VALUE : since.toEpochMilli(),
            until == null ? Long.MAX_VALUE : until.toEpochMilli(),
        };
        try (PreparedStatement count = database.prepareStatement("SELECT COUNT(*)" + WHERE);
                PreparedStatement select =
                    database.prepareStatement("SELECT *" + WHERE + " ORDER BY millis DESC, id DESC LIMIT ?9")) {
            bind(count, values);
            bind(select, values);
            select.setInt(values.length + 1, limit);
            try (ResultSet total = count.executeQuery(); ResultSet rows = select.executeQuery()) {
                List<Denial> denials = new ArrayList<>();
                while (rows.next()) {
                    denials.add(denial(rows));
                }
                return new Found(total.next() ? total.getLong(1) : 0, Collections.unmodifiableList(denials));
            }
        } catch (SQLException e) {
            throw failure("search", e);
        }
    }

    @Override
    public synchronized void close() {
        try {
            database.close();
        } catch (SQLException e) {
            throw failure("close", e);
        }
    }

    private static Denial denial(ResultSet row) throws SQLException {
        Flow flow = new Flow(row.getInt("ip_protocol"), IpAddress.of(row.getBytes("source")),
            IpAddress.of(row.getBytes("destination")), row.getInt("first_field"), row.getInt("second_field"));
        return new Denial(Instant.ofEpochMilli(row.getLong("millis")), row.getString("switch_id"),
            row.getString("zone_name"), flow, row.getString("reason"), row.getString("rule_name"),
            row.getBoolean("enforced"));
    }

    private static void bind(PreparedStatement statement, @Nullable Object... values) throws SQLException {
        for (int at = 0; at < values.length; at++) {
            statement.setObject(at + 1, values[at]);
        }
    }

    private static IllegalStateException failure(String verb, SQLException cause) {
        return new IllegalStateException("Cannot " + verb + " the denial log: " + cause.getMessage(), cause);
    }
}
