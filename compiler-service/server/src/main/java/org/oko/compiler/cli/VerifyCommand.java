package org.oko.compiler.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Disassembler;
import org.oko.bpf.Finding;
import org.oko.bpf.Target;
import org.oko.bpf.Verdict;
import org.oko.bpf.Verifier;
import org.oko.cli.Output;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Say whether a switch would load an object as it is, and why not. Exits with 1 if not.")
public final class VerifyCommand implements Callable<Integer> {
    /** What the command reports. {@code reason} is the refusal on one line. */
    record Result(String file, String target, boolean accepted, @Nullable String reason, @Nullable Finding refusal,
            List<String> warnings, @Nullable String disassembly) {
    }

    @Mixin
    private final Output output = new Output();
    @Parameters(paramLabel = "FILE.o", description = "A BPF object.")
    private Path file = Path.of("");
    @Option(names = "--target", paramLabel = "T", description = "extended (the default) or upstream.")
    private Target target = Target.EXTENDED;
    @Option(names = "--disassemble", description = "Also print the instructions.")
    private boolean disassemble;

    @Override
    public Integer call() throws IOException {
        byte[] elf = Inputs.object(file);
        Verdict verdict = Verifier.verify(elf, target);
        Finding refusal = verdict.refusal();
        String listing = disassemble ? listing(elf) : null;
        output.report(new Result(file.toString(), target.label(), verdict.accepted(),
                refusal == null ? null : refusal.text(), refusal,
                verdict.warnings().stream().map(Finding::text).toList(), listing),
            (listing == null ? "" : listing.stripTrailing() + "\n") + file + ": " + verdict.text());
        return verdict.accepted() ? 0 : 1;
    }

    private static String listing(byte[] elf) {
        try {
            return Disassembler.disassemble(BpfObject.parse(elf));
        } catch (BpfException e) {
            return "cannot disassemble: " + e.getMessage();
        }
    }
}
