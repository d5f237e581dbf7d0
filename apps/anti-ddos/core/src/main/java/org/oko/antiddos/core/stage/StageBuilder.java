package org.oko.antiddos.core.stage;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Settings.Method;
import org.oko.antiddos.core.stage.Blueprint.Counter;
import org.oko.antiddos.core.stage.Selectors.Selector;
import org.oko.app.stage.SetContents;
import org.oko.app.stage.SetUse;
import org.oko.bpf.Target;
import org.oko.p0f.Signature;
import org.oko.pipeline.Match;
import org.oko.pipeline.Next;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageSpec;

/**
 * Lays out the stage.
 *
 * <pre>
 * 0 classify  notes a protected host's SYN or SYN+ACK; destination → the service's number in the metadata
 * 1 drop      allowed sources pass; blocked sets and signatures are dropped
 * 2 sample    sees only what was not dropped, so a second vector shows once the first is gone
 * 3 spare     known clients and open connections pass
 * 4 limit     rate-limited signatures, manual UDP, ACK and fragment drops, the SYN limit
 * </pre>
 */
public final class StageBuilder {
    private static final int CLASSIFY = 0;
    private static final int DROP = 1;
    private static final int SAMPLE = 2;
    private static final int SPARE = 3;
    private static final int LIMIT = 4;

    private static final int OTHERWISE = 1;
    private static final int SYN_LIMIT = 10;
    private static final int MATCHER = 50;
    private static final int FIRST_SLOT = 100;
    private static final int FIRST_BLOCKED_SET = 150;
    private static final int ALLOWED = 200;
    private static final int FIRST_ALLOWED_SET = 201;

    /** High bits, out of the way of other stages' tags. */
    private static final int SERVICE_SHIFT = 52;
    private static final long SERVICE_MASK = 0x1ffL << SERVICE_SHIFT;
    private static final String POLICY = "policy";
    private static final String AWAITED = "awaited";
    private static final String ASKED = "asked";

    private record Place(int table, int priority, Match match) {
    }

    private final Profile profile;
    private final Slots slots;
    private final ListRules lists;
    private final Function<Remedy, Optional<CompiledFilter>> compiled;
    private final Map<String, ProgramInstance> instances = new LinkedHashMap<>();
    private final Map<Place, Rule> rules = new LinkedHashMap<>();
    private final Map<String, String> samplers = new LinkedHashMap<>();
    private final List<Counter> counters = new ArrayList<>();
    private final List<Mitigation> enforced = new ArrayList<>();
    private final List<String> problems = new ArrayList<>();

    private StageBuilder(Profile profile, Slots slots, ListRules lists,
            Function<Remedy, Optional<CompiledFilter>> compiled) {
        this.profile = profile;
        this.lists = lists;
        this.slots = slots;
        this.compiled = compiled;
    }

    /** Builds the stage of services that name no sets. */
    public static Blueprint build(Profile profile, List<Service> services, Collection<Mitigation> mitigations,
            Slots slots, Function<Remedy, Optional<CompiledFilter>> compiled) {
        return build(profile, services, mitigations, slots, new ListRules(false, SetContents.NONE, Map.of()), compiled);
    }

    /** Builds the stage. A signature that {@code compiled} has no program for falls back on the matcher. */
    public static Blueprint build(Profile profile, List<Service> services, Collection<Mitigation> mitigations,
            Slots slots, ListRules lists, Function<Remedy, Optional<CompiledFilter>> compiled) {
        var builder = new StageBuilder(profile, slots, lists, compiled);
        slots.retain(services.stream().map(Service::name).collect(Collectors.toSet()));
        long number = 0;
        for (Service service : services) {
            builder.add(service, ++number << SERVICE_SHIFT, mitigations.stream()
                .filter(mitigation -> mitigation.enforced() && mitigation.service().equals(service.name())).toList());
        }
        lists.instances().forEach(builder::add);
        builder.problems.addAll(lists.problems());
        return new Blueprint(new StageSpec(List.copyOf(builder.instances.values()),
            List.copyOf(builder.rules.values())),
            builder.samplers, builder.counters, builder.enforced, builder.problems);
    }

