package org.oko.plugin.api;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.opendaylight.yangtools.concepts.Registration;

/**
 * Questions to the nodes of the cluster, for data that lives only on the node that owns a switch. A lone controller is
 * a cluster of one. An OSGi service.
 */
public interface Members {
    /** The most bytes in a question or an answer. */
    int MAX_BYTES = 32 << 20;

    /** One node's answer. */
    record Answer(String member, byte[] body) {
    }

    /**
     * The answers to one question.
     *
     * @param silent the nodes that did not answer in time, or have no such handler
     */
    record Answers(List<Answer> answers, List<String> silent) {
    }

    /** The name of this node. */
    String self();

    /** Whether this node leads the cluster now, for work that one node should do. Never true in a minority. */
    boolean isLeader();

    /** Answers questions of this name on this node. */
    Registration register(String name, Function<byte[], CompletableFuture<byte[]>> handler);

    /**
     * Asks every reachable node, this one too. If a handler fails, so does the result: an
     * {@link IllegalArgumentException}, a {@link java.util.NoSuchElementException} and a {@link SwitchException} keep
     * their type and message across nodes.
     */
    CompletableFuture<Answers> askAll(String name, byte[] question);

    /**
     * Asks the node that owns an Oko switch. Fails as {@link #askAll} does, and with a
     * {@link java.util.NoSuchElementException} if no node owns it.
     */
    CompletableFuture<byte[]> askOwner(SwitchId id, String name, byte[] question);
}
