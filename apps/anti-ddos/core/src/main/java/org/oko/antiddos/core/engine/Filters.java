package org.oko.antiddos.core.engine;

import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.stage.CompiledFilter;
import org.oko.bpf.Target;
import org.oko.p0f.Signature;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The compiled programs of the present mitigations, each compiled once for all switches. */
final class Filters {
    private static final Logger LOG = LoggerFactory.getLogger(Filters.class);
    /** After this the matcher stands in, and is replaced when the program comes. */
    private static final long PATIENCE_MS = 150;
    private static final long RETRY_MS = 10_000;

    private record Key(@Nullable String signature, long rateLimit, Target target) {
    }

    private static final class Order {
        private long asked;
        private boolean waiting;
        private boolean awaited = true;
        private @Nullable CompiledFilter filter;
    }

    private final FilterCompiler compiler;
    private final InstantSource clock;
    private final Executor thread;
    private final Runnable changed;
    private final Map<Key, Order> orders = new HashMap<>();

    Filters(FilterCompiler compiler, InstantSource clock, Executor thread, Runnable changed) {
        this.compiler = compiler;
        this.clock = clock;
        this.thread = thread;
        this.changed = changed;
    }

    /** The program if it is there. If not, it is ordered. */
    Optional<CompiledFilter> get(Remedy remedy, Target target) {
        return Optional.ofNullable(orders.computeIfAbsent(new Key(remedy.signature(), remedy.rateLimit(), target),
            key -> ask(key, new Order())).filter);
    }

    /** Whether a program is about to come, so that a stage built now would soon be replaced. */
    boolean isAwaited() {
        return orders.values().stream().anyMatch(order -> order.awaited);
    }

    void retain(Collection<Mitigation> mitigations) {
        orders.keySet().removeIf(key -> mitigations.stream().map(Mitigation::remedy)
            .noneMatch(remedy -> key.equals(new Key(remedy.signature(), remedy.rateLimit(), key.target()))));
    }

    void tick(long now) {
        orders.forEach((key, order) -> {
            if (order.awaited && now - order.asked >= PATIENCE_MS) {
                order.awaited = false;
                changed.run();
            } else if (order.filter == null && !order.waiting && now - order.asked >= RETRY_MS) {
                ask(key, order);
            }
        });
    }

    private Order ask(Key key, Order order) {
        order.asked = clock.millis();
        order.waiting = true;
        CompletableFuture.completedFuture(key.signature())
            .thenCompose(text -> compiler.compile(Signature.parse(text), key.rateLimit(), key.target()))
            .thenApply(CompiledFilter::new).whenCompleteAsync((filter, failure) -> {
                if (failure != null && order.awaited) {
                    LOG.warn("The matcher stands in for {}, which was not compiled: {}", key.signature(),
                        failure.getMessage());
                }
                order.filter = filter;
                order.waiting = false;
                order.awaited = false;
                changed.run();
            }, thread);
        return order;
    }
}
