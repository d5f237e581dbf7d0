package org.oko.tools.sets;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.oko.cli.BadInputException;
import org.oko.cli.FailedException;
import org.oko.cli.Output;
import org.oko.packet.list.AddressList;
import org.oko.packet.list.Columns;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.StateOption;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "upload", description = "Replace or change the uploaded part of a set, and make the set if need be.")
final class UploadCommand implements Callable<Integer> {
    /** In base64 this just fits into one request. */
    private static final int MAX_SENT = 35 << 20;

    @Mixin
    private final Output output = new Output();
    @Mixin
    private final StateOption state = new StateOption();
    @Mixin
    private final ListFile format = new ListFile();

    @Parameters(index = "0", paramLabel = "NAME", description = "The set.")
    private String name = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "FILE",
        description = "The whole list: text or gzip; - for standard input.")
    private Optional<Path> whole = Optional.empty();

    @Option(names = "--add", paramLabel = "FILE", description = "A list of what joins the set.")
    private Optional<Path> add = Optional.empty();

    @Option(names = "--remove", paramLabel = "FILE", description = "A list of what leaves it.")
    private Optional<Path> remove = Optional.empty();

    record Result(int prefixes, int added, int removed, List<String> warnings) {
    }

    @Override
    public Integer call() throws IOException {
        if (whole.isPresent() == (add.isPresent() || remove.isPresent())) {
            throw new BadInputException("give either a FILE, or --add and --remove");
        }
        Restconf.Answer answer = state.runningController().restconf().tryRpc("oko-sets:upload-set", input().toString());
        if (!answer.ok()) {
            String why = answer.json().findPath("error-message").asText(answer.body());
            throw answer.status() == 400 ? new BadInputException(why) : new FailedException(why);
        }
        JsonNode change = answer.json().elements().next();
        Result result = new Result(change.path("prefixes").asInt(), change.path("added").asInt(),
            change.path("removed").asInt(), change.path("warning").valueStream().map(JsonNode::asText).toList());
        result.warnings.forEach(warning -> output.progress("warning: " + warning));
        output.report(result,
            name + ": " + result.prefixes + " prefixes, " + result.added + " added and " + result.removed + " removed");
        return 0;
    }

    private ObjectNode input() throws IOException {
        ObjectNode input = JsonNodeFactory.instance.objectNode().put("name", name);
        Columns columns = format.columns();
        Map.of("column", columns.first(), "last-column", columns.last()).forEach((leaf, number) -> {
            if (number > 0) {
                input.put(leaf, number);
            }
        });
        long sent = 0;
        for (var part : Map.of("list", whole, "add", add, "remove", remove).entrySet()) {
            if (part.getValue().isPresent()) {
                byte[] packed = packed(part.getValue().get());
                sent += packed.length;
                input.put(part.getKey(), packed);
            }
        }
        if (sent > MAX_SENT) {
            throw new BadInputException("one upload takes " + (MAX_SENT >> 20) + " MiB gzipped, and this has "
                + (sent >> 20) + ": split the list, and send the later parts with --add");
        }
        return input;
    }

    private static byte[] packed(Path file) throws IOException {
        byte[] bytes;
        try (InputStream in = ListFile.open(file)) {
            bytes = in.readNBytes((int) AddressList.MAX_BYTES + 1);
        }
        if (bytes.length > AddressList.MAX_BYTES) {
            throw new BadInputException(file + " is larger than " + (AddressList.MAX_BYTES >> 20) + " MiB");
        }
        if (bytes.length >= 2 && bytes[0] == 0x1f && bytes[1] == (byte) 0x8b) {
            return bytes;
        }
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new QuickGzip(packed)) {
            out.write(bytes);
        }
        return packed.toByteArray();
    }

    private static final class QuickGzip extends GZIPOutputStream {
        QuickGzip(ByteArrayOutputStream to) throws IOException {
            super(to, 1 << 16);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }
}