    private void add(Service service, long tag, List<Mitigation> mitigations) {
        Match ours = Match.ANY.metadata(tag, SERVICE_MASK);
        for (Selector selector : Selectors.inbound(service)) {
            add(Rule.named("classify").table(CLASSIFY).priority(selector.priority()).match(selector.match())
                .writeMetadata(tag, SERVICE_MASK).goTo(DROP));
        }
        service.allowed().forEach(prefix ->
            add(Rule.named("allowed").table(DROP).priority(ALLOWED).match(Selectors.from(ours, prefix)).pass()));
        addSets(service, ours);
        add(Rule.named("undropped").table(DROP).priority(OTHERWISE).goTo(SAMPLE));
        addMitigations(service, ours, mitigations);
        if (service.response().synLimit() > 0) {
            addPolice(Blueprint.synLimitId(service.name()), syns(service, ours), Kind.SYN,
                service.response().synLimit(), SYN_LIMIT, null);
        }
        boolean limits = rules.keySet().stream()
            .anyMatch(place -> place.table() == LIMIT && ours.covers(place.match()));
        addSampler(service, ours, limits ? new Next.Goto(profile.followsHandshakes() ? SPARE : LIMIT) : Next.PASS);
        if (limits && profile.followsHandshakes()) {
            add(sharingClients(ProgramInstance.of("known", Program.KNOWN.elf(profile.target()))));
            add(Rule.named("spared").table(SPARE).program("known").pass());
            add(Rule.named("unknown").table(SPARE).priority(OTHERWISE).goTo(LIMIT));
        }
    }

    /** Rules that differ only in their programs are one rule to a switch, so each set has a priority of its own. */
    private void addSets(Service service, Match ours) {
        int place = 0;
        for (SetUse use : service.sets()) {
            Rule.Builder rule = Rule.named((use.blocks() ? "blocked/" : "allowed/") + use.name()).table(DROP)
                .priority((use.blocks() ? FIRST_BLOCKED_SET : FIRST_ALLOWED_SET) + place++).match(ours);
            lists.from(use, use.blocks() ? rule.drop() : rule.pass()).forEach(this::add);
        }
    }

    private void addSampler(Service service, Match ours, Next next) {
        String name = "sampler/" + service.name();
        samplers.put(name, service.name());
        add(Rule.named("unsampled").table(SAMPLE).priority(OTHERWISE).match(ours).then(next));
        if (!profile.followsHandshakes()) {
            add(ProgramInstance.of(name, Program.RING_SAMPLER.elf(profile.target())));
            everything(service, ours).forEach(match ->
                add(Rule.named(name).table(SAMPLE).match(match).program(name).then(next)));
            return;
        }
        add(sharingClients(ProgramInstance.of(name, Program.SAMPLER.elf(profile.target()))).sharing(AWAITED, AWAITED)
            .sharing(ASKED, ASKED));
        add(Rule.named(name).table(SAMPLE).match(ours).program(name).sendMaps(SampleReader.MAP).then(next));
        // The program never matches, so a packet between two protected hosts is still classified.
        Selectors.openings(service).forEach(match -> add(Rule.named("replies").table(CLASSIFY)
            .priority(Selector.HIGHEST + 1).match(match).program("replies").pass()));
        add(ProgramInstance.of("replies", Program.REPLIES.elf(profile.target())).sharing(AWAITED, AWAITED)
            .sharing(ASKED, ASKED));
    }

    private void addMitigations(Service service, Match ours, List<Mitigation> mitigations) {
        Map<String, Mitigation> byId = mitigations.stream().collect(Collectors.toMap(Mitigation::id, same -> same));
        List<@Nullable String> places = slots.arrange(service.name(), mitigations.stream().map(Mitigation::id)
            .toList());
        mitigations.stream().filter(mitigation -> !places.contains(mitigation.id())).forEach(mitigation ->
            problems.add(mitigation.id() + ": a service has room for " + Matcher.SLOTS + " mitigations"));
        List<@Nullable Mitigation> standing = new ArrayList<>();
        for (String id : places) {
            Mitigation mitigation = id == null ? null : byId.get(id);
            boolean inMap = mitigation != null && suitsStandingMatcher(mitigation);
            if (mitigation != null && !inMap) {
                addRule(service, ours, mitigation, FIRST_SLOT + standing.size());
            }
            standing.add(inMap ? mitigation : null);
        }
        if (profile.method() == Method.MATCHER) {
            for (int table : profile.followsHandshakes() ? List.of(DROP, LIMIT) : List.of(DROP)) {
                List<Matcher.@Nullable Slot> filled = standing.stream().map(mitigation ->
                    mitigation == null || tableOf(mitigation.remedy()) != table ? null
                        : new Matcher.Slot(mitigation, mitigation.expires())).toList();
                addMatcher("matcher/" + table + "/" + service.name(), syns(service, ours), filled, table, MATCHER,
                    null);
            }
        }
    }

