package org.oko.lab.demo;

import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.pattern.Facts;
import org.oko.antiddos.core.pattern.Pattern;
import org.oko.cli.Output;
import org.oko.p0f.Fingerprint;
import org.oko.p0f.Signature;
import org.oko.tools.run.Wait;

/** The demo's result. Packet counts come from captures on both sides of the switch, the rest from the controller. */
final class Report {
    /** Counters and verdicts reach the controller about once a second. */
    private static final Duration SETTLE = Duration.ofSeconds(10);

    private final Map<String, @Nullable Object> fields = new LinkedHashMap<>();

    private Report(Traffic.Crossing crossing, Apps apps, Predicate<byte[]> isAttack, Predicate<byte[]> isLegitimate)
            throws IOException {
        Tally attack = Tally.of(crossing, isAttack);
        Tally legitimate = Tally.of(crossing, isLegitimate);
        Wait.within(SETTLE, () -> apps.reportedDrops() >= attack.dropped());
        add("signatures", apps.signatures()).add("vectors", apps.vectors());
        add("attack_sent", attack.sent()).add("attack_dropped", attack.dropped());
        add("legit_sent", legitimate.sent()).add("legit_dropped", legitimate.dropped());
        add("mitigation_ms", attack.firstDropMillis().isPresent() ? attack.firstDropMillis().orElseThrow() : null);
        add("drops_reported_by_switch", apps.reportedDrops());
    }

    /** The demo's own traffic, where the sender tells attack from client. */
    static Report ofScene(Traffic.Crossing crossing, Apps apps) throws IOException {
        var report = new Report(crossing, apps, Scene::attack, Scene::legitimate);
        Wait.within(SETTLE, () -> apps.firewallDenials() > 0
            && apps.verdicts(Scene.DOWNLOADS).size() == Scene.DOWNLOADS.size());
        Map<Integer, String> verdicts = apps.verdicts(Scene.DOWNLOADS);
        return report.add("firewall_denied", apps.firewallDenials())
            .add("slow_sender_limit", verdicts.get(Scene.SLOW_SENDER))
            .add("lossy_path_limit", verdicts.get(Scene.LOSSY_PATH))
            .add("slow_reader_limit", verdicts.get(Scene.SLOW_READER));
    }

    /** A user's capture has no labels: what matches a mitigation is the attack, and all else is legitimate. */
    static Report ofCapture(Traffic.Crossing crossing, Apps apps) throws IOException {
        Map<Boolean, List<String>> byForm = apps.signatures().stream()
            .collect(Collectors.partitioningBy(Pattern::isPattern));
        List<Signature> signatures = byForm.get(false).stream().map(Signature::parse).toList();
        List<Pattern> patterns = byForm.get(true).stream().map(Pattern::parse).toList();
        Predicate<byte[]> attack = frame -> Fingerprint.of(frame)
            .filter(syn -> !syn.synAck() && signatures.stream().anyMatch(one -> one.matches(syn))).isPresent()
            || Facts.of(frame).filter(facts -> patterns.stream().anyMatch(one -> one.matches(facts))).isPresent();
        return new Report(crossing, apps, attack, attack.negate());
    }

    Report add(String name, @Nullable Object value) {
        fields.put(name, value);
        return this;
    }

    void print(Output output) {
        output.report(fields, fields.entrySet().stream()
            .map(field -> "%-25s %s".formatted(field.getKey(), field.getValue() == null ? "none" : field.getValue()))
            .collect(Collectors.joining("\n")));
    }
}
