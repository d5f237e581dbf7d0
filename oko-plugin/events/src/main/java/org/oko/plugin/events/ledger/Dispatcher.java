package org.oko.plugin.events.ledger;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.oko.plugin.api.Event;
import org.oko.plugin.events.ledger.Ledger.Alarm;
import org.oko.plugin.events.ledger.Notice.State;

/** Decides what the sinks are told, on the one node that sends. A node that begins to send makes a new one. */
public final class Dispatcher {
    public static final Event.Kind SWITCH_GONE = Event.Kind.alarm("switch-gone", Event.Severity.CRITICAL);
    public static final Event.Kind SUPPRESSED = Event.Kind.oneOff("events-suppressed", Event.Severity.WARNING);
    public static final long LAPSE_MS = 600_000;

    static final int MAX_ALARMS_OF_A_KIND = 1000;
    static final int MAX_RECENT = 500;
    /** An attack's figures change all the time, and each change is copied to every node and disk. */
    static final long UPDATE_MS = 5000;
    static final long ECHO_MS = 30_000;

    private final String self;
    private final Allowance allowance = new Allowance();
    private final Absences absences = new Absences();
    private final Map<Event.Key, Long> unconfirmedSince = new HashMap<>();

    /** The ledger is the one before if nothing has changed. */
    public record Outcome(Ledger ledger, List<Notice> notices) {
    }

    public Dispatcher(String self) {
        this.self = self;
    }

    /** The reports are by the name of their node. */
    public Outcome round(Ledger before, Map<String, Report> reports, Census census, long now) {
        Round round = new Round(before, now);
        reports.forEach((node, report) -> report.raised().forEach(alarm -> round.claim(node, alarm)));
        reports.forEach(round::takeSteps);
        round.countSwitches(census);
        round.followClaims();
        allowance.summaries(now).forEach(summary -> round.notices.add(Notice.told(now, self, summary)));
        return round.outcome(census.majority());
    }

    private record Claim(String node, Event event) {
    }

    private final class Round {
        private final Ledger before;
        private final long now;
        private final Map<Event.Key, Alarm> alarms = new LinkedHashMap<>();
        private final Map<String, Integer> alarmsOfKind = new HashMap<>();
        private final Map<Event.Key, Claim> claims = new LinkedHashMap<>();
        private final List<Notice> notices = new ArrayList<>();
        private final Set<String> switches;
        private final Map<String, Report.Position> taken;

        Round(Ledger before, long now) {
            this.before = before;
            this.now = now;
            before.alarms().forEach(this::add);
            switches = new TreeSet<>(before.switches());
            taken = new HashMap<>(before.taken());
        }

        /** Of several nodes, the one that raised the alarm keeps speaking for it. */
        void claim(String node, Event event) {
            Alarm known = alarms.get(event.key());
            if (!claims.containsKey(event.key()) || known != null && known.node().equals(node)) {
                claims.put(event.key(), new Claim(node, event));
            }
        }

        void takeSteps(String node, Report report) {
            Report.Position last = taken.get(node);
            for (Report.Step step : report.steps()) {
                if (last == null || !last.run().equals(report.run()) || step.number() > last.number()) {
                    take(node, step);
                    taken.put(node, new Report.Position(report.run(), step.number()));
                }
            }
        }

        private void take(String node, Report.Step step) {
            Event event = step.event();
            if (step.verb() == State.CLEARED) {
                if (event.kind().equals(SWITCH_GONE)) {
                    switches.remove(event.subject().getOrDefault("switch", ""));
                }
                if (!claims.containsKey(event.key())) {
                    clear(event, step.time());
                }
            } else if (step.verb() == State.RAISED) {
                // One that still stands is only put off, until its kind has an allowance again.
                if (!raise(node, event, step.time()) && !claims.containsKey(event.key())) {
                    allowance.suppressed(event.kind(), now);
                }
            } else if (!isEcho(node, step)) {
                if (allowance.take(event.kind(), now)) {
                    notices.add(Notice.told(step.time(), node, event));
                } else {
                    allowance.suppressed(event.kind(), now);
                }
            }
        }