    /** An expiry is best left to a rule, unless rules are what must not change. */
    private boolean suitsStandingMatcher(Mitigation mitigation) {
        return profile.method() == Method.MATCHER && mitigation.remedy().kind() == Kind.SYN
            && canMatch(mitigation.remedy()) && (mitigation.expires() == 0 || profile.fragile());
    }

    private void addRule(Service service, Match ours, Mitigation mitigation, int priority) {
        Remedy remedy = mitigation.remedy();
        Instant expiry = mitigation.expires() == 0 ? null : Instant.ofEpochMilli(mitigation.expires());
        String id = mitigation.id();
        List<Match> syns = Selectors.within(remedy.scope(), syns(service, ours));
        if (remedy.kind() == Kind.ACK && !profile.followsHandshakes()) {
            problems.add(id + ": this switch cannot tell an ACK flood from open connections");
        } else if (remedy.kind() != Kind.SYN) {
            addPolice(id, everything(service, ours), remedy.kind(), remedy.rateLimit(), priority, expiry);
            enforced.add(mitigation);
        } else if (compiled.apply(remedy).orElse(null) instanceof CompiledFilter filter) {
            addDrop(ProgramInstance.of("filter/" + id, filter.elf()), syns, tableOf(remedy), priority,
                expiry, new Counter("filter/" + id, CompiledFilter.MAP, tableOf(remedy) == DROP,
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
        List<Mitigation> held = filled.stream().filter(slot -> slot != null).map(Matcher.Slot::mitigation).toList();
        addDrop(Matcher.instance(name, profile.target(), filled), matches, table, priority, expiry,
            new Counter(name, Matcher.MAP, table == DROP, entries -> Matcher.drops(entries, held)));
        enforced.addAll(held);
    }

    private void addPolice(String id, List<Match> matches, Kind kind, long rate, int priority,
            @Nullable Instant expiry) {
        String name = "police/" + id;
        var policy = Program.POLICE.entry(POLICY, 0, Map.of("kind", (long) kind.ordinal(), "gap", Program.gap(rate)));
        var dropped = Program.POLICE.map(POLICY).value().field("dropped");
        addDrop(ProgramInstance.of(name, Program.POLICE.elf(profile.target())).withEntries(POLICY, List.of(policy)),
            matches, LIMIT, priority, expiry, new Counter(name, POLICY, false,
                entries -> Map.of(id, entries.stream().mapToLong(entry -> dropped.get(entry.value())).sum())));
    }

    private void addDrop(ProgramInstance instance, List<Match> matches, int table, int priority,
            @Nullable Instant expiry, Counter counter) {
        add(instance);
        counters.add(counter);
        matches.forEach(match -> add(Rule.named(instance.name()).table(table).priority(priority).match(match)
            .program(instance.name()).sendMaps(counter.map()).expiry(expiry).drop()));
    }

    private boolean canMatch(Remedy remedy) {
        return Matcher.canMatch(Signature.parse(remedy.signature()), profile.target());
    }

    private int tableOf(Remedy remedy) {
        return remedy.drops() || !profile.followsHandshakes() ? DROP : LIMIT;
    }

    private List<Match> syns(Service service, Match ours) {
        List<Match> tcp = Selectors.protocols(service, ours, Match.TCP);
        return profile.target() == Target.UPSTREAM ? tcp : tcp.stream().map(Match::syn).toList();
    }

    /** A program for the upstream target is safe only behind a match on the protocol. */
    private List<Match> everything(Service service, Match ours) {
        return profile.target() == Target.UPSTREAM ? Selectors.protocols(service, ours, Match.TCP, Match.UDP)
            : List.of(ours);
    }

    private static ProgramInstance sharingClients(ProgramInstance instance) {
        return instance.sharing("clients", "clients").sharing("connections", "connections");
    }

    private void add(ProgramInstance instance) {
        instances.putIfAbsent(instance.name(), instance);
    }

    /** Services ask for some rules alike, and the first wins. */
    private void add(Rule rule) {
        rules.putIfAbsent(new Place(rule.table(), rule.priority(), rule.match()), rule);
    }
}
