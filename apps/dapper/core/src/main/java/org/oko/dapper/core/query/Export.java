package org.oko.dapper.core.query;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Names;
import org.oko.dapper.core.diagnosis.Figures;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.diagnosis.Opening;
import org.oko.dapper.core.diagnosis.Phases;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.diagnosis.Units;

/**
 * Flows as CSV, JSON and text. Every string is made by this program, from numbers and fixed words without quotes or
 * backslashes, so none needs escaping.
 */
public final class Export {
    private Export() {
    }

    private record Column(String name, Function<Summary, @Nullable Object> value) {
    }

    private static final List<Column> COLUMNS = List.of(
        new Column("src", flow -> flow.ends().src().toString()),
        new Column("sport", flow -> flow.ends().sport()),
        new Column("dst", flow -> flow.ends().dst().toString()),
        new Column("dport", flow -> flow.ends().dport()),
        new Column("limit", flow -> flow.verdict().limit().label()),
        new Column("bytes", Summary::bytes),
        new Column("retransmissions", Summary::retransmissions),
        new Column("rtt_ms", flow -> millis(flow.rtt())),
        new Column("mss", flow -> flow.figures().mss() == 0 ? null : flow.figures().mss()),
        new Column("evidence", flow -> flow.verdict().sentence()),
        new Column("sender_percent", flow -> flow.tally().percent(Limit.SENDER)),
        new Column("network_percent", flow -> flow.tally().percent(Limit.NETWORK)),
        new Column("receiver_percent", flow -> flow.tally().percent(Limit.RECEIVER)),
        new Column("unknown_percent", flow -> flow.tally().percent(Limit.UNKNOWN)),
        new Column("goodput_bps", flow -> flow.tally().goodputBps()),
        new Column("sender_side_rtt_ms", flow -> millis(flow.figures().nearRtt())),
        new Column("receiver_side_rtt_ms", flow -> millis(flow.figures().farRtt())),
        new Column("reaction_ms", flow -> millis(flow.figures().reaction())),
        new Column("window_scale", flow -> flow.figures().windowScale() < 0 ? null : flow.figures().windowScale()),
        new Column("fast_retransmissions", flow -> flow.figures().fastRetransmissions()),
        new Column("timeout_retransmissions", flow -> flow.figures().timeoutRetransmissions()),
        new Column("spurious_retransmissions", flow -> flow.figures().spuriousRetransmissions()),
        new Column("reordered", flow -> flow.figures().reordered()),
        new Column("duplicate_acks", flow -> flow.figures().duplicateAcks()),
        new Column("zero_windows", Summary::zeroWindows),
        new Column("first_seen", flow -> Instant.ofEpochMilli(flow.figures().firstSeenMillis()).toString()),
        new Column("last_seen", flow -> Instant.ofEpochMilli(flow.figures().lastSeenMillis()).toString()),
        new Column("vlan", flow -> flow.ends().vlan() == 0 ? null : flow.ends().vlan()),
        new Column("switch", flow -> flow.ends().place().isEmpty() ? null : flow.ends().place()),
        new Column("id", Summary::idText),
        new Column("cause", flow -> flow.verdict().cause().label()),
        new Column("slow_ms", flow -> flow.tally().slowTime() / 1000),
        new Column("limit_of", flow -> flow.verdictScope().label()),
        new Column("figures_of", flow -> flow.amountsScope().label()),
        new Column("opening", flow -> Names.of(flow.figures().opening())),
        phase("connecting_ms", Phases::connecting),
        phase("server_wait_ms", Phases::serverWait),
        phase("transfer_ms", Phases::transfer),
        phase("client_wait_ms", Phases::clientWait),
        new Column("inner_vlan", flow -> flow.ends().innerVlan() == 0 ? null : flow.ends().innerVlan()),
        new Column("where", flow -> flow.route().sentence().isEmpty() ? null : flow.route().sentence()));

    private static Column phase(String name, ToLongFunction<Phases> part) {
        return new Column(name, flow -> flow.figures().phases().total() == 0 ? null
            : Double.valueOf(part.applyAsLong(flow.figures().phases()) / 1000.0));
    }

    private static @Nullable Double millis(long micros) {
        return micros == 0 ? null : Double.valueOf(micros / 1000.0);
    }

    public static String csvHeader() {
        return COLUMNS.stream().map(Column::name).collect(Collectors.joining(","));
    }

    public static String csvLine(Summary flow) {
        StringJoiner line = new StringJoiner(",");
        for (Column column : COLUMNS) {
            String cell = Objects.toString(column.value.apply(flow), "");
            line.add(cell.contains(",") ? '"' + cell + '"' : cell);
        }
        return line.toString();
    }

    public static String jsonLine(Summary flow) {
        StringBuilder line = new StringBuilder();
        for (Column column : COLUMNS) {
            Object value = column.value.apply(flow);
            String quote = value instanceof String ? "\"" : "";
            line.append(line.isEmpty() ? "{\"" : ",\"").append(column.name).append("\":").append(quote).append(value)
                .append(quote);
        }
        return line.append('}').toString();
    }

    public static String csv(List<Summary> flows) {
        return csvHeader() + "\r\n" + flows.stream().map(flow -> csvLine(flow) + "\r\n").collect(Collectors.joining());
    }

    public static String json(List<Summary> flows) {
        return flows.stream().map(Export::jsonLine).collect(Collectors.joining(",\n", "[", "]\n"));
    }

    /** For people, about the flow's life: the verdict, the figures, where the time went, and the evidence. */
    public static String text(Summary flow) {
        Figures figures = flow.figures();
        Limit limit = flow.tally().limit();
        StringBuilder text = new StringBuilder().append(flow.ends()).append(": ").append(limit.label());
        if (figures.opening() != Opening.OPEN) {
            return text.append(", never opened\n  ").append(flow.tally().verdict().sentence()).toString();
        }
        if (limit != Limit.UNKNOWN) {
            text.append(" (").append(flow.tally().percent(limit)).append("% of the time)");
        }
        text.append("\n  ").append(Units.bytes(figures.bytes()));
        if (limit != Limit.UNKNOWN) {
            text.append(" at ").append(Units.bitsPerSecond(flow.tally().goodputBps()));
        }
        return text.append(", RTT ").append(figures.rtt() == 0 ? "unknown" : Units.micros(figures.rtt()))
            .append(", MSS ").append(figures.mss() == 0 ? "unknown" : figures.mss())
            .append(", ").append(figures.retransmissions()).append(" retransmitted\n  ")
            .append(figures.phases().total() == 0 ? "" : figures.phases().sentence() + "\n  ")
            .append((flow.tally().verdict().sentence() + " " + flow.route().sentence()).strip()).toString();
    }
}
