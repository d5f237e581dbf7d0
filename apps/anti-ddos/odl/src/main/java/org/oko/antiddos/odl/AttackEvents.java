package org.oko.antiddos.odl;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.antiddos.core.model.Anatomy;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.Event.Type;
import org.oko.antiddos.core.model.Flood;
import org.oko.antiddos.core.model.Status;
import org.oko.app.Names;
import org.oko.app.stage.Progress;
import org.oko.plugin.api.Event;
import org.oko.plugin.api.Event.Severity;
import org.oko.plugin.api.Events;

/**
 * Gives the engine's news to the event service. An attack is one alarm for each service and direction, whichever nodes
 * see it. Belongs to the engine's thread.
 */
final class AttackEvents {
    static final Event.Kind ATTACK = Event.Kind.alarm("attack", Severity.WARNING);
    /** Long enough to find a flood again that went on over a restart or a takeover. */
    static final long REDISCOVERY_MS = 30_000;

    private static final Map<Type, Event.Kind> NEWS = Map.of(
        Type.FLASH_CROWD, Severity.INFO, Type.MITIGATION_PROPOSED, Severity.WARNING,
        Type.APPROVAL_NEEDED, Severity.CRITICAL, Type.MITIGATION_INSTALLED, Severity.INFO,
        Type.MITIGATION_REJECTED, Severity.INFO, Type.MITIGATION_WITHDRAWN, Severity.INFO,
        Type.ESCALATED, Severity.WARNING, Type.ESCALATION_REFUSED, Severity.WARNING,
        Type.ESCALATION_ENDED, Severity.INFO).entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, of -> Event.Kind.oneOff(Names.of(of.getKey()), of.getValue())));

    private final Events events;
    private final Map<Event.Key, Event> raised = new HashMap<>();
    private Map<Event.Key, Long> calmSince = Map.of();

    AttackEvents(Events events) {
        this.events = events;
    }

    static Event.Kind[] kinds() {
        return Stream.concat(Stream.of(ATTACK), NEWS.values().stream()).toArray(Event.Kind[]::new);
    }

    void announce(org.oko.antiddos.core.model.Event news) {
        Flood flood = news.flood();
        if (flood == null) {
            tell(news);
        } else if (news.type() == Type.ATTACK_STARTED) {
            raise(alarm(flood, List.of(flood.attack())));
        } else {
            Event own = alarm(flood, List.of(flood.attack()));
            Event last = raised.remove(own.key());
            // The last one has the figures of all nodes.
            events.clear((last != null && isLarger(last, own) ? last : own).saying(news.message()));
        }
    }

    /** Takes this node's floods as they are now, and the status of the cluster a moment ago. */
    void review(List<Flood> floods, Status all, long now) {
        Map<Event.Key, Event> before = new HashMap<>(raised);
        raised.clear();
        floods.forEach(flood -> raise(alarm(flood, all.attacks())));
        before.values().stream().filter(alarm -> !raised.containsKey(alarm.key())).forEach(this::end);
        endOrphans(all, now);
    }

    /** An attack whose node has forgotten it is over once its switches are watched again, and show none. */
    private void endOrphans(Status all, long now) {
        Set<String> watched = all.switches().stream().filter(device -> device.progress() == Progress.ACTIVE)
            .filter(device -> !device.blind())
            .map(Status.OfSwitch::id).collect(Collectors.toSet());
        Set<Event.Key> going = all.attacks().stream().map(attack -> about(attack).key()).collect(Collectors.toSet());
        Map<Event.Key, Long> calm = new HashMap<>();
        for (Event alarm : events.standing()) {
            if (alarm.kind().equals(ATTACK) && !going.contains(alarm.key()) && !raised.containsKey(alarm.key())
                    && watched.containsAll(List.of(alarm.details().getOrDefault("switches", "").split(" ")))) {
                long since = calmSince.getOrDefault(alarm.key(), now);
                calm.put(alarm.key(), since);
                if (now - since >= REDISCOVERY_MS) {
                    end(alarm);
                }
            }
        }
        calmSince = calm;
    }

    private void raise(Event alarm) {
        raised.put(alarm.key(), alarm);
        events.raise(alarm);
    }

    private void end(Event alarm) {
        events.clear(alarm.saying("The flood on " + alarm.subject().get("service") + " is over"));
    }

    private void tell(org.oko.antiddos.core.model.Event news) {
        Event attack = raised.values().stream()
            .filter(alarm -> alarm.details().get("attack-id").equals(news.attack())).findAny()
            .orElse(ATTACK.saying(""));
        Event told = new Event(NEWS.get(news.type()), Map.of("service", news.service()), news.message(),
            attack.details(), attack.figures()).with("vector", attack.subject().get("vector"))
            .with("attack-id", news.attack());
        String mitigation = news.mitigation();
        events.tell(mitigation == null ? told : told.about("mitigation-id", mitigation));
    }

    private static boolean isLarger(Event one, Event other) {
        return one.figures().getOrDefault("packets-per-second", 0L)
            > other.figures().getOrDefault("packets-per-second", 0L);
    }

    private static Event about(Attack attack) {
        return ATTACK.about("service", attack.service())
            .about("vector", (attack.anatomy().outbound() ? "outbound-" : "") + Names.of(attack.kind()));
    }

    /** A figure that was not measured is left out. */
    private static Event alarm(Flood flood, List<Attack> ofCluster) {
        Attack own = flood.attack();
        Attack whole = ofCluster.stream().filter(other -> about(other).equals(about(own))).reduce(Attack::merge)
            .filter(merged -> merged.peakRate() >= own.peakRate()).orElse(own);
        Event alarm = about(own).saying(whole.title())
            .with("vectors", whole.vectors().stream().map(Anatomy.Vector::name).collect(Collectors.joining(", ")))
            .with("attack-id", own.id()).with("victim", flood.victim())
            .with("victims", String.join(" ", whole.victims())).with("switches", String.join(" ", whole.switches()))
            .with("dropped-packets", whole.dropped());
        long rate = whole.peakRate();
        if (rate > 0) {
            alarm = alarm.saying(alarm.message() + " at up to " + rate + " packets a second")
                .with("packets-per-second", rate);
        }
        long bits = whole.anatomy().peakBits() > 0 ? whole.anatomy().peakBits()
            : Math.round(rate * flood.frameBytes() * Byte.SIZE);
        return bits > 0 ? alarm.with("bits-per-second", bits) : alarm;
    }
}
