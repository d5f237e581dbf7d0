package org.oko.plugin.northbound.cli;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.api.console.Session;
import org.apache.karaf.shell.support.completers.FileCompleter;
import org.oko.plugin.northbound.library.Library;

/** {@code oko:load}. */
@Service
@Command(scope = "oko", name = "load", description = "Compile and verify a program, and add it to the library.")
public final class LoadCommand extends OkoCommand {
    private static final byte[] ELF_MAGIC = {0x7f, 'E', 'L', 'F'};

    @Reference
    Session session;

    @Argument(index = 0, name = "name", required = true, description = "The program's name in the library.")
    @Completion(Choices.Programs.class)
    String name;

    @Argument(index = 1, name = "file", description = "C source or an ELF object, on the controller's host.")
    @Completion(FileCompleter.class)
    String file;

    @Option(name = "--signature", multiValued = true, description = "A p0f signature, instead of a file.")
    List<String> signatures;

    @Option(name = "-D", aliases = "--define", multiValued = true, description = "A macro, as NAME=VALUE.")
    List<String> defines;

    @Option(name = "--version", description = "The version to store. The next one by default.")
    Long version;

    @Option(name = "--description", description = "What the program does.")
    String description;

    @Override
    void run() throws IOException {
        byte[] content = file == null ? null : read(file);
        boolean elf = content != null && Arrays.equals(Arrays.copyOf(content, ELF_MAGIC.length), ELF_MAGIC);
        ProgramsCommand.print(List.of(northbound.library().load(new Library.Load(name, version,
            (String) session.get("USER"), description, content == null || elf ? null : text(content),
            orNone(signatures), elf ? content : null, pairs(defines)))));
    }

    private static String text(byte[] bytes) {
        boolean wide = bytes.length >= 2 && (bytes[0] == -1 && bytes[1] == -2 || bytes[0] == -2 && bytes[1] == -1);
        return new String(bytes, wide ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8);
    }
}
