package org.oko.plugin.events.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oko.app.Json;
import org.oko.app.Names;
import org.oko.plugin.api.Event;
import org.oko.plugin.events.ledger.Notice.State;

class DispatcherTest {
    private static final Event.Kind FULL = Event.Kind.alarm("full", Event.Severity.CRITICAL);
    private static final Event.Kind NEWS = Event.Kind.oneOff("news", Event.Severity.INFO);
    private static final Event DISK = FULL.about("disk", "1").saying("It is full").with("bytes", 7);

    private final Findings a = new Findings();
    private final Findings b = new Findings();
    private final Map<String, Findings> nodes = new TreeMap<>(Map.of("a", a, "b", b));
    private Dispatcher dispatcher = new Dispatcher("a");
    private Ledger ledger = Ledger.EMPTY;
    private Set<String> switches = Set.of();
    private boolean complete = true;
    private boolean settling = true;
    private long now = 1_000_000_000;

    private List<Notice> noticesAfter(long millis) {
        now += millis;
        Map<String, Report> reports = new TreeMap<>();
        nodes.forEach((name, node) -> reports.put(name, node.report()));
        Dispatcher.Outcome outcome =
            dispatcher.round(ledger, reports, new Census(Set.copyOf(nodes.keySet()), switches, true, complete), now);
        ledger = outcome.ledger();
        if (settling) {
            nodes.forEach((name, node) -> node.settle(ledger, name));
        }
        return outcome.notices();
    }

    private List<String> after(long millis) {
        return noticesAfter(millis).stream()
            .map(notice -> Names.of(notice.state()) + " " + notice.event().kind().name()).toList();
    }

    @Test
    void anAlarmOfTwoNodesIsSentOnceAndEndsWhenTheLastClearsIt() {
        a.raise(DISK, now);
        b.raise(DISK, now);
        assertThat(after(1)).containsExactly("raised full");
        a.clear(DISK, now);
        assertThat(after(1)).isEmpty();
        b.clear(FULL.about("disk", "1"), now);
        assertThat(noticesAfter(1)).singleElement().satisfies(notice -> {
            assertThat(notice.state()).isEqualTo(State.CLEARED);
            assertThat(notice.event()).isEqualTo(DISK);
        });
    }

    @Test
    void anAlarmThatComesAndGoesBetweenTwoRoundsIsSentOnceAlsoIfItsNodeMissesTheLedger() {
        settling = false;
        a.raise(DISK, now);
        a.clear(DISK, now);
        assertThat(after(1)).containsExactly("raised full", "cleared full");
        assertThat(after(1)).isEmpty();
    }

    @Test
    void theAlarmOfALostNodeStandsUntilAnotherConfirmsOrClearsItOrItLapses() {
        List.of("1", "2", "3").forEach(disk -> b.raise(FULL.about("disk", disk), now));
        assertThat(after(1)).hasSize(3);
        nodes.remove("b");
        assertThat(after(1)).isEmpty();
        assertThat(after(Dispatcher.LAPSE_MS - 2)).isEmpty();
        assertThat(ledger.alarms()).hasSize(3).noneMatch(Ledger.Alarm::confirmed);

        a.raise(FULL.about("disk", "1"), now);
        a.clear(FULL.about("disk", "2"), now);
        assertThat(after(1)).containsExactly("cleared full");
        assertThat(noticesAfter(1)).singleElement().satisfies(notice -> {
            assertThat(notice.state()).isEqualTo(State.LAPSED);
            assertThat(notice.event().subjectLine()).isEqualTo("disk=3");
        });
        assertThat(after(10 * Dispatcher.LAPSE_MS)).isEmpty();
        assertThat(ledger.alarms()).singleElement().matches(Ledger.Alarm::confirmed);
    }

    @Test
    void newFiguresReachTheLedgerAtAPaceAndAreNoNews() {
        a.raise(DISK, now);
        after(1);
        Ledger first = ledger;
        a.raise(DISK.with("bytes", 8), now);
        assertThat(after(1)).isEmpty();
        assertThat(ledger).isSameAs(first);
        assertThat(after(Dispatcher.UPDATE_MS)).isEmpty();
        assertThat(ledger.alarms().getFirst().event().figures()).containsEntry("bytes", 8L);
        assertThat(Json.FIELDS.read(Json.FIELDS.bytes(ledger), Ledger.class)).isEqualTo(ledger);
    }

