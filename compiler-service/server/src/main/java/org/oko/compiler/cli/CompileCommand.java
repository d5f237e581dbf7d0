package org.oko.compiler.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.Target;
import org.oko.cli.BadInputException;
import org.oko.cli.Output;
import org.oko.compiler.core.CBackend;
import org.oko.compiler.core.CSource;
import org.oko.compiler.core.CompileException;
import org.oko.compiler.core.Compiled;
import org.oko.compiler.core.Compiler;
import org.oko.compiler.core.Compiler.Backend;
import org.oko.compiler.core.SignatureSet;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Compile p0f signatures or a C file to a verified BPF object.")
public final class CompileCommand implements Callable<Integer> {
    /** What the command reports. */
    record Result(String output, String target, int instructions, int bytes, String sha256, List<String> warnings) {
    }

    @Mixin
    private final Output output = new Output();
    @Parameters(arity = "0..1", paramLabel = "FILE", description = "A C file, or an object (.o) to make a variant of.")
    private @Nullable Path file;
    @Option(names = "--p0f", arity = "1..*", paramLabel = "SIG", description = "Signatures to merge into one program.")
    private List<String> signatures = new ArrayList<>();
    @Option(names = {"-o", "--output"}, required = true, paramLabel = "OUT.o", description = "The file to write.")
    private Path out = Path.of("");
    @Option(names = "--target", paramLabel = "T", description = "extended (the default) or upstream.")
    private Target target = Target.EXTENDED;
    @Option(names = "--synack", description = "Match SYN+ACKs instead of SYNs.")
    private boolean synAck;
    @Option(names = "--limit", paramLabel = "N", description = "Match only what exceeds N packets a second, for each "
        + "signature.")
    private int limit;
    @Option(names = "--backend", paramLabel = "B", description = "For signatures: direct (the default) or clang.")
    private Backend backend = Backend.DIRECT;
    @Option(names = "--emit-c", description = "Write the signatures as C instead of compiling them.")
    private boolean emitC;
    @Option(names = "-D", paramLabel = "NAME=VALUE", mapFallbackValue = "1", description = "Define a macro.")
    private Map<String, String> defines = new LinkedHashMap<>();
    @Option(names = "--set", paramLabel = "NAME=NUMBER", description = "Set a const volatile global.")
    private Map<String, String> constants = new LinkedHashMap<>();

    @Override
    public Integer call() throws IOException {
        Path source = file;
        checkOptions(source);
        if (emitC) {
            Files.writeString(out, CBackend.write(set()));
            output.report(Map.of("output", out.toString()), "wrote " + out);
            return 0;
        }
        Compiled compiled = compile(source);
        byte[] elf = compiled.object().elf();
        Files.write(out, elf);
        var result = new Result(out.toString(), target.label(), compiled.object().code().size(), elf.length,
            compiled.object().hash(), compiled.warnings().stream().map(Object::toString).toList());
        result.warnings().forEach(output::progress);
        output.report(result, out + ": " + result.instructions() + " instructions, " + elf.length
            + " bytes, verified for " + target.label());
        return 0;
    }

    private void checkOptions(@Nullable Path source) throws IOException {
        Inputs.file(out);
        if (signatures.isEmpty() == (source == null)) {
            throw new BadInputException("give either --p0f with signatures, or a file");
        }
        if (source == null && !(defines.isEmpty() && constants.isEmpty())) {
            throw new BadInputException("-D and --set go with a file, not with --p0f");
        }
        if (source != null && (synAck || emitC || limit != 0 || backend != Backend.DIRECT)) {
            throw new BadInputException("--synack, --limit, --backend and --emit-c go with --p0f");
        }
        if (source != null && Files.exists(out) && Files.isSameFile(source, out)) {
            throw new BadInputException("the output would overwrite " + source);
        }
    }

    private Compiled compile(@Nullable Path source) throws IOException {
        var compiler = new Compiler();
        try {
            if (source == null) {
                return compiler.compile(set(), target, backend);
            }
            return source.toString().endsWith(".o") ? compiler.variant(Inputs.object(source), numbers(), target)
                : compiler.compile(CSource.read(Inputs.file(source), defines), numbers(), target);
        } catch (CompileException e) {
            throw Inputs.failure(e);
        }
    }

    private SignatureSet set() {
        try {
            return new SignatureSet(signatures.stream().map(Inputs::signature)
                .map(signature -> new SignatureSet.Rule(signature, limit)).toList(), synAck);
        } catch (IllegalArgumentException e) {
            throw new BadInputException(e.getMessage());
        }
    }

    private Map<String, Long> numbers() {
        Map<String, Long> numbers = new LinkedHashMap<>();
        constants.forEach((name, value) -> {
            String digits = value.strip();
            try {
                numbers.put(name.strip(), digits.matches("0[xX].+") ? Long.parseUnsignedLong(digits.substring(2), 16)
                    : Long.parseLong(digits));
            } catch (NumberFormatException e) {
                throw new BadInputException("--set " + name + ": '" + value + "' is not a whole number");
            }
        });
        return numbers;
    }
}
