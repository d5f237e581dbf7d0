package org.oko.tenants.stage;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;
import org.oko.bpf.Target;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;
import org.oko.pipeline.Next;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageSpec;
import org.oko.pipeline.Tenancy;
import org.oko.tenants.model.Direction;
import org.oko.tenants.model.Holding;
import org.oko.tenants.model.KeptEntries;
import org.oko.tenants.model.RuleList;
import org.oko.tenants.model.Tenant;
import org.oko.tenants.model.TenantProgram;
import org.oko.tenants.model.TenantRule;

/**
 * One tenant's stage on one switch: a check of the source, then its rules, then its programs.
 *
 * @param notEnforced what this switch cannot do for the tenant, in sentences
 */
public record StagePlan(StageSpec spec, List<String> notEnforced) {
    public static final String FORGED_SOURCE = "forged-source";

    private static final String OWN = "stage";
    private static final int RULES = 1;
    private static final int PROGRAMS = 2;
    private static final int DHCP_CLIENT = 68;
    private static final int ROUTER_SOLICITATION = 133;
    private static final int NEIGHBOUR_ADVERTISEMENT = 136;
    private static final List<Match> IP = List.of(Match.ANY.ipv4(), Match.ANY.ipv6());
    private static final List<Integer> EXTENSION_HEADERS = List.of(0, 43, 44, 51, 60);
    /** A frame with a third tag shows no IP header to any rule, and Linux takes off as many tags of VLAN 0 as come. */
    private static final List<Rule> NO_THIRD_TAG = Stream.of(0x8100, 0x88a8)
        .map(type -> Rule.named(OWN).priority(5).match(Match.ANY.ethType(type)).drop()).toList();
    private static final IpPrefix NO_ADDRESS = IpPrefix.parse("0.0.0.0/32");

    /** The contents are those of the bulk store, by id. */
    public static StagePlan of(Tenant tenant, Holding holding, Capabilities can, Function<String, byte[]> contents) {
        boolean confined = can.has(Capabilities.Feature.TENANTS);
        List<String> notEnforced = new ArrayList<>(confined ? List.of() : List.of(
            "shares of the CPU, and usage", "VLANs and ports: only the destination address says whose a packet is",
            "outbound rules and programs, and the check of the source"));
        List<ProgramInstance> instances = new ArrayList<>();
        List<Rule> programs = new ArrayList<>();
        for (TenantProgram program : holding.programs()) {
            Optional<byte[]> elf = program.objectFor(targetOf(can)).map(contents);
            elf.ifPresentOrElse(object -> {
                BpfObject parsed = BpfObject.parse(object);
                instances.add(new ProgramInstance(program.name(), object,
                    KeptEntries.of(program, contents).forObject(parsed), Map.of())
                    .carryingOver(parsed.maps().stream().map(MapDef::name).toArray(String[]::new)));
                programs.addAll(attach(program, Rule.MAX_PRIORITY - instances.size(), confined));
            }, () -> notEnforced.add("program '" + program.name()
                + "', which answers or needs more than upstream Oko has"));
        }
        Next afterRules = programs.isEmpty() ? Next.PASS : new Next.Goto(PROGRAMS);
        List<Rule> rules = rules(RuleList.of(holding, contents).rules(), afterRules, confined);
        Next afterSource = rules.isEmpty() ? afterRules : new Next.Goto(RULES);
        return new StagePlan(new StageSpec(instances, Stream.of(
            confined && tenant.checkSource() ? checkSource(tenant.prefixes(), afterSource) : List.<Rule>of(),
            confined ? NO_THIRD_TAG : List.<Rule>of(),
            List.of(Rule.named(OWN).priority(1).then(afterSource)), rules, programs).flatMap(List::stream).toList()),
            notEnforced);
    }

    static Target targetOf(Capabilities can) {
        return can.has(Capabilities.Feature.TENANTS) ? Target.EXTENDED : Target.UPSTREAM;
    }

    public static String nameOf(TenantRule rule) {
        return "rule/" + rule.name();
    }

    public static String nameOf(TenantProgram program) {
        return "program/" + program.name();
    }

