package org.oko.systemtests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.oko.tools.run.Child;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Secrets;

/**
 * Runs the commands of a manual page against a controller.
 *
 * <p>Each block fenced as {@code ```sh test} runs in one shell, from the checkout's root, with {@code OKO} (the
 * RESTCONF root) and {@code OKO_PASSWORD} set, and must succeed. A {@code ```json output} block after it must be part
 * of the last JSON value that it prints, and each line of a {@code ```text output} block must be in what it prints.
 * A block fenced as {@code ```sh test until} is repeated until that holds.
 */
public final class DocRunner {
    private static final Pattern FENCE = Pattern.compile("(?ms)^```([^\\n]*)\\n(.*?)^```$");
    private static final Duration LIMIT = Duration.ofSeconds(150);
    private static final ObjectMapper JSON = new ObjectMapper();

    private record Block(String kind, String text) {
    }

    private final Child shell;
    private int sent;

    private DocRunner(Child shell) {
        this.shell = shell;
    }

    public static void run(Controller controller, String page) throws IOException {
        run(controller, page, commands -> { });
    }

    /**
     * Runs a page, such as {@code docs/guide.md}.
     *
     * @param before gets each block before it runs, to supply what the text asks of the reader, such as traffic
     */
    public static void run(Controller controller, String page, Consumer<String> before) throws IOException {
        run(controller, page, Map.of(), before);
    }

    /** With further variables, which the text asks the reader to set. */
    public static void run(Controller controller, String page, Map<String, String> variables, Consumer<String> before)
            throws IOException {
        List<Block> blocks = FENCE.matcher(Files.readString(Installation.root().resolve(page))).results()
            .map(fence -> new Block(fence.group(1).strip(), fence.group(2))).toList();
        assertThat(blocks).as("the blocks of " + page).anyMatch(block -> block.kind().startsWith("sh test"));
        ProcessBuilder bash = new ProcessBuilder("bash", "-o", "pipefail").directory(Installation.root().toFile());
        bash.environment().putAll(Map.of("OKO", controller.settings().httpUrl() + "/rests", "no_proxy", "*",
            "OKO_PASSWORD", controller.secrets().password(Secrets.ADMIN), "OKO_STATE", controller.state().toString(),
            "OKO_NO_BUILD", "1"));
        bash.environment().putAll(variables);
        try (Child shell = Child.start(bash)) {
            DocRunner runner = new DocRunner(shell.send("trap 'failed=1' ERR"));
            for (int index = 0; index < blocks.size(); index++) {
                Block block = blocks.get(index);
                Block next = index + 1 < blocks.size() ? blocks.get(index + 1) : block;
                if (block.kind().equals("sh test until")) {
                    before.accept(block.text());
                    await().atMost(LIMIT).pollInSameThread().untilAsserted(() -> runner.check(block, next));
                } else if (block.kind().equals("sh test")) {
                    before.accept(block.text());
                    runner.check(block, next);
                }
            }
        }
    }

    private void check(Block commands, Block expected) throws IOException {
        int from = shell.output().length();
        String end = "end of block " + ++sent + ".";
        shell.send("failed=0\n{\n" + commands.text() + "} </dev/null\necho; echo \"failed=$failed " + end + "\"");
        String all = shell.awaitOutput(end, LIMIT).output().substring(from);
        String printed = all.substring(0, all.lastIndexOf("failed="));
        String context = commands.text() + "printed\n" + printed;
        assertThat(all).as("%s", context).contains("failed=0 " + end);
        if (expected.kind().equals("text output")) {
            assertThat(printed).as("%s", context).contains(expected.text().lines().map(String::strip).toList());
        } else if (expected.kind().equals("json output")) {
            List<JsonNode> values = JSON.readerFor(JsonNode.class).<JsonNode>readValues(printed).readAll();
            assertThat(!values.isEmpty() && holds(values.getLast(), JSON.readTree(expected.text())))
                .as("%s, which lacks part of\n%s", context, expected.text()).isTrue();
        }
    }

    private static boolean holds(JsonNode actual, JsonNode expected) {
        if (expected.isObject()) {
            return expected.propertyStream().allMatch(member -> holds(actual.path(member.getKey()), member.getValue()));
        }
        if (expected.isArray()) {
            return expected.valueStream().allMatch(item -> actual.valueStream().anyMatch(one -> holds(one, item)));
        }
        return actual.equals(expected);
    }
}
