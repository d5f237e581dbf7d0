package org.oko.tools.sets;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.oko.cli.BadInputException;
import org.oko.cli.Output;
import org.oko.packet.list.AddressList;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "Read a list as the controller would. Needs no controller.")
final class CheckCommand implements Callable<Integer> {
    @Mixin
    private final Output output = new Output();
    @Mixin
    private final ListFile format = new ListFile();

    @Parameters(paramLabel = "FILE", description = "Text or gzip; - for standard input.")
    private Path file = Path.of("-");

    @Option(names = "--print", description = "Print the prefixes, merged and in order.")
    private boolean print;

    record Summary(int entries, int prefixes, List<String> warnings) {
    }

    @Override
    public Integer call() throws IOException {
        AddressList list;
        try (InputStream in = ListFile.open(file)) {
            list = AddressList.read(in, format.columns());
        } catch (IllegalArgumentException e) {
            throw new BadInputException(file + ": " + e.getMessage(), e);
        }
        if (list.prefixes().isEmpty()) {
            throw new BadInputException(file + ": the list is empty");
        }
        list.warnings().forEach(warning -> output.progress("warning: " + warning));
        if (print) {
            list.prefixes().stream().map(Object::toString)
                .forEach(prefix -> output.report(Map.of("prefix", prefix), prefix));
        } else {
            output.report(new Summary(list.entries(), list.prefixes().size(), list.warnings()),
                list.entries() + " entries make " + list.prefixes().size() + " prefixes");
        }
        return 0;
    }
}
