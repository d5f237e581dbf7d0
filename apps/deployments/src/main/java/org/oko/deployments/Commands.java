package org.oko.deployments;

import static org.oko.plugin.host.Invocation.row;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.oko.app.stage.Progress;
import org.oko.deployments.deploy.Deployments;
import org.oko.deployments.library.Library;
import org.oko.deployments.library.ProgramSummary;
import org.oko.deployments.model.Deployment;
import org.oko.deployments.model.DeploymentState;
import org.oko.deployments.model.StoredProgram;
import org.oko.plugin.admin.maps.MapDescription;
import org.oko.plugin.host.App;
import org.oko.plugin.host.Invocation;

/** The console commands {@code oko:*} about programs and deployments. */
record Commands(DeploymentsApp of) {
    private static final byte[] ELF_MAGIC = {0x7f, 'E', 'L', 'F'};

    void addTo(App app) {
        app.command("oko:programs", "List the program library.").runs(call -> print(call, of.library().list()));
        app.command("oko:load", "Compile and verify a program, and add it to the library.")
            .with("<name>", "The program's name in the library.", this::programs)
            .with("[file]", "C source or an ELF object, on the controller's host.", Commands::files)
            .with("--signature TEXT...", "A p0f signature, instead of a file.")
            .with("-D|--define NAME=VALUE...", "A macro.")
            .with("--version N", "The version to store. The next one by default.")
            .with("--description TEXT", "What the program does.")
            .runs(this::load);
        app.command("oko:unload", "Remove a version that no deployment uses from the library.")
            .with("<name>", "The program.", this::programs)
            .with("<version>", "Its version.")
            .runs(call -> {
                of.library().remove(call.given().text("name"), call.number("version", 0));
                call.say("Removed version " + call.text("version") + " of " + call.text("name") + ".");
            });
        app.command("oko:deployments", "Show each deployment on each of its switches.").runs(this::list);
        app.command("oko:deploy", "Create or change a deployment, and wait for the switches. What the options do not "
                + "mention stays as it is, but for the version.")
            .with("<name>", "The deployment.", this::deployments)
            .with("<program>", "A program of the library.", this::programs)
            .with("--version N", "The program's version. The newest by default.")
            .with("--switch ID...", "A switch to run on. All by default.", this::switches)
            .with("--match NAME=VALUE...", "A match field of the one rule, such as tcp-destination-port=80.")
            .with("--action ACTION...", "drop, pass, controller, output=PORT or send-maps=MAP. A new rule needs one.",
                typed -> Stream.of("drop", "pass", "controller", "output=", "send-maps="))
            .with("--priority N", "The rule's priority. 100 by default.")
            .with("--parameter NAME=VALUE...", "A parameter of the main instance.")
            .with("--before-firewall", "Run before the firewall, so that it never sees what the rule drops.")
            .with("--after-firewall", "Run after the firewall, as a new deployment does.")
            .with("--dry-run", "Show what would change, and change nothing.")
            .with("--canary ID", "Try this switch first, and halt if any switch fails.", this::switches)
            .with("--batch-size N", "How many switches each step after the canary takes.")
            .runs(this::deploy);
        app.command("oko:undeploy", "Remove a deployment from the config and the switches.")
            .with("<name>", "The deployment.", this::deployments)
            .runs(call -> {
                of.deployments().remove(call.given().text("name"));
                call.say("Removed " + call.text("name") + " from the config.");
            });
    }

    private Stream<String> programs(List<String> typed) {
        return of.config().programs().stream().map(StoredProgram::name);
    }

    private Stream<String> deployments(List<String> typed) {
        return of.config().deploymentsAndCandidates().stream().map(Deployment::name);
    }

    private Stream<String> switches(List<String> typed) {
        return of.state().switches().keySet().stream();
    }

    private static Stream<String> files(List<String> typed) {
        String folder = typed.getLast().substring(0, typed.getLast().lastIndexOf('/') + 1);
        return Stream.ofNullable(new File(folder).list()).flatMap(Stream::of).map(name -> folder + name);
    }

    private void load(Invocation call) {
        String file = call.text("file");
        if (file != null) {
            byte[] content = read(Path.of(file));
            boolean elf = Arrays.equals(Arrays.copyOf(content, ELF_MAGIC.length), ELF_MAGIC);
            call.set(elf ? "elf" : "source", elf ? content : text(content));
        }
        print(call, List.of(of.library().load(call.set("owner", call.user())
            .set("define", DeploymentEdit.pairs(call.given().texts("define"))).input(Library.Load.class))));
    }

    private static byte[] read(Path file) {
        if (!Files.isRegularFile(file)) {
            throw new IllegalArgumentException("the controller's host has no file " + file.toAbsolutePath()
                + (file.isAbsolute() ? "" : "; give an absolute path"));
        }
        try {
            if (Files.size(file) > Library.MAX_ELF_BYTES) {
                throw new IllegalArgumentException(file + " is larger than " + Library.MAX_ELF_BYTES + " bytes");
            }
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String text(byte[] bytes) {
        boolean wide = bytes.length >= 2 && (bytes[0] == -1 && bytes[1] == -2 || bytes[0] == -2 && bytes[1] == -1);
        return new String(bytes, wide ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8);
    }

    private static void print(Invocation call, List<ProgramSummary> programs) {
        call.table("Program, Version, Kind, Targets, Maps, Parameters, Owner, Deployments", programs,
            one -> row(one.name(), one.version(), one.kind(),
                one.builds().stream().filter(build -> build.size() != null).map(ProgramSummary.Build::target).toList(),
                one.maps().stream().map(MapDescription::name).toList(),
                one.parameters().stream().map(pair -> pair.name() + "=" + pair.value()).toList(), one.owner(),
                one.deployments()));
    }

    private void list(Invocation call) {
        List<List<?>> rows = new ArrayList<>();
        for (DeploymentState state : new TreeMap<>(of.state().deployments()).values()) {
            if (state.switches().isEmpty()) {
                rows.add(row(state.name(), null, state.status(), null, "no Oko switch is connected"));
            }
            state.switches().forEach(
                on -> rows.add(row(state.name(), on.id(), on.status(), on.version(), on.reason())));
        }
        call.table("Deployment, Switch, Status, Version, Reason", rows, cells -> cells);
    }

    private void deploy(Invocation call) {
        DeploymentEdit edit = call.input(DeploymentEdit.class);
        Deployments.Options options = call.input(Deployments.Options.class);
        Deployments.Result result = of.deployments().deploy(edit.applyTo(of.config(), call.user()), options);
        call.table("Switch, Status, Version, " + (options.dryRun() ? "Changes" : "Reason"), result.switches(),
            on -> row(on.id(), on.status(), on.version(), on.reason() == null ? on.changes() : on.reason()));
        result.warnings().forEach(warning -> call.say("warning: " + warning));
        String summary =
            "Version " + result.version() + " of " + edit.program() + " as " + edit.name() + ": " + result.outcome();
        if (result.switches().stream().anyMatch(on -> on.status() == Progress.FAILED)
                || result.outcome().equals(Deployments.Result.HALTED)) {
            throw new IllegalStateException(summary);
        }
        call.say(summary);
    }
}
