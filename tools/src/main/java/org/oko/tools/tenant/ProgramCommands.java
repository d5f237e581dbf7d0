package org.oko.tools.tenant;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.cli.BadInputException;
import org.oko.compiler.core.CSource;
import org.oko.compiler.core.CompileException;
import org.oko.compiler.core.Headers;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The subcommands for a tenant's programs. */
final class ProgramCommands {
    private static final byte[] ELF = {0x7f, 'E', 'L', 'F'};
    private static final int MAX_FILE = 1 << 20;

    private ProgramCommands() {
    }

    abstract static class Attaching extends TenantCall {
        @Parameters(index = "0", paramLabel = "NAME", description = "The program.")
        String name = "";

        @Option(names = "--direction", paramLabel = "WHICH",
            description = "inbound, outbound, both or none. A new program gets inbound.")
        private Optional<String> direction = Optional.empty();

        @Option(names = "--on-match", paramLabel = "WHAT", description = "drop or pass. A new program gets drop.")
        private Optional<String> onMatch = Optional.empty();

        final ObjectNode attachment() {
            return input().put("name", name)
                .put("direction", oneOf("--direction", direction, "inbound", "outbound", "both", "none"))
                .put("on-match", oneOf("--on-match", onMatch, "drop", "pass"));
        }

        private static @Nullable String oneOf(String option, Optional<String> given, String... choices) {
            if (given.filter(word -> !List.of(choices).contains(word)).isPresent()) {
                throw new BadInputException(option + " is one of " + List.of(choices) + ", not '" + given.get() + "'");
            }
            return given.orElse(null);
        }
    }

    @Command(name = "load", description = "Load a program, or replace the one of that name and keep its maps.")
    static final class Load extends Attaching {
        @Parameters(index = "1", paramLabel = "FILE", description = "One C file, or an object from 'oko compile'.")
        private Path file = Path.of("");

        @Option(names = "-D", paramLabel = "NAME=VALUE", mapFallbackValue = "1", description = "Define a macro.")
        private Map<String, String> defines = new TreeMap<>();

        @Option(names = "--drop-kept", description = "Let kept entries go whose map the new program lacks.")
        private boolean dropKept;

        @Override
        protected void run() throws IOException {
            if (Files.isDirectory(file) || Files.size(file) > MAX_FILE) {
                throw new BadInputException(file + " is no file of at most " + (MAX_FILE >> 20) + " MiB");
            }
            ObjectNode request = attachment().put("drop-kept", dropKept);
            byte[] bytes = Files.readAllBytes(file);
            if (Arrays.equals(Arrays.copyOf(bytes, ELF.length), ELF)) {
                request.put("elf", bytes);
            } else {
                String source = source();
                request.put("source", source);
                defines.keySet().stream().filter(macro -> Stream.concat(Stream.of(source),
                        Headers.all().values().stream()).noneMatch(text -> mentions(text, macro)))
                    .forEach(macro -> output.progress("warning: " + file + " does not use the macro " + macro));
            }
            defines.forEach((macro, value) -> request.withArray("define").addObject().put("name", macro)
                .put("value", value));
            changed(rpc("load-program", request), "Loaded " + name);
        }

        private static boolean mentions(String text, String macro) {
            return Pattern.compile("\\b" + Pattern.quote(macro) + "\\b").matcher(text).find();
        }

        private String source() throws IOException {
            try {
                CSource source = CSource.read(file, Map.of());
                if (source.text().indexOf('\0') >= 0) {
                    throw new BadInputException(file + " is neither C source nor a BPF object");
                }
                if (!source.headers().isEmpty()) {
                    throw new BadInputException(file + " includes " + source.headers().keySet() + ", which the "
                        + "controller does not get: run 'oko compile', and load the object");
                }
                return source.text();
            } catch (CompileException e) {
                throw new BadInputException(e.getMessage(), e);
            }
        }
    }

    @Command(name = "attach", description = "Change which packets a program sees, or what a match does.")
    static final class Attach extends Attaching {
        @Override
        protected void run() throws IOException {
            changed(rpc("attach-program", attachment()), "Changed " + name);
        }
    }

    @Command(name = "unload", description = "Remove a program and its maps.")
    static final class Unload extends TenantCall {
        @Parameters(paramLabel = "NAME", description = "The program.")
        private String name = "";

        @Override
        protected void run() throws IOException {
            changed(rpc("unload-program", input().put("name", name)), "Unloaded " + name);
        }
    }

    @Command(name = "programs", description = "List your programs, in the order in which packets meet them.")
    static final class ListAll extends TenantCall {
        @Override
        protected void run() throws IOException {
            table(rpc("list-programs", input()).path("program"),
                List.of("name", "direction", "on-match", "instructions", "map-bytes", "kept-entries", "matched",
                    "map"));
        }
    }
}
