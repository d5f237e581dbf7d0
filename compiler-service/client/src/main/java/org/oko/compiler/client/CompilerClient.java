package org.oko.compiler.client;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.oko.bpf.Target;

/**
 * The compiler sidecar, as an OSGi service. No call blocks. A future fails with a {@link CompilerException}, after
 * retries where they can help. Objects come back verified and ready to load on the target.
 */
public interface CompilerClient {
    /**
     * The one map of a signature program. Its key is {@code signature} (u32, the position in the request). Its value
     * has the u64 counters {@code matched} and {@code dropped}. A signature without hits has no entry.
     */
    String HITS_MAP = "hits";

    /**
     * A p0f signature for a program to match.
     *
     * @param limitPerSecond 0 makes the program match every such packet; otherwise it matches only the excess
     */
    record Entry(String signature, int limitPerSecond) {
    }

    /** One program for all entries, on SYNs or else SYN+ACKs. A packet counts for the first entry that it fits. */
    CompletableFuture<CompiledProgram> compileSignatures(List<Entry> entries, boolean synAck, Target target);

    /**
     * Compiles C against {@code oko.h}.
     *
     * @param name the file name that diagnostics use, such as {@code acl.c}
     * @param defines macros, as {@code -D} sets them
     */
    CompletableFuture<CompiledProgram> compileC(String name, String source, Map<String, String> defines, Target target);

    /**
     * As {@link #compileC}, but the object still has its {@code const volatile} constants. Set them with
     * {@code withConstants}, and pass the result through {@code Verifier.prepare} before loading it.
     */
    CompletableFuture<CompiledProgram> compileTemplate(String name, String source, Map<String, String> defines,
            Target target);

    /** Each configured sidecar, as it was last seen. */
    List<SidecarState> state();
}
