package org.oko.plugin.northbound.deploy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.plugin.api.Members;
import org.oko.plugin.api.SwitchStatus;
import org.oko.plugin.northbound.model.Deployment;
import org.oko.plugin.northbound.model.DeploymentState;
import org.oko.plugin.northbound.model.DeploymentState.OnSwitch;
import org.oko.plugin.northbound.model.Questions;
import org.oko.plugin.northbound.model.Status;
import org.oko.plugin.northbound.model.Store;
import org.oko.plugin.northbound.model.SwitchState;
import org.oko.plugin.northbound.rules.Release;
import org.oko.plugin.northbound.rules.Releases;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the operational state: each node that of its own switches, and the leader that of the deployments. Each pass
 * writes only the difference to the datastore, so a failed write or a change of owner is put right by the next one.
 */
public final class StateWriter implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StateWriter.class);
    private static final Duration SWEEP = Duration.ofSeconds(5);
    private static final Duration LEAST_PAUSE = Duration.ofMillis(10);
    private static final Duration MOST_PAUSE = Duration.ofSeconds(1);
    /** A pass looks at every switch, so with many it rests this many times as long as it worked. */
    private static final int REST = 10;

    private final Store store;
    private final StateView view;
    private final Members members;
    private final Questions questions;
    private final Supplier<List<SwitchState>> own;
    private final ScheduledExecutorService thread =
        Executors.newSingleThreadScheduledExecutor(Thread.ofPlatform().name("oko-state").daemon().factory());
    private final AtomicBoolean due = new AtomicBoolean();
    private volatile @Nullable Releases config;
    private volatile long pauseNanos = LEAST_PAUSE.toNanos();

    public StateWriter(Store store, StateView view, Members members, Questions questions,
            Supplier<List<SwitchState>> own) {
        this.store = store;
        this.view = view;
        this.members = members;
        this.questions = questions;
        this.own = own;
        questions.answer("member", String.class, question -> members.self());
        thread.scheduleWithFixedDelay(() -> pass(true), SWEEP.toMillis(), SWEEP.toMillis(), TimeUnit.MILLISECONDS);
    }

    public void configure(Releases next) {
        config = next;
        wake();
    }

    public synchronized void wake() {
        if (!thread.isShutdown() && due.compareAndSet(false, true)) {
            thread.schedule(() -> {
                due.set(false);
                pass(false);
            }, pauseNanos, TimeUnit.NANOSECONDS);
        }
    }

    private void pass(boolean sweep) {
        try {
            Map<String, SwitchState> stored = view.switches();
            Map<String, SwitchState> switches = new HashMap<>(stored);
            switches.values().removeIf(state -> state.node().equals(members.self()));
            if (sweep && members.isLeader() && !switches.isEmpty()) {
                // A node that died could not withdraw its switches.
                List<String> alive = questions.askAll("member", "", String.class);
                switches.values().removeIf(state -> !alive.contains(state.node()));
            }
            long start = System.nanoTime();
            own.get().forEach(state -> switches.put(state.id(), state));
            List<Store.Edit> edits = difference("switch", "id", stored, switches);
            Releases known = config;
            if (known != null && members.isLeader()) {
                edits.addAll(difference("deployment", "name", view.deployments(), deployments(known, switches)));
            }
            pauseNanos = Math.clamp(REST * (System.nanoTime() - start), LEAST_PAUSE.toNanos(), MOST_PAUSE.toNanos());
            if (!edits.isEmpty()) {
                store.editState(edits);
            }
        } catch (RuntimeException e) {
            LOG.warn("The operational state was not written, and will be tried again: {}", e.toString());
        }
    }

    private static <T> List<Store.Edit> difference(String list, String keyLeaf, Map<String, T> stored,
            Map<String, T> wanted) {
        List<Store.Edit> edits = new ArrayList<>();
        stored.keySet().stream().filter(key -> !wanted.containsKey(key))
            .forEach(key -> edits.add(Store.Edit.delete(list, keyLeaf, key)));
        wanted.forEach((key, value) -> {
            if (!value.equals(stored.get(key))) {
                edits.add(Store.Edit.put(list, keyLeaf, key, value));
            }
        });
        return edits;
    }

    /** Each deployment on the switches that report it, and on those that it names but that are not connected. */
    private static Map<String, DeploymentState> deployments(Releases releases, Map<String, SwitchState> switches) {
        Map<String, List<OnSwitch>> found = new HashMap<>();
        Set<String> ids = new HashSet<>(switches.keySet());
        for (Deployment deployment : releases.config().deploymentsAndCandidates()) {
            found.put(deployment.name(), new ArrayList<>());
            ids.addAll(deployment.switches());
        }
        for (String id : ids) {
            SwitchState state = switches.get(id);
            Map<String, Release> wanted = releases.on(id);
            wanted.forEach((name, release) -> {
                if (!release.deployment().switches().isEmpty() || state != null && state.is(SwitchStatus.State.READY)) {
                    found.get(name).add(StateView.standing(release, id, state));
                }
            });
            for (SwitchState.Progress left : state == null ? List.<SwitchState.Progress>of() : state.deployments()) {
                if (!wanted.containsKey(left.name())) {
                    found.computeIfAbsent(left.name(), name -> new ArrayList<>())
                        .add(new OnSwitch(id, Status.PENDING, left.version(), "being removed"));
                }
            }
        }
        return found.entrySet().stream().collect(
            Collectors.toMap(Map.Entry::getKey, entry -> DeploymentState.of(entry.getKey(), entry.getValue())));
    }

    @Override
    public synchronized void close() {
        thread.shutdownNow();
    }
}
