package org.oko.antiddos.core.stage;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Settings.Method;
import org.oko.antiddos.core.pattern.Pattern;
import org.oko.antiddos.core.pattern.Term.Key;
import org.oko.antiddos.core.stage.Blueprint.Counter;
import org.oko.bpf.Target;
import org.oko.p0f.Signature;
import org.oko.pipeline.Marks;
import org.oko.pipeline.Match;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;

/** The programs and rules that enforce mitigations and the SYN limit. */
final class MitigationRules {
    private static final String POLICY = "policy";

    private final Profile profile;
    private final Slots slots;
    private final Parts parts;
    private final Function<Remedy, Optional<CompiledFilter>> compiled;
    private final List<Counter> counters = new ArrayList<>();
    private final List<Mitigation> enforced = new ArrayList<>();
    private final List<String> problems = new ArrayList<>();

    MitigationRules(Profile profile, Slots slots, Parts parts, Function<Remedy, Optional<CompiledFilter>> compiled) {
        this.profile = profile;
        this.slots = slots;
        this.parts = parts;
        this.compiled = compiled;
    }

    Blueprint blueprint(Map<String, String> samplers, List<String> otherProblems) {
        return new Blueprint(parts.spec(), samplers, counters, enforced,
            Stream.concat(problems.stream(), otherProblems.stream()).toList());
    }

    /** Takes the matches on what the service receives and sends. */
    void add(Service service, Match ours, Match sent, List<Mitigation> mitigations) {
        mitigations.stream().filter(mitigation -> !profile.canEnforce(mitigation.remedy()))
            .forEach(mitigation -> problems.add(mitigation.id() + ": this switch " + lack(mitigation.remedy())));
        Map<Boolean, List<Mitigation>> byForm = mitigations.stream().filter(one -> profile.canEnforce(one.remedy()))
            .collect(Collectors.partitioningBy(mitigation -> isPattern(mitigation.remedy())));
        addSignatures(service, ours, arrange(service, "signatures", byForm.get(false)));
        List<@Nullable Mitigation> patterns = arrange(service, "patterns", byForm.get(true));
        addPatterns(service, ours, patterns, false);
        addPatterns(service, sent, patterns, true);
        if (service.response().synLimit() > 0 && !profile.mirror()) {
            addPolice(Blueprint.synLimitId(service.name()), syns(service, ours), Kind.SYN,
                service.response().synLimit(), Tables.SYN_LIMIT, null);
        }
    }

    private static String lack(Remedy remedy) {
        return remedy.signature() == null && remedy.kind() == Kind.ACK
            ? "cannot tell an ACK flood from open connections" : "takes only p0f's signatures";
    }

    /** A limit on all UDP or all fragments is a pattern too where it can be, so that it spares known clients. */
    private boolean isPattern(Remedy remedy) {
        return remedy.signature() != null ? !remedy.isP0f() : profile.followsHandshakes() && remedy.kind() != Kind.ACK
            && (!remedy.drops() || remedy.kind() == Kind.ICMP || remedy.kind() == Kind.OTHER);
    }

    private List<@Nullable Mitigation> arrange(Service service, String sort, List<Mitigation> mitigations) {
        Map<String, Mitigation> byId = mitigations.stream().collect(Collectors.toMap(Mitigation::id, same -> same));
        List<@Nullable String> places = slots.arrange(service.name(), sort, mitigations.stream().map(Mitigation::id)
            .toList());
        mitigations.stream().filter(mitigation -> !places.contains(mitigation.id())).forEach(mitigation ->
            problems.add(mitigation.id() + ": a service has room for " + Matcher.SLOTS + " mitigations"));
        return places.stream().map(id -> id == null ? null : byId.get(id)).toList();
    }

    /**
     * Most patterns share one program, since a packet may meet only so many. One has its own if it has an expiry, or
     * more to do than the search through the slots does.
     */
    private void addPatterns(Service service, Match match, List<@Nullable Mitigation> places, boolean outbound) {
        int table = outbound ? Tables.SENT : Tables.DROP;
        List<PatternSlots.@Nullable Slot> shared = new ArrayList<>();
        for (int place = 0; place < places.size(); place++) {
            Mitigation mitigation = places.get(place);
            if (mitigation == null || mitigation.remedy().isOutbound() != outbound) {
                continue;
            }
            Pattern pattern = mitigation.remedy().packets();
            var slot = new PatternSlots.Slot(mitigation, slots.age(mitigation));
            // Of what a limit on UDP stops, the DNS queries get their reply and the rest is dropped there.
            boolean truncates = service.response().challenge() && profile.answers() && !outbound
                && (pattern.has(Key.ZONE) || mitigation.remedy().kind() == Kind.UDP && !mitigation.remedy().drops()
                    && pattern.needsTransport());
            if (mitigation.manual() || truncates || pattern.has(Key.ZONE) || pattern.has(Key.IDLE)) {
                Rule.Builder rule = patternRule("pattern/" + mitigation.id(), List.of(slot)).table(table)
                    .priority(Tables.FIRST_PATTERN + place).match(match).expiry(expiryOf(mitigation));
                parts.add(truncates ? rule.writeMetadata(Marks.CHALLENGE, Marks.CHALLENGE).goTo(Tables.EXIT)
                    : rule.drop());
            } else {
                shared.addAll(Collections.nCopies(place - shared.size(), null));
                shared.add(slot);
            }
        }
        if (!shared.isEmpty()) {
            parts.add(patternRule("patterns/" + table + "/" + service.name(), shared).table(table)
                .priority(Tables.PATTERNS).match(match).drop());
        } else if (!outbound && service.response().allVectors() && profile.followsHandshakes() && !profile.mirror()) {
            // Loading it takes longer than finding a flood.
            parts.add(PatternSlots.instance("patterns/" + table + "/" + service.name(), List.of()));
        }
    }

