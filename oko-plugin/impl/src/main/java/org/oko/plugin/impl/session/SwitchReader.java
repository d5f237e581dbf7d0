package org.oko.plugin.impl.session;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.oko.pipeline.Capabilities.Feature;
import org.oko.pipeline.StageId;
import org.oko.pipeline.TenantUsage;
import org.oko.plugin.api.SwitchPort;
import org.oko.plugin.impl.reconcile.Cookie;
import org.oko.plugin.impl.reconcile.Placement;
import org.oko.plugin.impl.reconcile.Profile;
import org.oko.plugin.impl.reconcile.Snapshot;
import org.oko.plugin.openflow.wire.Extension;
import org.oko.plugin.openflow.wire.FlowEntry;
import org.oko.plugin.openflow.wire.Reply;
import org.oko.plugin.openflow.wire.Request;
import org.oko.plugin.openflow.wire.StageHeader;
import org.oko.plugin.openflow.wire.Wire;

/** Reads rules and programs from a switch. Each method waits for the answer. */
record SwitchReader(Channel channel, Profile profile) {
    /** Higher numbers are reserved, such as that of a bridge's own interface, which is usually down. */
    private static final long LAST_PORT = 0xffffff00L;

    Snapshot all() {
        return read(Stream.concat(Stream.of(Request.FlowStats.ALL), stages(0)));
    }

    /** One stage's rules and notes, and all programs. */
    Snapshot stage(Placement place) {
        return read(place.hasOwnTables() ? Stream.concat(stages(place.number()),
            Stream.of(new Request.FlowStats(Wire.OWN_COOKIE, Wire.OWN_COOKIE_MASK))) : Stream.of(slot(place)));
    }

    List<FlowEntry> rules(Placement place) {
        List<FlowEntry> rules = new ArrayList<>();
        Request request = place.hasOwnTables() ? Extension.stageRules(place.number()) : slot(place);
        channel.send(Batch.of("a request for its rules", request)).await(reply -> {
            if (reply instanceof Reply.StageRules part) {
                part.rules().values().forEach(rules::addAll);
            } else {
                rules.addAll(channel.expect(Reply.Flows.class, reply).entries());
            }
        });
        return rules;
    }

    List<Reply.Program> programs() {
        return read(Stream.empty()).programs();
    }

    List<SwitchPort> ports() {
        List<Reply.Port> ports = new ArrayList<>();
        channel.send(Batch.of("a request for its ports", new Request.PortDescriptions()))
            .await(reply -> ports.addAll(channel.expect(Reply.Ports.class, reply).ports()));
        return ports.stream().filter(port -> port.number() <= LAST_PORT)
            .map(port -> new SwitchPort(port.number(), port.name(), port.up())).toList();
    }

    /** Empty for a switch without extensions. */
    Map<String, Long> counters() {
        Map<String, Long> counters = new HashMap<>();
        if (!profile.capabilities().features().isEmpty()) {
            channel.send(Batch.of("a request for its counters", Extension.counters()))
                .outcome(reply -> counters.putAll(channel.expect(Reply.Counters.class, reply).values()));
        }
        return counters;
    }

    Map<StageId, TenantUsage> tenants() {
        Map<StageId, TenantUsage> tenants = new HashMap<>();
        if (profile.has(Feature.TENANTS)) {
            channel.send(Batch.of("a request for its tenants' usage", Extension.usage()))
                .await(reply -> channel.expect(Reply.Usage.class, reply).stages()
                    .forEach((stage, usage) -> tenants.put(new StageId(stage), usage)));
        }
        return tenants;
    }

    private static Request slot(Placement place) {
        return new Request.FlowStats(Cookie.of(place.slot()), Cookie.SLOT_MASK);
    }

    private Stream<Request> stages(int number) {
        return profile.has(Feature.STAGES) ? Stream.of(Extension.listStages(), Extension.stageRules(number))
            : Stream.empty();
    }

    private Snapshot read(Stream<Request> ruleRequests) {
        Batch batch = new Batch().add("a request for its rules", ruleRequests.toList());
        if (profile.has(Feature.UNLOAD)) {
            batch.add("a request for its programs", List.of(Extension.listPrograms()));
        }
        if (profile.has(Feature.PREFIX_MAPS)) {
            batch.add("a request for its prefix maps", List.of(Extension.listPrefixes()));
        }
        List<FlowEntry> rules = new ArrayList<>();
        List<Reply.Program> programs = new ArrayList<>();
        List<Reply.PrefixDigest> prefixes = new ArrayList<>();
        List<StageHeader> headers = new ArrayList<>();
        ListMultimap<Integer, FlowEntry> staged = ArrayListMultimap.create();
        channel.send(batch).await(reply -> {
            switch (reply) {
                case Reply.Programs part -> programs.addAll(part.programs());
                case Reply.PrefixList part -> prefixes.addAll(part.maps());
                case Reply.StageList part -> headers.addAll(part.stages());
                case Reply.StageRules part -> part.rules().forEach(staged::putAll);
                default -> rules.addAll(channel.expect(Reply.Flows.class, reply).entries());
            }
        });
        Map<String, Snapshot.HeldStage> stages = new HashMap<>();
        headers.forEach(header -> stages.put(header.name(),
            new Snapshot.HeldStage(header, List.copyOf(staged.get(header.number())))));
        return Snapshot.of(rules, programs, prefixes, stages);
    }
}
