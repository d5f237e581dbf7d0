package org.oko.plugin.odl.mdsal;

import com.google.common.util.concurrent.FluentFuture;
import com.google.common.util.concurrent.Futures;
import java.util.Collection;
import java.util.function.Consumer;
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
 * Refuses bad config inside its commit. RESTCONF shows a refusal's own words, with status 400, only if a
 * {@link NetconfDocumentedException} is among its causes.
 */
public record ConfigValidator(Consumer<DOMDataTreeCandidate> check) implements DOMDataTreeCommitCohort {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigValidator.class);

    /** The check sees each change that leaves data at the path, and throws to refuse it. */
    public static Registration register(DOMDataBroker broker, YangInstanceIdentifier path,
            Consumer<DOMDataTreeCandidate> check) {
        var cohorts = broker.findExtension(DOMDataBroker.CommitCohortExtension.class)
            .orElseThrow(() -> new IllegalStateException("this datastore cannot validate commits"));
        return cohorts.registerCommitCohort(
            DOMDataTreeIdentifier.of(LogicalDatastoreType.CONFIGURATION, path), new ConfigValidator(check));
    }

    @Override
    public FluentFuture<PostCanCommitStep> canCommit(Object transaction, EffectiveModelContext models,
            Collection<DOMDataTreeCandidate> candidates) {
        for (DOMDataTreeCandidate candidate : candidates) {
            try {
                if (candidate.getRootNode().dataAfter() != null) {
                    check.accept(candidate);
                }
            } catch (IllegalArgumentException e) {
                return refuse(candidate, String.valueOf(e.getMessage()));
            } catch (RuntimeException e) {
                LOG.warn("The check of {} failed", candidate.getRootPath(), e);
                return refuse(candidate, "the config cannot be used: " + e);
            }
        }
        return PostCanCommitStep.NOOP_SUCCESSFUL_FUTURE;
    }

    private static FluentFuture<PostCanCommitStep> refuse(DOMDataTreeCandidate candidate, String message) {
        return FluentFuture.from(Futures.immediateFailedFuture(new DataValidationFailedException(
            YangInstanceIdentifier.class, candidate.getRootPath().path(), message, new NetconfDocumentedException(
                message, ErrorType.APPLICATION, ErrorTag.INVALID_VALUE, ErrorSeverity.ERROR))));
    }
}
