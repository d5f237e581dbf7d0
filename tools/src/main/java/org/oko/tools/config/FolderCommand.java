package org.oko.tools.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.oko.cli.Output;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** What the commands for a config folder share: mistakes with their file and line, changes, and notes. */
abstract class FolderCommand implements Callable<Integer> {
    private static final Map<String, String> SIGNS = Map.of("added", "+ ", "removed", "- ", "changed", "~ ");

    private record Change(String change, String path, String detail) {
    }

    @Mixin
    final Output output = new Output();

    @Parameters(paramLabel = "DIR", description = "The folder of YAML or JSON files.")
    Path folder;

    abstract int run() throws IOException;

    @Override
    public final Integer call() throws IOException {
        try {
            return run();
        } catch (Mistake.Found found) {
            for (Mistake mistake : found.mistakes()) {
                if (output.json()) {
                    output.report(mistake, "");
                } else {
                    output.progress(mistake.toString());
                }
            }
            return 2;
        }
    }

    /** Calls {@code apply-config}, and returns its output if that names no mistake. */
    final JsonNode submit(ConfigFolder files, ConfigRpcs controller, ObjectNode options) throws IOException {
        files.misplaced().forEach(file -> note(file + " is not read: config files stand at the top of the folder"));
        JsonNode result = controller.call("apply-config", controller.send(files::pack).setAll(options));
        List<Mistake> mistakes = result.path("mistake").valueStream().map(mistake -> files.locate(
            mistake.path("pointer").asText(), mistake.path("line").asInt(), mistake.path("message").asText())).toList();
        if (!mistakes.isEmpty()) {
            throw new Mistake.Found(mistakes);
        }
        result.path("note").forEach(note -> note(note.asText()));
        return result;
    }

    final void note(String text) {
        output.progress("note: " + text);
    }

    /** Prints the changes, and returns how many there are. */
    final int printChanges(JsonNode result) {
        for (JsonNode each : result.path("change")) {
            Change change = new Change(each.path("kind").asText(), each.path("path").asText(),
                each.path("detail").asText());
            String separator = change.detail().isEmpty() ? "" : change.detail().startsWith("\n") ? ":" : ": ";
            output.report(new Change(change.change(), change.path(), change.detail().strip()),
                SIGNS.get(change.change()) + change.path() + separator + change.detail().replace("\n", "\n    "));
        }
        int total = result.path("total").asInt();
        if (total > result.path("change").size()) {
            output.text("and " + (total - result.path("change").size()) + " more");
        }
        return total;
    }

    static String changes(int count) {
        return count == 1 ? "1 change" : count + " changes";
    }
}
