package org.oko.tools.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.oko.cli.BadInputException;
import org.oko.tools.config.RpcCall;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Write one HTML file on the slow connections, attacks and denials of some addresses in a "
    + "period.")
public final class ReportCommand extends RpcCall {
    /** A search reads all of the period's history, several times for each prefix. */
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final DateTimeFormatter TIME = new DateTimeFormatterBuilder().parseCaseInsensitive()
        .append(DateTimeFormatter.ISO_LOCAL_DATE).optionalStart().appendLiteral('T')
        .append(DateTimeFormatter.ISO_LOCAL_TIME).optionalStart().appendOffsetId().toFormatter(Locale.ROOT)
        .withResolverStyle(ResolverStyle.STRICT);

    @Option(names = "--address", paramLabel = "PREFIX", required = true, arity = "1..*", split = ",",
        description = "The customer's addresses or prefixes, up to 32.")
    private List<String> addresses = new ArrayList<>();

    @Option(names = "--from", paramLabel = "TIME", description = "Such as 2026-03-01, '2026-03-01 14:00' or "
        + "2026-03-01T14:00+01:00. Without an offset it is UTC. Default: a day before the end.")
    private Optional<String> from = Optional.empty();

    @Option(names = "--to", paramLabel = "TIME", description = "A date alone means that day's end. Default: now.")
    private Optional<String> to = Optional.empty();

    @Option(names = "--customer", paramLabel = "NAME", description = "A name for the title.")
    private Optional<String> customer = Optional.empty();

    @Option(names = {"-o", "--out"}, paramLabel = "FILE", required = true, description = "Where to write it.")
    private Path file = Path.of("");

    public ReportCommand() {
        super("oko-dapper", PATIENCE);
    }

    @Override
    protected void run() throws IOException {
        ObjectNode input = input();
        ArrayNode prefixes = input.putArray("address");
        addresses.stream().map(String::strip).filter(address -> !address.isEmpty()).distinct().forEach(prefixes::add);
        from.ifPresent(text -> input.put("from", time("--from", text, LocalTime.MIN).toString()));
        to.ifPresent(text -> input.put("to", time("--to", text, LocalTime.MAX).toString()));
        customer.ifPresent(name -> input.put("customer", name));
        Files.writeString(file, rpc("get-report", input).path("content").asText());
        output.report(Map.of("file", file.toString(), "bytes", Files.size(file)), file.toString());
    }

    private static Instant time(String option, String text, LocalTime ofDay) {
        try {
            return switch (TIME.parseBest(text.strip().replaceFirst(" +", "T"), Instant::from, LocalDateTime::from,
                    LocalDate::from)) {
                case LocalDate day -> day.atTime(ofDay).toInstant(ZoneOffset.UTC);
                case LocalDateTime local -> local.toInstant(ZoneOffset.UTC);
                case TemporalAccessor exact -> Instant.from(exact);
            };
        } catch (DateTimeParseException e) {
            throw new BadInputException(option + " takes a time such as 2026-03-01 or 2026-03-01T14:00Z, unlike '"
                + text + "'", e);
        }
    }
}