    private Rule.Builder patternRule(String name, List<PatternSlots.@Nullable Slot> filled) {
        List<Mitigation> held = filled.stream().filter(Objects::nonNull).map(PatternSlots.Slot::mitigation).toList();
        enforced.addAll(held);
        counters.add(new Counter(name, PatternSlots.MAP, true,
            entries -> Program.PATTERNS.drops(PatternSlots.MAP, entries, held)));
        return parts.running(PatternSlots.instance(name, filled)).sendMaps(PatternSlots.MAP);
    }

    private void addSignatures(Service service, Match ours, List<@Nullable Mitigation> places) {
        List<@Nullable Mitigation> standing = new ArrayList<>();
        for (Mitigation mitigation : places) {
            boolean inMap = mitigation != null && suitsStandingMatcher(mitigation);
            if (mitigation != null && !inMap) {
                addRule(service, ours, mitigation, Tables.FIRST_SLOT + standing.size());
            }
            standing.add(inMap ? mitigation : null);
        }
        if (profile.method() == Method.MATCHER && !profile.mirror()) {
            for (int table : profile.followsHandshakes() ? List.of(Tables.DROP, Tables.LIMIT) : List.of(Tables.DROP)) {
                List<Matcher.@Nullable Slot> filled = standing.stream().map(mitigation ->
                    mitigation == null || tableOf(mitigation.remedy()) != table ? null
                        : new Matcher.Slot(mitigation, mitigation.expires())).toList();
                addMatcher("matcher/" + table + "/" + service.name(), syns(service, ours), filled, table,
                    Tables.MATCHER, null);
            }
        }
    }

    /** An expiry is best left to a rule, unless rules are what must not change. */
    private boolean suitsStandingMatcher(Mitigation mitigation) {
        return profile.method() == Method.MATCHER && mitigation.remedy().isP0f() && canMatch(mitigation.remedy())
            && (mitigation.expires() == 0 || profile.fragile());
    }

    private void addRule(Service service, Match ours, Mitigation mitigation, int priority) {
        Remedy remedy = mitigation.remedy();
        Instant expiry = expiryOf(mitigation);
        String id = mitigation.id();
        List<Match> syns = Selectors.within(remedy.scope(), syns(service, ours));
        if (!remedy.isP0f()) {
            addPolice(id, Selectors.everything(service, ours, profile), remedy.kind(), remedy.rateLimit(), priority,
                expiry);
            enforced.add(mitigation);
        } else if (compiled.apply(remedy).orElse(null) instanceof CompiledFilter filter) {
            addDrop(ProgramInstance.of("filter/" + id, filter.elf()), syns, tableOf(remedy), priority,
                expiry, new Counter("filter/" + id, CompiledFilter.MAP, tableOf(remedy) == Tables.DROP,
                    entries -> Map.of(id, filter.drops(entries))));
            enforced.add(mitigation);
        } else if (canMatch(remedy)) {
            addMatcher("stand-in/" + id, syns, List.of(new Matcher.Slot(mitigation, 0)), tableOf(remedy),
                priority, expiry);
        } else {
            problems.add(id + ": the signature has too many options for the matcher, and the compiler did not answer");
        }
    }

    private void addMatcher(String name, List<Match> matches, List<Matcher.@Nullable Slot> filled, int table,
            int priority, @Nullable Instant expiry) {
        List<Mitigation> held = filled.stream().filter(Objects::nonNull).map(Matcher.Slot::mitigation).toList();
        addDrop(Matcher.instance(name, profile.target(), filled), matches, table, priority, expiry,
            new Counter(name, Matcher.MAP, table == Tables.DROP,
                entries -> Program.MATCHER.drops(Matcher.MAP, entries, held)));
        enforced.addAll(held);
    }

    private void addPolice(String id, List<Match> matches, Kind kind, long rate, int priority,
            @Nullable Instant expiry) {
        String name = "police/" + id;
        var policy = Program.POLICE.entry(POLICY, 0, Map.of("kind", (long) kind.ordinal(), "gap", Program.gap(rate)));
        var dropped = Program.POLICE.map(POLICY).value().field("dropped");
        addDrop(ProgramInstance.of(name, Program.POLICE.elf(profile.target())).withEntries(POLICY, List.of(policy)),
            matches, Tables.LIMIT, priority, expiry, new Counter(name, POLICY, false,
                entries -> Map.of(id, entries.stream().mapToLong(entry -> dropped.get(entry.value())).sum())));
    }

    private void addDrop(ProgramInstance instance, List<Match> matches, int table, int priority,
            @Nullable Instant expiry, Counter counter) {
        parts.add(instance);
        counters.add(counter);
        matches.forEach(match -> parts.add(parts.running(instance).table(table).priority(priority).match(match)
            .sendMaps(counter.map()).expiry(expiry).drop()));
    }

    private static @Nullable Instant expiryOf(Mitigation mitigation) {
        return mitigation.expires() == 0 ? null : Instant.ofEpochMilli(mitigation.expires());
    }

    private boolean canMatch(Remedy remedy) {
        return Matcher.canMatch(Signature.parse(remedy.signature()), profile.target());
    }

    private int tableOf(Remedy remedy) {
        return remedy.drops() || !profile.followsHandshakes() ? Tables.DROP : Tables.LIMIT;
    }

    private List<Match> syns(Service service, Match ours) {
        List<Match> tcp = Selectors.protocols(service, ours, Match.TCP);
        return profile.target() == Target.UPSTREAM ? tcp : tcp.stream().map(Match::syn).toList();
    }
}
