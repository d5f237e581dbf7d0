package org.oko.bench.offload;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.oko.compiler.core.Headers;
import org.oko.tools.run.Child;

/** The benchmark's C files in a folder, with Oko's headers made fit for this machine's own processor. */
final class Sources {
    private static final List<String> FILES = List.of("sink.bpf.c", "process.c");

    private final Path folder;

    Sources(Path folder) throws IOException {
        this.folder = folder;
        for (String name : FILES) {
            try (InputStream in = Sources.class.getResourceAsStream(name)) {
                Files.copy(in, folder.resolve(name));
            }
        }
        for (var header : Headers.all().entrySet()) {
            if (header.getKey().startsWith("oko")) {
                Files.writeString(folder.resolve(header.getKey()), forHost(header.getValue()));
            }
        }
    }

    /** Returns the path of the BPF object or the executable. */
    String compile(String name, Map<String, String> defines) {
        String output = folder.resolve(name + ".out").toString();
        var command = new ArrayList<>(List.of("clang", "-O2", "-g", "-fno-strict-aliasing", "-I" + folder,
            folder.resolve(name + ".c").toString(), "-o", output));
        command.addAll(name.endsWith(".bpf") ? List.of("-target", "bpf", "-c") : List.of());
        defines.forEach((macro, value) -> command.add("-D" + macro + "=" + value));
        Child.check(command);
        return output;
    }

    /** A helper's number becomes a function for process.c to define, and BPF's assembly becomes C. */
    private static String forHost(String header) {
        return header.replaceAll("\\(\\*const (\\w+)\\)(\\(.*\\)) = \\(void \\*\\)\\d+;", "$1$2;")
            .replaceAll("asm\\(\"%0 \\+= %1\".*", "pointer += offset;").replaceAll(" asm\\(\"r\\d\"\\)", "");
    }
}