    @Test
    void theSameNewsFromTwoNodesIsSentOnceAndFromOneNodeTwice() {
        a.tell(NEWS.about("x", "1"), now);
        b.tell(NEWS.about("x", "1"), now);
        b.tell(NEWS.about("x", "2"), now);
        assertThat(after(1)).hasSize(2);
        a.tell(NEWS.about("x", "1"), now);
        assertThat(after(1)).hasSize(1);
    }

    @Test
    void aFloodOfOneKindIsCutShortAndCountedAndSilencesNoOther() {
        long taken = IntStream.range(0, 5000).filter(count -> a.tell(NEWS.saying("again"), now)).count();
        a.raise(DISK, now);
        assertThat(taken).isEqualTo(2000);
        assertThat(after(1)).hasSize(Allowance.BURST + 1).endsWith("raised full");
        assertThat(noticesAfter(Allowance.SUMMARY_MS)).singleElement().extracting(notice -> notice.event().figures())
            .isEqualTo(Map.of("events", taken - Allowance.BURST));
    }

    @Test
    void aFloodOfAlarmsIsPutOffAndBounded() {
        IntStream.range(0, 3000).forEach(disk -> (disk % 2 == 0 ? a : b).raise(FULL.about("disk", "" + disk), now));
        assertThat(after(1)).hasSize(Allowance.BURST);
        assertThat(after(10 * Allowance.REFILL_MS)).hasSize(10);
        IntStream.range(0, 10).forEach(round -> after(Allowance.BURST * Allowance.REFILL_MS));
        assertThat(ledger.alarms()).hasSize(Dispatcher.MAX_ALARMS_OF_A_KIND);
        assertThat(ledger.recent()).hasSize(Dispatcher.MAX_RECENT);
    }

    @Test
    void aSwitchIsGoneOnlyOnceItHasHadTimeToFindAnotherNode() {
        switches = Set.of("openflow:1");
        after(1);
        after(Absences.SETTLE_MS);
        switches = Set.of();
        assertThat(after(1)).isEmpty();
        assertThat(after(Absences.AWAY_MS - 1)).isEmpty();
        nodes.remove("b");
        assertThat(after(1)).as("a takeover may be under way").isEmpty();
        complete = false;
        assertThat(after(Absences.SETTLE_MS)).as("a node of an earlier release may have it").isEmpty();
        complete = true;
        assertThat(after(Absences.SETTLE_MS)).containsExactly("raised switch-gone");

        dispatcher = new Dispatcher("a");
        assertThat(after(1)).isEmpty();
        assertThat(after(2 * Dispatcher.LAPSE_MS)).isEmpty();
        switches = Set.of("openflow:1");
        assertThat(after(1)).containsExactly("cleared switch-gone");
    }

    @Test
    void whateverNodesDoAndSufferRaisedAndEndedTakeTurnsAndNothingThatStandsEnds() {
        Random random = new Random(14);
        Map<String, Set<Event>> truth = new HashMap<>(Map.of("a", new HashSet<>(), "b", new HashSet<>()));
        Set<Event> told = new HashSet<>();
        List<State> seen = new ArrayList<>();
        for (int step = 0; step < 5000; step++) {
            String node = random.nextBoolean() ? "a" : "b";
            Event alarm = FULL.about("disk", "" + random.nextInt(4));
            switch (random.nextInt(12)) {
                case 0, 1 -> {
                    nodes.get(node).raise(alarm, now);
                    truth.get(node).add(alarm);
                }
                case 2, 3, 4 -> {
                    nodes.get(node).clear(alarm, now);
                    truth.get(node).remove(alarm);
                }
                case 5 -> {
                    nodes.put(node, new Findings());
                    truth.get(node).clear();
                }
                case 6 -> dispatcher = new Dispatcher(node);
                default -> {
                    settling = random.nextInt(4) > 0;
                    List<Event> standing = truth.values().stream().flatMap(Set::stream).toList();
                    for (Notice notice : noticesAfter(random.nextLong(Dispatcher.LAPSE_MS / 2))) {
                        Event about = FULL.about("disk", notice.event().subject().get("disk"));
                        seen.add(notice.state());
                        assertThat(notice.state() == State.RAISED ? told.add(about)
                            : told.remove(about) && !standing.contains(about)).as("step " + step).isTrue();
                    }
                    assertThat(told.containsAll(standing)).as("step " + step).isTrue();
                }
            }
        }
        assertThat(seen).contains(State.RAISED, State.CLEARED, State.LAPSED);
    }
}
