package org.oko.antiddos.core.stage;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Response;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.stage.Selectors.Selector;
import org.oko.app.stage.SetContents;
import org.oko.app.stage.SetUse;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.Marks;
import org.oko.pipeline.Match;
import org.oko.pipeline.Next;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;

/** Lays out the stage in its {@link Tables}. */
public final class StageBuilder {
    private static final String GAUGE = "gauge";
    private static final int WINDOWS_A_SECOND = 8;

    private final Profile profile;
    private final ListRules lists;
    private final Parts parts = new Parts();
    private final MitigationRules mitigations;
    private final Map<String, String> samplers = new LinkedHashMap<>();

    private StageBuilder(Profile profile, Slots slots, ListRules lists,
            Function<Remedy, Optional<CompiledFilter>> compiled) {
        this.profile = profile;
        this.lists = lists;
        mitigations = new MitigationRules(profile, slots, parts, compiled);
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
        slots.retain(services.stream().map(Service::name).collect(Collectors.toSet()), mitigations);
        for (int place = 0; place < services.size(); place++) {
            Service service = services.get(place);
            builder.add(service, Selectors.tag(place), mitigations.stream().filter(mitigation -> !profile.mirror()
                && mitigation.enforced() && mitigation.service().equals(service.name())).toList());
        }
        lists.instances().forEach(builder.parts::add);
        return builder.mitigations.blueprint(builder.samplers, lists.problems());
    }

    private void add(Service service, long tag, List<Mitigation> enforced) {
        Match ours = Match.ANY.metadata(tag | Tables.INBOUND, Tables.TAGS);
        Match sent = Match.ANY.metadata(tag | Tables.OUTBOUND, Tables.TAGS);
        Next onward = Tables.onward(profile);
        for (Selector selector : Selectors.inbound(service)) {
            parts.add(Rule.named("classify").table(Tables.CLASSIFY).priority(selector.priority() + 1)
                .match(selector.match()).writeMetadata(tag | Tables.INBOUND, Tables.TAGS).goTo(Tables.DROP));
        }
        service.allowed().forEach(prefix -> parts.add(Rule.named("allowed").table(Tables.DROP).priority(Tables.ALLOWED)
            .match(Selectors.from(ours, prefix)).then(onward)));
        addSets(service, ours, onward);
        parts.add(Rule.named("undropped").table(Tables.DROP).priority(Tables.OTHERWISE).goTo(Tables.SAMPLE));
        mitigations.add(service, ours, sent, enforced);
        boolean limits = parts.hasRule(Tables.LIMIT, ours);
        boolean cookies = addCookies(service, ours, enforced);
        addSampler(service, ours, !limits && !cookies ? onward
            : new Next.Goto(profile.followsHandshakes() ? Tables.SPARE : Tables.LIMIT));
        if (!profile.followsHandshakes()) {
            return;
        }
        if (limits) {
            parts.add(Program.KNOWN.sharing("known"));
            parts.add(Rule.named("spared").table(Tables.SPARE).match(ours).program("known").then(onward));
            parts.add(Rule.named("unknown").table(Tables.SPARE).priority(Tables.OTHERWISE + 1).match(ours)
                .goTo(Tables.LIMIT));
        }
        List.of(Tables.CLASSIFY, Tables.SPARE, Tables.LIMIT).forEach(table -> parts.add(otherwise(table, onward)));
        addOutbound(service, tag, sent);
        if (ProxyStages.counts(service) && profile.answers()) {
            parts.add(Rule.named(ProxyStages.left(service.name())).table(Tables.EXIT).match(ours).pass());
        }
    }

    /** Rules that differ only in their programs are one rule to a switch, so each set has a priority of its own. */
    private void addSets(Service service, Match ours, Next onward) {
        int place = 0;
        for (SetUse use : service.sets()) {
            Rule.Builder rule = Rule.named((use.blocks() ? "blocked/" : "allowed/") + use.name()).table(Tables.DROP)
                .priority((use.blocks() ? Tables.FIRST_BLOCKED_SET : Tables.FIRST_ALLOWED_SET) + place++).match(ours);
            if (!use.blocks() || !profile.mirror()) {
                lists.narrow(use.blocks() ? rule.drop() : rule.then(onward), use, true).forEach(parts::add);
            }
        }
    }

