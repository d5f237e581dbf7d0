package org.oko.deployments.library;

import static org.oko.plugin.api.Rpcs.required;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Target;
import org.oko.deployments.model.Config;
import org.oko.deployments.model.ConfigStore;
import org.oko.deployments.model.Parameter;
import org.oko.deployments.model.StoredProgram;
import org.oko.plugin.api.Audit;
import org.oko.plugin.host.Edit;

/** Stores versions of programs. Nothing is stored that the verifier has not accepted for some target. */
public final class Library {
    public static final int MAX_ELF_BYTES = 1 << 20;

    /** The input of {@code load-program}. */
    public record Load(String name, @Nullable Long version, @Nullable String owner, @Nullable String description,
            @Nullable String source, @JsonProperty("signature") List<String> signatures, byte @Nullable [] elf,
            @JsonProperty("define") List<Parameter> defines) {
        public Load {
            required(name, "name");
        }
    }

    private final ConfigStore store;
    private final Compiler compiler;
    private final Variants variants;
    private final Audit audit;

    public Library(ConfigStore store, Compiler compiler, Variants variants, Audit audit) {
        this.store = store;
        this.compiler = compiler;
        this.variants = variants;
        this.audit = audit;
    }

    public ProgramSummary load(Load request) {
        StoredProgram built = build(request);
        AtomicReference<ProgramSummary> summary = new AtomicReference<>();
        store.editConfig(config -> {
            StoredProgram program = built.withVersion(version(request, built, config));
            summary.set(ProgramSummary.of(program, config));
            return List.of(Edit.put(program, "program", program.name(), program.version()));
        });
        audit.record("loaded " + built.withVersion(summary.get().version()));
        return summary.get();
    }

    public void remove(String name, long version) {
        store.editConfig(config -> {
            if (config.program(name, version).isEmpty()) {
                throw new NoSuchElementException("the library has no version " + version + " of '" + name + "'");
            }
            return List.of(Edit.delete("program", name, version));
        });
        audit.record("removed program '" + name + "' version " + version);
    }

    public List<ProgramSummary> list() {
        Config config = store.config();
        return config.programs().stream().map(program -> ProgramSummary.of(program, config)).toList();
    }

    private static long version(Load request, StoredProgram built, Config config) {
        Long asked = request.version();
        if (asked == null) {
            return config.newest(built.name())
                .map(newest -> newest.version() + (newest.equals(built.withVersion(newest.version())) ? 0 : 1))
                .orElse(1L);
        }
        config.program(built.name(), asked).filter(stored -> !stored.equals(built.withVersion(asked)))
            .ifPresent(stored -> {
                throw new IllegalArgumentException(stored + " exists with other content: use a new version");
            });
        return asked;
    }

    StoredProgram build(Load request) {
        byte[] elf = request.elf();
        boolean signatures = !request.signatures().isEmpty();
        long given = Stream.of(elf != null, signatures, request.source() != null).filter(is -> is).count();
        if (given > 1 || given == 0 && request.defines().isEmpty()) {
            throw new IllegalArgumentException("give exactly one of 'source', 'signature' and 'elf'");
        }
        if ((elf != null || signatures) && !request.defines().isEmpty()) {
            throw new IllegalArgumentException("'define' applies only to C source");
        }
        String source = given == 0 ? storedSource(request.name()) : request.source();
        Function<Target, byte[]> make;
        if (source != null) {
            make = target -> compiler.compileC(request.name(), source, Parameter.byName(request.defines()), target);
        } else if (elf != null) {
            make = target -> elf;
        } else {
            make = target -> compiler.compileSignatures(request.signatures(), target);
        }
        return new StoredProgram(request.name(), 0, request.owner(), request.description(), source,
            request.signatures(), request.defines(), builds(make));
    }

    private String storedSource(String name) {
        return store.config().newest(name).map(StoredProgram::source).orElseThrow(() ->
            new IllegalArgumentException("the library has no C source of '" + name + "' to compile again"));
    }

    /** A program that only the upstream switch's limits rule out is still of use, and says why it is ruled out. */
    private List<StoredProgram.Build> builds(Function<Target, byte[]> make) {
        StoredProgram.Build extended = verified(make, Target.EXTENDED);
        try {
            return List.of(extended, verified(make, Target.UPSTREAM));
        } catch (IllegalArgumentException e) {
            return List.of(extended, StoredProgram.Build.refused(Target.UPSTREAM, e.getMessage()));
        }
    }

    private StoredProgram.Build verified(Function<Target, byte[]> make, Target target) {
        byte[] elf = make.apply(target);
        verify(variants, elf, target);
        return StoredProgram.Build.of(target, elf);
    }

    /** Refuses an object that may not enter the library. */
    public static BpfObject verify(Variants variants, byte[] elf, Target target) {
        if (elf.length > MAX_ELF_BYTES) {
            throw new IllegalArgumentException(
                "the object has " + elf.length + " bytes, and the limit is " + MAX_ELF_BYTES);
        }
        return variants.prepare(elf, target, List.of());
    }
}
