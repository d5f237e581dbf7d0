package org.oko.firewall.core.history;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.h2.jdbcx.JdbcDataSource;
import org.oko.app.history.Damage;
import org.oko.app.history.History;
import org.oko.firewall.core.history.DenialLog.Denial;
import org.oko.firewall.core.policy.Flow;
import org.oko.packet.IpAddress;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes over the SQL database in which release 1.0 kept denials, and then deletes it. */
final class DatabaseImport {
    private static final Logger LOG = LoggerFactory.getLogger(DatabaseImport.class);

    private DatabaseImport() {
    }

    static void run(Path folder, History<Denial> history) {
        Path file = folder.resolve("denials.mv.db");
        if (!Files.exists(file)) {
            return;
        }
        JdbcDataSource source = new JdbcDataSource();
        source.setURL("jdbc:h2:file:" + folder.toAbsolutePath().resolve("denials")
            + ";ACCESS_MODE_DATA=r;TRACE_LEVEL_FILE=0;LAZY_QUERY_EXECUTION=TRUE;DB_CLOSE_ON_EXIT=FALSE");
        try (Connection database = source.getConnection(); Statement statement = database.createStatement();
                ResultSet rows = statement.executeQuery("SELECT * FROM denial ORDER BY id")) {
            history.adopt(file, Stream.generate(() -> next(rows)).takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow).iterator());
            Files.delete(file);
        } catch (IOException e) {
            LOG.warn("{} was not taken over, and stays for the next start", file, e);
        } catch (SQLException | IllegalStateException e) {
            Damage.setAside(file, e);
        }
    }

    private static Optional<Denial> next(ResultSet row) {
        try {
            if (!row.next()) {
                return Optional.empty();
            }
            Flow flow = new Flow(row.getInt("ip_protocol"), IpAddress.of(row.getBytes("source")),
                IpAddress.of(row.getBytes("destination")), row.getInt("first_field"), row.getInt("second_field"));
            return Optional.of(new Denial(Instant.ofEpochMilli(row.getLong("millis")), row.getString("switch_id"),
                row.getString("zone_name"), flow, row.getString("reason"), row.getString("rule_name"),
                row.getBoolean("enforced")));
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
