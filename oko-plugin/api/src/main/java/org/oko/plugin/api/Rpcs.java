package org.oko.plugin.api;

import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.SettableFuture;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.eclipse.jdt.annotation.Nullable;
import org.opendaylight.yangtools.yang.common.ErrorTag;
import org.opendaylight.yangtools.yang.common.ErrorType;
import org.opendaylight.yangtools.yang.common.RpcResult;
import org.opendaylight.yangtools.yang.common.RpcResultBuilder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns plain Java results and exceptions into RPC results. RESTCONF answers 400 for an
 * {@link IllegalArgumentException} or a switch's refusal, 409 for a {@link NoSuchElementException} or a switch that is
 * gone, and 500 for anything else, each with the exception's message.
 */
public final class Rpcs {
    private static final Logger LOG = LoggerFactory.getLogger(Rpcs.class);

    private Rpcs() {
    }

    /** Answers an RPC whose work ends later. */
    public static <O> ListenableFuture<RpcResult<O>> answer(Supplier<? extends CompletionStage<O>> work) {
        SettableFuture<RpcResult<O>> result = SettableFuture.create();
        CompletableFuture.completedFuture(work).thenCompose(Supplier::get).whenComplete((output, failure) ->
            result.set(failure == null ? RpcResultBuilder.success(output).build() : failed(unwrap(failure))));
        return result;
    }

    /** Answers an RPC whose work is done at once. */
    public static <O> ListenableFuture<RpcResult<O>> answerNow(Supplier<O> work) {
        return answer(() -> CompletableFuture.completedFuture(work.get()));
    }

    /** The value of an input leaf, or a refusal that names the leaf. */
    public static <T> T required(@Nullable T value, String leaf) {
        if (value == null) {
            throw new IllegalArgumentException("'" + leaf + "' is required");
        }
        return value;
    }

    /** The exception that a future really failed with. */
    public static Throwable unwrap(Throwable failure) {
        Throwable cause = failure;
        while ((cause instanceof CompletionException || cause instanceof ExecutionException)
                && cause.getCause() != null) {
            cause = cause.getCause();
        }
        return cause;
    }

    private static <O> RpcResult<O> failed(Throwable failure) {
        ErrorTag tag = switch (failure) {
            case IllegalArgumentException e -> ErrorTag.INVALID_VALUE;
            case NoSuchElementException e -> ErrorTag.DATA_MISSING;
            case SwitchException e -> switch (e.reason()) {
                case REFUSED, UNSUPPORTED -> ErrorTag.INVALID_VALUE;
                case NOT_FOUND -> ErrorTag.DATA_MISSING;
                case DISCONNECTED -> ErrorTag.RESOURCE_DENIED;
            };
            default -> {
                LOG.warn("An RPC failed", failure);
                yield ErrorTag.OPERATION_FAILED;
            }
        };
        String message = failure.getMessage() == null ? failure.toString() : failure.getMessage();
        return RpcResultBuilder.<O>failed().withError(ErrorType.APPLICATION, tag, message).build();
    }
}
