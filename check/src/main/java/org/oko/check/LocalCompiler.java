package org.oko.check;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.oko.bpf.Target;
import org.oko.compiler.client.CompiledProgram;
import org.oko.compiler.client.CompilerClient;
import org.oko.compiler.client.CompilerException;
import org.oko.compiler.client.SidecarState;
import org.oko.compiler.core.CSource;
import org.oko.compiler.core.CompileException;
import org.oko.compiler.core.Compiled;
import org.oko.compiler.core.Compiler;
import org.oko.compiler.core.Diagnostic;
import org.oko.compiler.core.SignatureSet;
import org.oko.p0f.Signature;
import org.oko.p0f.SignatureException;

/** The sidecar's compiler, in this process. */
final class LocalCompiler implements CompilerClient {
    private final Compiler compiler = new Compiler();

    private interface Work {
        Compiled run() throws CompileException;
    }

    @Override
    public CompletableFuture<CompiledProgram> compileSignatures(List<Entry> entries, boolean synAck, Target target) {
        return start(() -> {
            List<SignatureSet.Rule> rules = new ArrayList<>();
            for (Entry entry : entries) {
                try {
                    rules.add(new SignatureSet.Rule(Signature.parse(entry.signature()), entry.limitPerSecond()));
                } catch (SignatureException e) {
                    throw new CompilerException("signature " + (rules.size() + 1) + ", " + e.getMessage(), true);
                }
            }
            return compiler.compile(new SignatureSet(rules, synAck), target, Compiler.Backend.DIRECT);
        });
    }

    @Override
    public CompletableFuture<CompiledProgram> compileC(String name, String source, Map<String, String> defines,
            Target target) {
        return start(() -> compiler.compile(new CSource(name, source, Map.of(), defines), Map.of(), target));
    }

    @Override
    public CompletableFuture<CompiledProgram> compileTemplate(String name, String source, Map<String, String> defines,
            Target target) {
        return start(() -> compiler.template(new CSource(name, source, Map.of(), defines), target));
    }

    @Override
    public List<SidecarState> state() {
        return List.of();
    }

    private static CompletableFuture<CompiledProgram> start(Work work) {
        return CompletableFuture.supplyAsync(() -> {
            try {
                Compiled compiled = work.run();
                return new CompiledProgram(compiled.object(),
                    compiled.warnings().stream().map(Diagnostic::toString).toList());
            } catch (CompileException e) {
                throw new CompilerException(e.getMessage(), e.reason() != CompileException.Reason.UNAVAILABLE);
            }
        });
    }
}
