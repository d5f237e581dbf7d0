package org.oko.plugin.odl.mdsal;

import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.FluentFuture;
import com.google.common.util.concurrent.SettableFuture;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.eclipse.jdt.annotation.Nullable;
import org.opendaylight.mdsal.common.api.DataValidationFailedException;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;
import org.opendaylight.mdsal.common.api.PostCanCommitStep;
import org.opendaylight.mdsal.dom.api.DOMDataBroker;
import org.opendaylight.mdsal.dom.api.DOMDataTreeCandidate;
import org.opendaylight.mdsal.dom.api.DOMDataTreeCommitCohort;
import org.opendaylight.mdsal.dom.api.DOMDataTreeIdentifier;
import org.opendaylight.netconf.api.NetconfDocumentedException;
import org.opendaylight.yangtools.concepts.Registration;
import org.opendaylight.yangtools.yang.common.ErrorSeverity;
import org.opendaylight.yangtools.yang.common.ErrorTag;
import org.opendaylight.yangtools.yang.common.ErrorType;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.model.api.EffectiveModelContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Refuses bad config before it is committed. RESTCONF shows a refusal's own words only if a
 * {@link NetconfDocumentedException} is among its causes.
 *
 * <p>Controller 11.0.2 gives a cohort a fixed 5 s ({@code ShardDataTree.COMMIT_STEP_TIMEOUT}), and holds up every other
 * commit meanwhile. So a check that takes longer than {@link #PATIENCE} goes on outside the commit, which is turned
 * away as unfinished. A {@link RepeatingBroker} makes the commit again, until it finds the verdict ready.
 */
public final class ConfigValidator implements DOMDataTreeCommitCohort {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigValidator.class);
    private static final Duration PATIENCE = Duration.ofSeconds(2);
    private static final Executor THREADS =
        Executors.newCachedThreadPool(Thread.ofPlatform().name("oko-config-check-", 0).daemon().factory());

    private final YangInstanceIdentifier path;
    private final Consumer<DOMDataTreeCandidate> check;
    /** The checks that outlasted a commit. One that has passed stays, as another cohort may need further rounds. */
    private final Cache<Run, Boolean> late;

    /** A check under way or done, with its refusal if it made one. */
    private static final class Run {
        private final List<DOMDataTreeCandidate> changes;
        private final CompletableFuture<Optional<String>> refusal;

        Run(List<DOMDataTreeCandidate> changes, CompletableFuture<Optional<String>> refusal) {
            this.changes = changes;
            this.refusal = refusal;
        }

        boolean isAbout(List<DOMDataTreeCandidate> others) {
            return changes.size() == others.size()
                && IntStream.range(0, others.size()).allMatch(index -> same(changes.get(index), others.get(index)));
        }

        private static boolean same(DOMDataTreeCandidate one, DOMDataTreeCandidate other) {
            return one.getRootPath().equals(other.getRootPath())
                && Trees.same(one.getRootNode().dataAfter(), other.getRootNode().dataAfter())
                && Trees.same(one.getRootNode().dataBefore(), other.getRootNode().dataBefore());
        }
    }

    private ConfigValidator(YangInstanceIdentifier path, Consumer<DOMDataTreeCandidate> check, int verdictsKept) {
        this.path = path;
        this.check = check;
        late = CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(verdictsKept)
            .expireAfterWrite(Duration.ofMinutes(1)).build();
    }

    /**
     * The check sees each change that leaves data at the path, and throws to refuse it. It may be slow, may run beside
     * itself, and must judge by the data before and after alone.
     */
    public static Registration register(DOMDataBroker broker, YangInstanceIdentifier path,
            Consumer<DOMDataTreeCandidate> check) {
        return new ConfigValidator(path, check, 16).addTo(broker);
    }

    /** For a quick check of every commit of the default shard, which holds Oko's config. Its verdicts are not kept. */
    public static Registration registerForAll(DOMDataBroker broker, Consumer<DOMDataTreeCandidate> check) {
        return new ConfigValidator(YangInstanceIdentifier.of(), check, 0).addTo(broker);
    }

    /** Whether a commit was turned away only because its check is still running. */
    public static boolean isUnfinished(Throwable failure) {
        return documented(failure).filter(cause -> ErrorTag.IN_USE.equals(cause.getErrorTag())).isPresent();
    }

    /** A check's refusal in its own words, if that is why a commit failed. */
    public static Optional<RuntimeException> explain(Throwable failure) {
        return documented(failure).map(cause -> isUnfinished(cause)
            ? new IllegalStateException(cause.getMessage(), failure)
            : new IllegalArgumentException(cause.getMessage(), failure));
    }

    private static Optional<NetconfDocumentedException> documented(Throwable failure) {
        return Throwables.getCausalChain(failure).stream().filter(NetconfDocumentedException.class::isInstance)
            .map(NetconfDocumentedException.class::cast).findFirst();
    }

    private Registration addTo(DOMDataBroker broker) {
        return broker.findExtension(DOMDataBroker.CommitCohortExtension.class)
            .orElseThrow(() -> new IllegalStateException("this datastore cannot validate commits"))
            .registerCommitCohort(DOMDataTreeIdentifier.of(LogicalDatastoreType.CONFIGURATION, path), this);
    }

    @Override
    public FluentFuture<PostCanCommitStep> canCommit(Object transaction, EffectiveModelContext models,
            Collection<DOMDataTreeCandidate> candidates) {
        SettableFuture<PostCanCommitStep> answer = SettableFuture.create();
        CompletableFuture<Run> run = CompletableFuture.supplyAsync(() -> runFor(List.copyOf(candidates)), THREADS);
        run.thenCompose(found -> found.refusal).orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
            .whenComplete((refusal, timeout) -> {
                if (timeout != null) {
                    LOG.info("The check of {} goes on outside its commit", path);
                    run.thenAccept(unfinished -> late.put(unfinished, true));
                    answer.setException(failure(ErrorTag.IN_USE,
                        "The change is still being checked, and has not been made. Send it again"));
                } else if (refusal.isPresent()) {
                    run.thenAccept(late::invalidate);
                    answer.setException(failure(ErrorTag.INVALID_VALUE, refusal.orElseThrow()));
                } else {
                    run.thenAccept(passed -> late.asMap().replace(passed, true));
                    answer.set(PostCanCommitStep.NOOP);
                }
            });
        return FluentFuture.from(answer);
    }

    private Run runFor(List<DOMDataTreeCandidate> changes) {
        late.cleanUp();
        return late.asMap().keySet().stream().filter(known -> known.isAbout(changes)).findAny().orElseGet(() ->
            new Run(changes, CompletableFuture.runAsync(() -> changes.stream()
                .filter(change -> change.getRootNode().dataAfter() != null).forEach(check), THREADS)
                .handle((passed, failure) -> refusal(failure))));
    }

    private Optional<String> refusal(@Nullable Throwable wrapped) {
        return Optional.ofNullable(wrapped).map(failure -> {
            Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
            if (cause instanceof IllegalArgumentException) {
                return String.valueOf(cause.getMessage());
            }
            LOG.warn("The check of {} failed", path, cause);
            return "the config cannot be used: " + cause;
        });
    }

    private Exception failure(ErrorTag tag, String message) {
        return new DataValidationFailedException(YangInstanceIdentifier.class, path, message,
            new NetconfDocumentedException(message, ErrorType.APPLICATION, tag, ErrorSeverity.ERROR));
    }
}
