package org.oko.bench.mitigation;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.oko.cli.FailedException;
import org.oko.lab.Lab;
import org.oko.packet.IpAddress;
import org.oko.tools.run.Child;
import org.oko.tools.run.Wait;

/** Debian's FastNetMon with its packaged timing, listening on one port inside the lab, which has no route out. */
final class FastNetMon implements AutoCloseable {
    private static final DateTimeFormatter STAMP = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss,SSS");

    private final Child process;
    private final Path log;

    FastNetMon(Lab lab, String port, String network, int threshold) throws IOException {
        Path folder = lab.folder();
        Files.writeString(folder.resolve("networks"), network + "\n");
        Path config = Files.writeString(folder.resolve("fastnetmon.conf"), """
            disable_usage_report = on
            enable_api = off
            prometheus = off
            mirror_afpacket = on
            interfaces = %2$s
            networks_list_path = %1$s/networks
            monitor_local_ip_addresses = off
            enable_ban = on
            process_incoming_traffic = on
            ban_for_pps = on
            threshold_pps = %3$d
            ban_details_records_count = 20
            check_period = 1
            speed_calculation_delay = 1
            average_calculation_time = 5
            notify_script_path = /bin/true
            cli_stats_file_path = %1$s/stats
            cli_stats_ipv6_file_path = %1$s/stats6
            """.formatted(folder, port, threshold));
        log = Files.createFile(folder.resolve("fastnetmon.log"));
        // Its reports go to a fixed place under /var/log, so it gets a /var/log of its own.
        process = lab.switchHost().start("unshare", "--mount", "sh", "-c",
            "mount -t tmpfs none /var/log && TZ=UTC exec fastnetmon --disable_pid_logic"
                + " --configuration_file \"$0\" --log_file \"$1\"", config.toString(), log.toString());
        Wait.until("FastNetMon", App.LIMIT, () -> logged().contains("AF_PACKET"));
    }

    /** When it first logged an attack on the address, in nanoseconds since the epoch. */
    OptionalLong alarm(IpAddress victim) {
        Matcher line = Pattern.compile("(?mi)^(\\d\\S+ \\S+) .*(?:attack|ban).* " + Pattern.quote(victim.toString())
            + "\\b").matcher(logged());
        return !line.find() ? OptionalLong.empty() : OptionalLong.of(
            LocalDateTime.parse(line.group(1), STAMP).toInstant(ZoneOffset.UTC).toEpochMilli() * 1_000_000);
    }

    FailedException silence(IpAddress victim) {
        return new FailedException("FastNetMon raised no alarm for " + victim + ":\n" + logged());
    }

    private String logged() {
        try {
            return Files.readString(log);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        process.close();
    }
}