        /** Each node sees a mitigation reach its own switches, and that is one piece of news. */
        private boolean isEcho(String node, Report.Step step) {
            return Stream.concat(before.recent().stream(), notices.stream()).anyMatch(told -> !told.node().equals(node)
                && Math.abs(step.time() - told.time()) < ECHO_MS && told.event().key().equals(step.event().key()));
        }

        void countSwitches(Census census) {
            switches.addAll(census.switches());
            absences.observe(switches, census, now);
            Set<String> alarmed = new HashSet<>();
            alarms.keySet().stream().filter(key -> key.kind().equals(SWITCH_GONE.name()))
                .forEach(key -> alarmed.add(key.subject().get("switch")));
            for (String id : switches) {
                if (census.switches().contains(id)) {
                    if (alarmed.contains(id)) {
                        clear(SWITCH_GONE.about("switch", id).saying(id + " is connected again"), now);
                    }
                } else if (alarmed.contains(id) || absences.isGone(id, now)) {
                    claim(self, SWITCH_GONE.about("switch", id).saying(id + " is connected to no node as an Oko "
                        + "switch. If that is for good, run oko:forget-switch"));
                }
            }
        }

        void followClaims() {
            claims.values().forEach(claim -> raise(claim.node, claim.event, now));
            unconfirmedSince.keySet().removeIf(key -> claims.containsKey(key) || !alarms.containsKey(key));
            for (Alarm alarm : List.copyOf(alarms.values())) {
                Event.Key key = alarm.event().key();
                Claim claim = claims.get(key);
                if (claim != null) {
                    boolean update = !claim.event.equals(alarm.event()) && Math.abs(now - alarm.updated()) >= UPDATE_MS;
                    alarms.put(key, new Alarm(update ? claim.event : alarm.event(), claim.node, alarm.since(),
                        update ? now : alarm.updated(), true));
                } else if (now - unconfirmedSince.computeIfAbsent(key, absent -> now) < LAPSE_MS) {
                    alarms.put(key, new Alarm(alarm.event(), alarm.node(), alarm.since(), alarm.updated(), false));
                } else {
                    end(alarm, State.LAPSED, alarm.event().saying("Nothing watches this any more, so it is not known "
                        + "whether it is over: " + alarm.event().message()), now);
                }
            }
        }

        /** Returns whether the alarm stands now. */
        private boolean raise(String node, Event event, long time) {
            if (!alarms.containsKey(event.key())
                    && alarmsOfKind.getOrDefault(event.kind().name(), 0) < MAX_ALARMS_OF_A_KIND
                    && allowance.take(event.kind(), now)) {
                add(new Alarm(event, node, time, now, true));
                notices.add(Notice.of(State.RAISED, time, time, node, event));
            }
            return alarms.containsKey(event.key());
        }

        private void add(Alarm alarm) {
            alarms.put(alarm.event().key(), alarm);
            alarmsOfKind.merge(alarm.event().kind().name(), 1, Integer::sum);
        }

        private void clear(Event ending, long time) {
            Alarm alarm = alarms.get(ending.key());
            if (alarm != null) {
                Event last = alarm.event();
                end(alarm, State.CLEARED, new Event(last.kind(), last.subject(),
                    ending.message().isEmpty() ? last.message() : ending.message(),
                    ending.details().isEmpty() ? last.details() : ending.details(),
                    ending.figures().isEmpty() ? last.figures() : ending.figures()), time);
            }
        }

        /** The clocks of two nodes may differ, and Alertmanager refuses an end before the start. */
        private void end(Alarm alarm, State how, Event ending, long time) {
            alarms.remove(alarm.event().key());
            alarmsOfKind.merge(alarm.event().kind().name(), -1, Integer::sum);
            notices.add(Notice.of(how, Math.max(time, alarm.since()), alarm.since(), alarm.node(), ending));
        }

        Outcome outcome(boolean majority) {
            List<Alarm> standing = List.copyOf(alarms.values());
            if (notices.isEmpty() && standing.equals(before.alarms()) && switches.equals(before.switches())
                    && taken.equals(before.taken())) {
                return new Outcome(before, List.of());
            }
            List<Notice> recent = Stream.concat(before.recent().stream(), notices.stream())
                .skip(Math.max(0, before.recent().size() + notices.size() - MAX_RECENT)).toList();
            return new Outcome(new Ledger(before.version().next(majority, self), standing, recent, switches, taken),
                notices);
        }
    }
}
