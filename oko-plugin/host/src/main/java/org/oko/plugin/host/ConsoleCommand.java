package org.oko.plugin.host;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.console.Command;
import org.apache.karaf.shell.api.console.Completer;
import org.apache.karaf.shell.api.console.Parser;
import org.apache.karaf.shell.api.console.Session;
import org.apache.karaf.shell.support.completers.StringsCompleter;
import org.eclipse.jdt.annotation.Nullable;

/**
 * A command of Karaf's console, with its help and tab completion. It is declared in the words of a usage line:
 *
 * <pre>
 * --all          a flag                    &lt;name&gt;     an argument
 * --limit N      an option with a value    [name]     one that may be left out
 * --switch ID... one that may be repeated  &lt;name&gt;...  all the remaining words
 * </pre>
 */
public final class ConsoleCommand implements Command {
    private final App app;
    private final String scope;
    private final String name;
    private final String description;
    private final List<Parameter> parameters = new ArrayList<>();
    private volatile Consumer<Invocation> body = call -> { };

    /** An option may have a short name first: {@code -D|--define NAME=VALUE...}. */
    private record Parameter(String usage, String help, Function<List<String>, Stream<String>> choices) {
        boolean isOption() {
            return usage.startsWith("-");
        }

        List<String> names() {
            return List.of(usage.split(" ")[0].split("\\|"));
        }

        String leaf() {
            return names().getLast().replaceAll("^-+|[<>\\[\\].]", "");
        }

        boolean isFlag() {
            return isOption() && !usage.contains(" ");
        }

        boolean repeats() {
            return usage.endsWith("...");
        }
    }

    ConsoleCommand(App app, String fullName, String description) {
        this.app = app;
        this.scope = fullName.substring(0, fullName.indexOf(':'));
        this.name = fullName.substring(scope.length() + 1);
        this.description = description;
    }

    public ConsoleCommand with(String usage, String help) {
        return with(usage, help, typed -> Stream.empty());
    }

    /** The function gives the values that the tab key offers, from the words typed so far. */
    public ConsoleCommand with(String usage, String help, Function<List<String>, Stream<String>> choices) {
        parameters.add(new Parameter(usage, help, choices));
        return this;
    }

    /** Adds the command to the console. The body runs on the user's thread, and an exception's message is shown. */
    public void runs(Consumer<Invocation> work) {
        body = work;
        app.addToConsole(this);
    }

    @Override
    public @Nullable Object execute(Session session, List<Object> arguments) {
        List<String> words = arguments.stream().map(String::valueOf).toList();
        Invocation call = new Invocation(app, Objects.toString(session.get("USER"), null), System.out);
        if (words.stream().takeWhile(word -> !word.equals("--")).anyMatch("--help"::equals)) {
            help(call);
        } else {
            parse(words.iterator(), call);
            body.accept(call);
        }
        // It prints instead of returning, as bin/client shows only what is printed.
        return null;
    }

    private void parse(Iterator<String> words, Invocation call) {
        Map<Parameter, List<String>> given = new LinkedHashMap<>();
        boolean options = true;
        int position = 0;
        while (words.hasNext()) {
            String word = words.next();
            if (options && word.equals("--")) {
                options = false;
            } else if (options && word.startsWith("-")) {
                String[] parts = word.split("=", 2);
                Parameter option = option(parts[0]).orElseThrow(() -> refusal("there is no option " + parts[0]));
                if (parts.length == 1 && !option.isFlag() && !words.hasNext()) {
                    throw refusal(word + " needs a value");
                }
                given.computeIfAbsent(option, absent -> new ArrayList<>())
                    .add(parts.length == 2 ? parts[1] : option.isFlag() ? "true" : words.next());
            } else {
                given.computeIfAbsent(argument(position++).orElseThrow(() -> refusal("'" + word + "' is one too many")),
                    absent -> new ArrayList<>()).add(word);
            }
        }
        parameters.stream().filter(one -> one.usage.startsWith("<") && !given.containsKey(one)).findFirst()
            .ifPresent(missing -> {
                throw refusal("the argument " + missing.leaf() + " is required");
            });
        given.forEach((one, values) -> call.set(one.leaf(), one.repeats() ? values : values.getLast()));
    }

    private Optional<Parameter> option(String word) {
        return parameters.stream().filter(one -> one.isOption() && one.names().contains(word)).findAny();
    }

    private Optional<Parameter> argument(int position) {
        List<Parameter> arguments = parameters.stream().filter(one -> !one.isOption()).toList();
        return position < arguments.size() ? Optional.of(arguments.get(position))
            : arguments.reversed().stream().findFirst().filter(Parameter::repeats);
    }

    private IllegalArgumentException refusal(String why) {
        return new IllegalArgumentException(why + "; see " + scope + ":" + name + " --help");
    }

    private void help(Invocation call) {
        call.say(description);
        call.say(Stream.concat(Stream.of("Usage:", scope + ":" + name, "[options]"),
            parameters.stream().filter(one -> !one.isOption()).map(Parameter::usage)).collect(Collectors.joining(" ")));
        parameters.forEach(one -> call.say("  %-26s %s".formatted(one.usage, one.help)));
    }

    @Override
    public Completer getCompleter(boolean scoped) {
        List<String> names = scoped ? List.of(name) : List.of(scope + ":" + name, name);
        return (session, line, candidates) -> {
            List<String> typed = List.of(line.getArguments());
            List<String> before = typed.subList(0, Math.clamp(line.getCursorArgumentIndex(), 0, typed.size()));
            if (!before.isEmpty() && !names.contains(before.getFirst())) {
                return -1;
            }
            return new StringsCompleter(before.isEmpty() ? names : choices(before, typed).toList())
                .complete(session, line, candidates);
        };
    }

    private Stream<String> choices(List<String> before, List<String> typed) {
        Optional<Parameter> open = Optional.empty();
        int position = 0;
        for (String word : before.subList(1, before.size())) {
            position += open.isEmpty() && !word.startsWith("-") ? 1 : 0;
            open = open.isPresent() ? Optional.empty() : option(word).filter(option -> !option.isFlag());
        }
        if (open.isEmpty() && typed.size() > before.size() && typed.get(before.size()).startsWith("-")) {
            return Stream.concat(Stream.of("--help"),
                parameters.stream().filter(Parameter::isOption).flatMap(option -> option.names().stream()));
        }
        return (open.isPresent() ? open : argument(position)).stream().flatMap(one -> one.choices.apply(typed));
    }

    @Override
    public String getScope() {
        return scope;
    }

    @Override
    public String getName() {
        return name;
    }

    @Override
    public String getDescription() {
        return description;
    }

    @Override
    public @Nullable Parser getParser() {
        return null;
    }
}
