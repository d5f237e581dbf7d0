package org.oko.deployments.library;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.oko.app.Futures;
import org.oko.bpf.Target;
import org.oko.compiler.client.CompiledProgram;
import org.oko.compiler.client.CompilerClient;
import org.oko.compiler.client.CompilerException;

/** Compiles with the sidecar. That the sidecar is down is not the user's mistake, and is not reported as one. */
public final class SidecarCompiler implements Compiler {
    private final CompilerClient client;

    public SidecarCompiler(CompilerClient client) {
        this.client = client;
    }

    @Override
    public byte[] compileC(String name, String source, Map<String, String> defines, Target target) {
        return elf(client.compileTemplate(name + ".c", source, defines, target));
    }

    @Override
    public byte[] compileSignatures(List<String> signatures, Target target) {
        return elf(client.compileSignatures(
            signatures.stream().map(signature -> new CompilerClient.Entry(signature, 0)).toList(), false, target));
    }

    private static byte[] elf(CompletableFuture<CompiledProgram> result) {
        try {
            return Futures.await(result).object().elf();
        } catch (CompilerException e) {
            throw e.badInput() ? new IllegalArgumentException(e.getMessage(), e) : e;
        }
    }
}
