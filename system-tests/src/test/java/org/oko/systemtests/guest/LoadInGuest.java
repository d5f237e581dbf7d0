package org.oko.systemtests.guest;

import static org.oko.lab.Eventually.eventually;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.oko.cli.Commands;
import org.oko.vswitch.cli.SwitchCommand;

/**
 * Runs in a guest: {@code LoadInGuest STATE REPORTS tc,xdp OBJECT...}. For each hook it writes what {@code --preflight}
 * and, on the saved state, {@code --show} say. One process does it all, because an emulated JVM is slow to warm up.
 */
public final class LoadInGuest {
    private LoadInGuest() {
    }

    public static void main(String[] arguments) throws IOException {
        String state = arguments[0];
        Path reports = Path.of(arguments[1]);
        List<String> objects = List.of(arguments).subList(3, arguments.length);
        for (String hook : arguments[2].split(",")) {
            List<String> ports = join(List.of("--datapath", "kernel", "--interface", "eth0", "eth1"),
                hook.equals("xdp") ? List.of("--xdp") : List.of());
            Files.writeString(reports.resolve(hook + "-preflight.json"),
                oko(new StringWriter(), join(join(ports, List.of("--preflight", "--json", "--program")), objects)));
            StringWriter said = new StringWriter();
            CompletableFuture<String> agent =
                CompletableFuture.supplyAsync(() -> oko(said, join(ports, List.of("--state", state))));
            eventually().atMost(Duration.ofMinutes(10))
                .until(() -> agent.isDone() || said.toString().contains("ready"));
            if (!agent.isDone()) {
                try {
                    Files.writeString(reports.resolve(hook + "-show.json"),
                        oko(new StringWriter(), List.of("--state", state, "--show", "--json")));
                } finally {
                    oko(new StringWriter(), List.of("--state", state, "--detach"));
                }
            }
            agent.join();
        }
    }

    private static String oko(StringWriter out, List<String> arguments) {
        if (Commands.run("oko switch", SwitchCommand.class, new PrintWriter(out), Commands.standardError(),
                arguments.toArray(String[]::new)) != 0) {
            throw new IllegalStateException("oko switch " + String.join(" ", arguments) + " failed: " + out);
        }
        return out.toString();
    }

    private static List<String> join(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