    /** A machine that has no address yet may ask for one, and any may talk to its neighbours. */
    private static List<Rule> checkSource(List<IpPrefix> prefixes, Next next) {
        if (prefixes.isEmpty()) {
            return List.of();
        }
        Stream<Match> own = Stream.of(prefixes.stream().map(Match.ANY::source),
            Stream.concat(prefixes.stream().filter(IpPrefix::isV4), Stream.of(NO_ADDRESS))
                .map(prefix -> Match.ANY.arp().with(Field.ARP_SPA, prefix.address().bytes(), prefix.mask())),
            Stream.of(Match.ANY.source(NO_ADDRESS).udp().sourcePort(DHCP_CLIENT),
                Match.ANY.source(IpPrefix.parse("fe80::/10")), Match.ANY.source(IpPrefix.parse("::/128")).icmp()))
            .flatMap(Function.identity()).distinct();
        return Stream.of(Stream.of(Rule.named(OWN).priority(4).match(towards(Match.ANY, false)).then(next)),
            own.map(match -> Rule.named(OWN).priority(3).match(match).then(next)),
            Stream.concat(IP.stream(), Stream.of(Match.ANY.arp()))
                .map(match -> Rule.named(FORGED_SOURCE).priority(2).match(match).drop()))
            .flatMap(Function.identity()).toList();
    }

    private static List<Rule> rules(List<TenantRule> given, Next allowed, boolean confined) {
        if (given.isEmpty()) {
            return List.of();
        }
        List<Rule> rules = new ArrayList<>();
        // A first fragment that is too short to show its ports would pass every rule that names one.
        IP.stream().flatMap(ip -> Stream.of(ip.tcp(), ip.udp())).forEach(transport ->
            rules.add(own(Rule.MAX_PRIORITY, transport.firstFragment().destinationPort(0), Next.DROP)));
        IntStream.rangeClosed(ROUTER_SOLICITATION, NEIGHBOUR_ADVERTISEMENT).forEach(type ->
            rules.add(own(Rule.MAX_PRIORITY, Match.ANY.ipv6().icmpType(type), allowed)));
        // Later fragments show no ports, and are of no use without a first one, which the rules do judge.
        IP.forEach(ip -> rules.add(own(Rule.MAX_PRIORITY - 1, ip.laterFragment(), allowed)));
        // A packet with more extension headers than a switch reads hides its ports too.
        EXTENSION_HEADERS.forEach(header ->
            rules.add(own(Rule.MAX_PRIORITY - 2, Match.ANY.ipv6().protocol(header), Next.DROP)));
        int priority = Rule.MAX_PRIORITY - 2;
        for (TenantRule rule : given) {
            Rule.Builder builder = Rule.named(nameOf(rule)).table(RULES).priority(--priority);
            rule.matches().stream().flatMap(match -> directed(match, rule.direction(), confined)).forEach(match ->
                rules.add(builder.match(match).then(rule.action() == TenantRule.Action.DENY ? Next.DROP : allowed)));
        }
        rules.add(own(1, Match.ANY, allowed));
        return rules;
    }

    private static Rule own(int priority, Match match, Next next) {
        return Rule.named(OWN).table(RULES).priority(priority).match(match).then(next);
    }

    /** Upstream Oko tells a program the packet's length only under a rule that names the protocol. */
    private static List<Rule> attach(TenantProgram program, int priority, boolean confined) {
        return (confined ? Stream.of(Match.ANY) : IP.stream().flatMap(ip -> Stream.of(ip.tcp(), ip.udp(), ip.icmp())))
            .flatMap(match -> directed(match, program.direction(), confined))
            .map(match -> Rule.named(nameOf(program)).table(PROGRAMS).priority(priority).match(match)
                .program(program.name()).then(program.onMatch() == TenantProgram.Verdict.DROP ? Next.DROP : Next.PASS))
            .toList();
    }

    private static Stream<Match> directed(Match match, Direction direction, boolean confined) {
        if (!confined || direction == Direction.BOTH || direction == Direction.NONE) {
            return direction.inbound() ? Stream.of(match) : Stream.empty();
        }
        return Stream.of(towards(match, direction.outbound()));
    }

    private static Match towards(Match match, boolean outbound) {
        return match.metadata(outbound ? Tenancy.OUTBOUND : 0, Tenancy.OUTBOUND);
    }
}