    /** Cookies take the place of any limit on SYNs. Short of one, only automatic mode starts them. */
    private boolean addCookies(Service service, Match ours, List<Mitigation> enforced) {
        Response response = service.response();
        boolean limited = enforced.stream().map(Mitigation::remedy).anyMatch(one -> one.isP0f() && !one.drops());
        if (!response.challenge() || !profile.answers() || !limited && response.mode() != Response.Mode.AUTOMATIC) {
            return false;
        }
        long synLimit = response.synLimit() > 0 ? response.synLimit() : Long.MAX_VALUE;
        long threshold = limited ? 0 : Math.min(service.thresholds().coldStart(), synLimit);
        ProgramInstance pressure = Program.PRESSURE.sharing("pressure/" + service.name()).withEntries(GAUGE,
            List.of(Program.PRESSURE.entry(GAUGE, 0, Map.of("threshold", threshold / WINDOWS_A_SECOND))));
        Selectors.protocols(service, ours, Match.TCP).forEach(tcp -> parts.add(parts.running(pressure)
            .table(Tables.SPARE).priority(Tables.ALLOWED).match(tcp.syn())
            .writeMetadata(Marks.CHALLENGE, Marks.CHALLENGE).goTo(Tables.EXIT)));
        return true;
    }

    private void addSampler(Service service, Match ours, Next next) {
        String name = "sampler/" + service.name();
        samplers.put(name, service.name());
        parts.add(Rule.named("unsampled").table(Tables.SAMPLE).priority(Tables.OTHERWISE).match(ours).then(next));
        if (profile.followsHandshakes()) {
            parts.add(sampling(Program.SAMPLER, name).table(Tables.SAMPLE).match(ours).then(next));
            return;
        }
        ProgramInstance ring = ProgramInstance.of(name, Program.RING_SAMPLER.elf(profile.target()));
        Selectors.everything(service, ours, profile).forEach(match ->
            parts.add(parts.running(ring).table(Tables.SAMPLE).match(match).then(next)));
    }

    /**
     * Only a service without ports is sampled on its way out. Nothing is known of what its hosts' other ports have
     * received, so their answers would look like a flood. The same goes for what allowed addresses have sent.
     */
    private void addOutbound(Service service, long tag, Match sent) {
        Next exit = new Next.Goto(Tables.EXIT);
        for (IpPrefix prefix : service.prefixes()) {
            Match from = Selectors.from(Match.ANY, prefix);
            parts.add(Rule.named("sender").table(Tables.SENDER).priority(Tables.OTHERWISE + 1).match(from)
                .goTo(Tables.SENT));
            if (service.ports().isEmpty()) {
                parts.add(Rule.named("sender").table(Tables.SENDER).priority(Tables.ALLOWED + prefix.length())
                    .match(from.metadata(0, Tables.INBOUND)).writeMetadata(tag | Tables.OUTBOUND, Tables.TAGS)
                    .goTo(Tables.SENT));
            }
        }
        parts.add(otherwise(Tables.SENDER, exit));
        parts.add(otherwise(Tables.SENT, exit));
        samplers.putIfAbsent("replies", service.name());
        parts.add(sampling(Program.REPLIES, "replies").table(Tables.SENT).priority(Tables.OTHERWISE + 1).then(exit));
        if (!service.ports().isEmpty()) {
            return;
        }
        samplers.put("outbound/" + service.name(), service.name());
        parts.add(sampling(Program.OUTBOUND, "outbound/" + service.name()).table(Tables.SENT).priority(Tables.MATCHER)
            .match(sent).then(exit));
        parts.add(Rule.named("unsampled").table(Tables.SENT).priority(Tables.MATCHER - 1).match(sent).then(exit));
        service.allowed().forEach(prefix -> parts.add(Rule.named("allowed").table(Tables.SENT).priority(Tables.ALLOWED)
            .match(sent.destination(prefix)).then(exit)));
        int place = Tables.FIRST_ALLOWED_SET;
        for (SetUse use : service.sets().stream().filter(set -> !set.blocks()).toList()) {
            Rule rule = Rule.named("allowed/" + use.name()).table(Tables.SENT).priority(place++).match(sent).then(exit);
            lists.narrow(rule, use, false).forEach(parts::add);
        }
    }

    private Rule.Builder sampling(Program program, String name) {
        return parts.running(program.sharing(name)).sendMaps(SampleReader.MAP);
    }

    private static Rule otherwise(int table, Next next) {
        return Rule.named("onward").table(table).priority(Tables.OTHERWISE).then(next);
    }
}
