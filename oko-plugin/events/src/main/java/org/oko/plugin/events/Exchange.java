package org.oko.plugin.events;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Futures;
import org.oko.app.Json;
import org.oko.plugin.events.ledger.Census;
import org.oko.plugin.events.ledger.Dispatcher;
import org.oko.plugin.events.ledger.Findings;
import org.oko.plugin.events.ledger.Ledger;
import org.oko.plugin.events.ledger.Notice;
import org.oko.plugin.events.ledger.Report;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ClusterQuery;

/**
 * Has one node send for the cluster, without the datastore. Of the nodes that answer each other, the one with the first
 * name asks all for their findings, and gives them the new ledger. That need not be the leader: a minority has none,
 * and in an upgrade the leader may be of a release without events.
 */
final class Exchange {
    /** A node that was asked leaves the asking to the other for this many of its own turns. */
    private static final int TURNS_TO_WAIT = 4;

    private final App app;
    private final String self;
    private final Findings findings;
    private final LongSupplier clock;
    private final Consumer<Ledger> adopted;
    private final BiConsumer<List<Notice>, Ledger> send;
    private final ClusterQuery<Poll, Answer> nodes;
    private Ledger ledger;
    private @Nullable Ledger announced;
    /** Only while this node sends. */
    private @Nullable Dispatcher dispatcher;
    private int turnsToWait;
    private boolean someoneLags;

    /** The ledger comes along only if some node may lack it. */
    record Poll(String from, Ledger.Version version, @Nullable Ledger ledger) {
    }

    /** The ledger comes along only if it is later than the asker's. */
    record Answer(Report report, List<String> switches, boolean leader, Ledger.Version version,
            @Nullable Ledger ledger) {
    }

    /**
     * Begins to answer other nodes. Neither listener may block.
     *
     * @param adopted hears of each new ledger of the cluster
     * @param send gets the notices of each round in which this node is the sender
     */
    Exchange(App app, Findings findings, Ledger saved, LongSupplier clock, Consumer<Ledger> adopted,
            BiConsumer<List<Notice>, Ledger> send) {
        this.app = app;
        this.self = app.members().self();
        this.findings = findings;
        this.ledger = saved;
        this.clock = clock;
        this.adopted = adopted;
        this.send = send;
        nodes = app.query("events/poll", Json.FIELDS, Poll.class, Answer.class, this::answer);
    }

    /** Waits for the other nodes. */
    void turn() {
        if (isMyTurn()) {
            ClusterQuery.Answers<Answer> answers = nodes.askAll(poll());
            if (dispatch(answers.byNode(), census(answers))) {
                // At once, since a successor would send again what it has not heard of.
                nodes.askAll(poll());
            }
        }
    }

    private synchronized boolean isMyTurn() {
        turnsToWait = Math.max(0, turnsToWait - 1);
        return turnsToWait == 0;
    }

    private synchronized Poll poll() {
        return new Poll(self, ledger.version(), someoneLags ? ledger : null);
    }

    private Answer answer(Poll poll) {
        List<String> switches = app.oko().switches().stream().map(device -> device.id().toString()).toList();
        boolean leader = app.members().isLeader();
        synchronized (this) {
            consider(poll.ledger);
            if (poll.from.compareTo(self) < 0) {
                turnsToWait = TURNS_TO_WAIT;
                dispatcher = null;
                if (poll.version.equals(ledger.version())) {
                    announce();
                }
            }
            return new Answer(findings.report(), switches, leader, ledger.version(),
                ledger.version().isAfter(poll.version) ? ledger : null);
        }
    }

    private Census census(ClusterQuery.Answers<Answer> answers) {
        Collection<Answer> all = answers.byNode().values();
        Set<String> answered = Set.copyOf(answers.byNode().keySet());
        boolean majority = all.stream().anyMatch(Answer::leader);
        // Every release answers this question, so it finds the silent nodes that may own switches.
        boolean complete = majority && (answers.silent().isEmpty()
            || Futures.await(app.members().askAll("oko:member", Json.YANG.bytes(""))).answers().stream()
                .allMatch(alive -> answered.contains(alive.member())));
        return new Census(answered, all.stream().flatMap(answer -> answer.switches.stream())
            .collect(Collectors.toSet()), majority, complete);
    }

    /** Returns whether other nodes lack the ledger now. */
    private synchronized boolean dispatch(Map<String, Answer> answers, Census census) {
        // A node with an earlier name may have asked meanwhile, and been given the ledger as it is.
        if (turnsToWait > 0 || answers.keySet().stream().anyMatch(node -> node.compareTo(self) < 0)) {
            dispatcher = null;
            return false;
        }
        Map<String, Report> reports = new TreeMap<>();
        answers.forEach((node, answer) -> {
            consider(answer.ledger);
            reports.put(node, answer.report);
        });
        Dispatcher sending = Objects.requireNonNullElseGet(dispatcher, () -> new Dispatcher(self));
        dispatcher = sending;
        Dispatcher.Outcome outcome = sending.round(ledger, reports, census, clock.getAsLong());
        ledger = outcome.ledger();
        send.accept(outcome.notices(), ledger);
        announce();
        Ledger.Version version = ledger.version();
        someoneLags = answers.entrySet().stream()
            .anyMatch(node -> !node.getKey().equals(self) && !node.getValue().version.equals(version));
        return someoneLags;
    }

    private void consider(@Nullable Ledger other) {
        if (other != null && other.version().isAfter(ledger.version())) {
            ledger = other;
        }
    }

    /** Only once the ledger is known to be the cluster's: the one from this node's disk may be old. */
    private void announce() {
        if (announced != ledger) {
            announced = ledger;
            findings.settle(ledger, self);
            adopted.accept(ledger);
        }
    }
}
