package org.oko.compiler.core;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Finding;
import org.oko.bpf.RefusedException;
import org.oko.bpf.SourceLine;
import org.oko.bpf.Target;
import org.oko.bpf.Verdict;
import org.oko.bpf.Verifier;
import org.oko.compiler.core.CompileException.Reason;
import org.oko.compiler.core.direct.DirectBackend;

/** Makes verified programs. The same input gives the same bytes. Safe for use by several threads. */
public final class Compiler {
    /** How signatures become bytecode. */
    public enum Backend { DIRECT, CLANG }

    private final Clang clang;

    public Compiler() {
        this(new Clang());
    }

    public Compiler(Clang clang) {
        this.clang = clang;
    }

    public Compiled compile(SignatureSet set, Target target, Backend backend) throws CompileException {
        if (backend == Backend.CLANG) {
            return compile(CSource.of("signatures.c", CBackend.write(set)), Map.of(), target);
        }
        return explained(() -> {
            DirectBackend.Result result = DirectBackend.write(set, target);
            return new Compiled(Verifier.prepare(result.object(), target), result.useless().stream()
                .map(rule -> new Diagnostic("", 0, 0, "warning", "no " + (set.synAck() ? "SYN+ACK" : "SYN")
                    + " can reach signature " + (rule + 1) + " (" + set.rules().get(rule).signature()
                    + "): it contradicts itself, or earlier ones cover it")).toList());
        });
    }

    /** Compiles C, and gives its {@code const volatile} globals the values in {@code constants}. */
    public Compiled compile(CSource source, Map<String, Long> constants, Target target) throws CompileException {
        Clang.Output output = clang.compile(source, target == Target.UPSTREAM);
        return new Compiled(variant(output.elf(), constants, target).object(), output.warnings());
    }

    /**
     * Compiles C into an object from which {@link #variant} makes programs. It is verified for the target, but lacks
     * the upstream work-arounds, which fold the constants into the code.
     */
    public Compiled template(CSource source, Target target) throws CompileException {
        Clang.Output output = clang.compile(source, target == Target.UPSTREAM);
        variant(output.elf(), Map.of(), target);
        return new Compiled(BpfObject.parse(output.elf()).compact(), output.warnings());
    }

    /** Changes the constants of an object without compiling it again, and makes it ready for the target. */
    public Compiled variant(byte[] elf, Map<String, Long> constants, Target target) throws CompileException {
        return explained(() -> {
            BpfObject object = BpfObject.parse(elf);
            return new Compiled(Verifier.prepare(constants.isEmpty() ? object : object.withConstants(constants),
                target), List.of());
        });
    }

    private static Compiled explained(Supplier<Compiled> work) throws CompileException {
        try {
            return work.get();
        } catch (RefusedException e) {
            throw new CompileException(Reason.REFUSED, diagnostics(e.verdict()));
        } catch (BpfException e) {
            throw new CompileException(Reason.INVALID, e.getMessage());
        }
    }

    /** A verifier's findings in the form of clang's, the refusal first. */
    public static List<Diagnostic> diagnostics(Verdict verdict) {
        return Stream.concat(Stream.ofNullable(verdict.refusal()).map(finding -> diagnostic(finding, "error")),
            verdict.warnings().stream().map(finding -> diagnostic(finding, "warning"))).toList();
    }

    private static Diagnostic diagnostic(Finding finding, String severity) {
        SourceLine source = finding.source();
        if (source == null) {
            return new Diagnostic("", 0, 0, severity, finding.text());
        }
        String place = source.file() + ":" + source.line() + ": ";
        String text = finding.text();
        return new Diagnostic(source.file().replaceFirst("^(\\./)+", ""), source.line(), source.column(), severity,
            text.startsWith(place) ? text.substring(place.length()) : text);
    }
}
