package org.oko.antiddos.core.engine;

import java.util.concurrent.CompletableFuture;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Target;
import org.oko.p0f.Signature;

/** The compiler service. */
@FunctionalInterface
public interface FilterCompiler {
    /** A program that matches the signature's SYNs beyond the rate, or all with a rate of 0. */
    CompletableFuture<BpfObject> compile(Signature signature, long rateLimit, Target target);
}
