package org.oko.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Optional;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.cli.Output;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Settings;

/** What a benchmark reports to. Every ratio is ours divided by the peer's. */
public final class Run implements AutoCloseable {
    private final Output output;
    private final Optional<Path> state;
    private final boolean quick;
    private Optional<Controller> booted = Optional.empty();

    Run(Output output, Optional<Path> state, boolean quick) {
        this.output = output;
        this.state = state;
        this.quick = quick;
    }

    /** Whether to use fewer repetitions. Sizes that a target names stay the same. */
    public boolean quick() {
        return quick;
    }

    /** A controller with all apps: the one given by {@code --state}, else one booted for this benchmark alone. */
    public Controller controller() {
        if (state.isPresent()) {
            return Controller.in(state.orElseThrow()).start();
        }
        if (booted.isEmpty()) {
            booted = Optional.of(Controller.temporary(Settings.on(Installation.defaultAddress())));
        }
        return booted.orElseThrow().start();
    }

    /** Reports a target that is met when {@code ours / peer} is at least {@code target}. */
    public void atLeast(String name, double ours, double peer, String unit, double target) {
        report(name, ours, peer, unit, target, ">=", peer > 0 && ours / peer >= target);
    }

    /** Reports a target that is met when {@code ours / peer} is at most {@code target}. */
    public void atMost(String name, double ours, double peer, String unit, double target) {
        report(name, ours, peer, unit, target, "<=", peer > 0 && ours / peer <= target);
    }

    /** Reports a comparison that has no target. */
    public void compare(String name, double ours, double peer, String unit) {
        report(name, ours, peer, unit, null, null, null);
    }

    public void progress(String text) {
        output.progress(text);
    }

    public static double median(double... samples) {
        double[] sorted = Arrays.stream(samples).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    @Override
    public void close() {
        booted.ifPresent(Controller::close);
    }

    private void report(String name, double ours, double peer, String unit, @Nullable Double target,
            @Nullable String bound, @Nullable Boolean met) {
        var row = new LinkedHashMap<String, @Nullable Object>();
        row.put("name", name);
        row.put("ours", ours);
        row.put("peer", peer);
        row.put("unit", unit);
        row.put("ratio", ours / peer);
        row.put("target", target);
        row.put("bound", bound);
        row.put("met", met);
        output.report(row, "%-52s ours %s, peer %s %s, ratio %s%s".formatted(name, rounded(ours), rounded(peer), unit,
            rounded(ours / peer), met == null ? "" : " (target " + bound + " " + target + (met ? ": met)"
                : ": MISSED)")));
        output.flush();
    }

    private static String rounded(double value) {
        return Double.isFinite(value)
            ? BigDecimal.valueOf(value).round(new MathContext(4)).stripTrailingZeros().toPlainString() : "undefined";
    }
}
