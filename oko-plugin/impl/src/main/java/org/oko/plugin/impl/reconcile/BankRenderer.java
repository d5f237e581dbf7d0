package org.oko.plugin.impl.reconcile;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.oko.pipeline.Action;
import org.oko.pipeline.Capabilities.Feature;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;
import org.oko.pipeline.Next;
import org.oko.pipeline.Rule;
import org.oko.plugin.impl.reconcile.Cookie.Kind;
import org.oko.plugin.openflow.wire.FlowMod;
import org.oko.plugin.openflow.wire.Instructions;
import org.oko.plugin.openflow.wire.Oxm;

/** Turns a stage's rules into OpenFlow rules in one of its banks. */
record BankRenderer(Situation situation, Map<String, Running> running, Kind bank) {
    /** An addition, with the name of the declared rule behind it. A table miss has priority 0 and no name. */
    record Rendered(String name, Change change) {
        FlowMod mod() {
            return change.mod();
        }
    }

    /** The rules and the table misses, highest priority first. */
    List<Rendered> render(List<Rule> rules) {
        List<Rendered> rendered = new ArrayList<>();
        Set<Integer> used = new TreeSet<>(Set.of(0));
        long tag = Placement.tag(place().id());
        for (Rule rule : rules) {
            rendered.add(render(rule, tag));
            used.add(rule.table());
            if (rule.next() instanceof Next.Goto(int target)) {
                used.add(target);
            }
        }
        // In a stage's own tables a miss passes the packet on by itself.
        for (int table : place().hasOwnTables() ? Set.<Integer>of() : used) {
            rendered.add(new Rendered("", Change.add("a table miss", place().slot(), bank, table(table), 0, Match.ANY,
                new Instructions().goTo(place().after()))));
        }
        rendered.sort(Comparator.comparingInt(rule -> -rule.mod().priority()));
        return rendered;
    }

    /** The gate's rule into this bank. */
    Change entry(List<Rule> rules) {
        return place().atGate("the stage's entry rule", bank == Kind.BANK_A ? Kind.ENTRY_A : Kind.ENTRY_B,
            Gates.ENTRY_PRIORITY, Match.ANY, new Instructions().writeMetadata(0, metadataRead(rules)).goTo(table(0)));
    }

    /** These bits are cleared as a packet enters the stage, because another stage may have set them. */
    static long metadataRead(List<Rule> rules) {
        return rules.stream().mapToLong(rule -> rule.match().mask(Field.METADATA))
            .reduce(0, (left, right) -> left | right);
    }

    private Rendered render(Rule rule, long tag) {
        int table = table(rule.table());
        int program = rule.instance() == null ? 0 : running.get(rule.instance()).id();
        byte[] match = Oxm.encode(rule.match());
        byte[] instructions = instructions(rule);
        int timeout = timeout(rule);
        Cookie cookie = new Cookie(place().slot(), bank, tag ^ Digests.of(rule.name(), table, rule.priority(), program,
            match, instructions, timeout == 0 ? "" : rule.expiry()));
        return new Rendered(rule.name(), new Change("rule '" + rule.name() + "'",
            FlowMod.add(cookie.bits(), table, rule.priority(), timeout, program, match, instructions)).in(place()));
    }

    /** An expiry beyond OpenFlow's longest timeout gets none for now; an audit adds it once it is in reach. */
    private int timeout(Rule rule) {
        Instant expiry = rule.expiry();
        if (expiry == null || expiry.isAfter(situation.now().plusSeconds(FlowMod.MAX_TIMEOUT))) {
            return 0;
        }
        return (int) Math.max(1, Math.ceilDiv(Duration.between(situation.now(), expiry).toMillis(), 1000));
    }

    private byte[] instructions(Rule rule) {
        Instructions instructions = new Instructions();
        for (Action action : rule.actions()) {
            switch (action) {
                case Action.Output(int port) -> instructions.output(port);
                case Action.Controller(int maxLength) -> instructions.controller(maxLength);
                case Action.WriteMetadata(long value, long mask) -> instructions.writeMetadata(value, mask);
                case Action.SendMaps(List<String> maps) -> {
                    if (situation.profile().has(Feature.SEND_MAPS)) {
                        instructions.sendMaps(maps.stream()
                            .mapToInt(map -> 1 << running.get(rule.instance()).instance().object().mapId(map))
                            .reduce(0, (left, right) -> left | right));
                    }
                }
            }
        }
        return (switch (rule.next()) {
            case Next.Drop drop -> instructions;
            case Next.Pass pass -> instructions.goTo(place().after());
            case Next.Goto(int target) -> instructions.goTo(table(target));
        }).toBytes();
    }

    private Placement place() {
        return situation.place();
    }

    private int table(int relative) {
        return place().bank(bank) + relative;
    }
}
