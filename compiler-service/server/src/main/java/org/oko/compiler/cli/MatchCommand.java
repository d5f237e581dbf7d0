package org.oko.compiler.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.LongSupplier;
import org.oko.bpf.Program;
import org.oko.bpf.Target;
import org.oko.cli.Output;
import org.oko.compiler.core.CompileException;
import org.oko.compiler.core.Compiled;
import org.oko.compiler.core.Compiler;
import org.oko.compiler.core.Compiler.Backend;
import org.oko.compiler.core.SignatureSet;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Compile a signature, run the bytecode on a capture, and list the frames that match.")
public final class MatchCommand implements Callable<Integer> {
    /** A program without a rate limit never asks for the time. */
    private static final LongSupplier NO_CLOCK = () -> 0;

    @Mixin
    private final Output output = new Output();
    @Parameters(index = "0", paramLabel = "SIG", description = "A p0f signature or raw_sig.")
    private String signature = "";
    @Parameters(index = "1", paramLabel = "CAPTURE", description = "A pcap or pcapng file, compressed or not.")
    private Path capture = Path.of("");
    @Option(names = "--synack", description = "Match SYN+ACKs instead of SYNs.")
    private boolean synAck;
    @Option(names = "--target", paramLabel = "T", description = "extended (the default) or upstream.")
    private Target target = Target.EXTENDED;
    @Option(names = "--backend", paramLabel = "B", description = "direct (the default) or clang.")
    private Backend backend = Backend.DIRECT;

    @Override
    public Integer call() throws IOException {
        Compiled compiled;
        try {
            compiled = new Compiler().compile(SignatureSet.of(List.of(Inputs.signature(signature)), synAck), target,
                backend);
        } catch (CompileException e) {
            throw Inputs.failure(e);
        }
        compiled.warnings().forEach(warning -> output.progress(warning.toString()));
        Program program = Program.compile(compiled.object(), Program.createMaps(compiled.object(), NO_CLOCK), NO_CLOCK);
        Inputs.eachFrame(capture, output, frame -> {
            if (program.run(frame.buffer(), 0, frame.length()) == 1) {
                output.report(Map.of("frame", frame.number()), Long.toString(frame.number()));
            }
        });
        return 0;
    }
}
