package org.oko.firewall.core;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.stage.Deployment;
import org.oko.firewall.core.stage.FragmentRules;
import org.oko.firewall.core.stage.Tables;
import org.oko.firewall.core.state.Judgement;
import org.oko.firewall.core.state.ZoneMaps;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageRunner;

/** Runs a policy on frames with the switch's own classifier and programs, and says why each passed or not. */
public final class OfflineFirewall {
    /** What the policy says about a frame. In log-only mode a switch would pass a denied frame all the same. */
    public record Verdict(boolean allowed, String reason) {
    }

    /** A fragment that came before its first. {@link Replay} keeps it, and finds what becomes of it. */
    public static final Verdict HELD = new Verdict(false, "held");

    private static final Verdict ESTABLISHED = new Verdict(true, "established");

    private final Capabilities capabilities;
    private final StageRunner runner;
    private Deployment deployment;
    private List<ZoneMaps> zones;

    /** The policy must have the contents of its shared sets. The clock gives nanoseconds. */
    public OfflineFirewall(Policy policy, LongSupplier clock) {
        this(policy, Capabilities.EXTENDED, clock);
    }

    /** As on a switch with these capabilities, which must be enough for the full tracker. */
    OfflineFirewall(Policy policy, Capabilities capabilities, LongSupplier clock) {
        this.capabilities = capabilities;
        deployment = new Deployment(policy, capabilities, Map.of());
        runner = new StageRunner(deployment.traced(), clock);
        zones = zonesOf(policy);
    }

    /** Changes to another policy, keeping the connections. */
    public void replace(Policy policy) {
        deployment = new Deployment(policy, capabilities, deployment.priorities());
        runner.declare(deployment.traced());
        zones = zonesOf(policy);
    }

    /** The maps of each zone, the default zone first. */
    public List<ZoneMaps> zones() {
        return zones;
    }

    public Verdict judge(byte[] frame) {
        return judge(1, frame, 0, frame.length);
    }

    public Verdict judge(int port, byte[] frame, int offset, int length) {
        runner.process(port, frame, offset, length);
        Rule last = runner.lastMatched();
        Rule opening = runner.matched(Tables.OPENING);
        if (last == null) {
            return new Verdict(false, "malformed");
        }
        if (opening == null) {
            return last.name().equals(FragmentRules.HELD) ? HELD : ESTABLISHED;
        }
        if (last.table() == Tables.OPENING) {
            return new Verdict(!last.name().equals(Tables.NOT_IP), last.name().replaceAll("[()]", ""));
        }
        Judgement judgement = zones.stream().flatMap(zone -> zone.drainRecords().join().stream()).findFirst()
            .orElse(null);
        if (judgement == null) {
            // The program was stopped at a read past the end of the frame.
            return new Verdict(false, "malformed");
        }
        return new Verdict(!judgement.denied(), switch (judgement.reason()) {
            case Judgement.POLICY -> ruleText(last);
            case "opened", "stateless" -> ruleText(opening);
            default -> judgement.reason();
        });
    }

    /** What a switch would send back for the last frame. */
    public Optional<byte[]> answer() {
        return runner.answer();
    }

    /** What a switch would send on in place of the last frame. */
    public Optional<byte[]> replacement() {
        return runner.changed();
    }

    private static String ruleText(Rule rule) {
        if (rule.name().equals(Policy.DEFAULT_RULE)) {
            return "default-action";
        }
        // In loose mode an answer opens its connection, and then no rule has accepted the packet itself.
        return rule.name().startsWith("(") ? "loose" : "rule " + rule.name();
    }

    private List<ZoneMaps> zonesOf(Policy policy) {
        return policy.zones().stream().map(zone -> new ZoneMaps(zone.name(), runner::map)).toList();
    }
}
