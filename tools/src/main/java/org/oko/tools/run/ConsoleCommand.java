package org.oko.tools.run;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(modelTransformer = ConsoleCommand.PassThrough.class,
    description = "Open the Karaf console. With a COMMAND, or with commands on standard input, run those and exit.")
public final class ConsoleCommand implements Callable<Integer> {
    /** Leaves the options after the Karaf command's name to that command. */
    public static final class PassThrough implements IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec command) {
            command.parser().stopAtPositional(true);
            return command;
        }
    }

    @Mixin
    private final StateOption state = new StateOption();
    @Parameters(paramLabel = "COMMAND", description = "A console command, such as oko:switches.")
    private List<String> words = new ArrayList<>();
    @Spec
    private CommandSpec spec;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Controller controller = state.runningController();
        if (words.isEmpty() && System.console() != null) {
            return controller.consoleClient().inheritIO().start().waitFor() == 0 ? 0 : 1;
        }
        Child.Result result = controller.tryConsole(words.isEmpty()
            ? new String(System.in.readAllBytes(), StandardCharsets.UTF_8) : commandLine());
        spec.commandLine().getOut().print(result.output());
        return result.ok() ? 0 : 1;
    }

    /** One word is a whole console line. Several are arguments that the user's shell has split already. */
    private String commandLine() {
        return words.size() == 1 ? words.getFirst() : String.join(" ", words.stream()
            .map(word -> word.matches("[\\w:./,@+-]+") ? word : "'" + word.replace("'", "'\"'\"'") + "'").toList());
    }
}
