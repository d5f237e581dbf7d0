package org.oko.vswitch.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.cli.BadInputException;
import org.oko.cli.FailedException;
import org.oko.cli.Output;
import org.oko.pipeline.Stage;
import org.oko.vswitch.agent.Status;
import org.oko.vswitch.cli.LocalControl.Verb;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.DatapathProvider;
import org.oko.vswitch.state.StateDirectory;
import org.oko.vswitch.state.TableLayout;
import picocli.CommandLine.Option;

/** The orders to a switch on this machine, which need no controller. */
final class LocalOptions {
    @Option(names = "--show", description = "Print the ports, programs, rules and counters.")
    private boolean show;

    @Option(names = "--bypass", paramLabel = "STAGE", converter = StageName.class,
        description = "Skip a stage, such as anti-ddos, firewall, deployments or dapper, whatever the controller says.")
    private String bypass;

    @Option(names = "--resume", paramLabel = "STAGE", converter = StageName.class, description = "End a bypass.")
    private String resume;

    @Option(names = "--add-port", paramLabel = "IF", description = "Take an interface, or all that match a pattern.")
    private String addPort;

    @Option(names = "--remove-port", paramLabel = "IF", description = "Give up an interface or a pattern.")
    private String removePort;

    @Option(names = "--confirm", description = "Keep a first start in host mode, after a reboot too.")
    private boolean confirm;

    @Option(names = "--detach", description = "Stop the switch and take it off its interfaces, after a crash too.")
    private boolean detach;

    /** An order, and what is said once it has been carried out. */
    private record Plan(Verb verb, @Nullable String subject, String result) { }

    void run(Path state, int firstTable, Output output) throws IOException, DatapathException {
        if (!Files.isDirectory(state)) {
            throw new BadInputException(state + " is no state directory");
        }
        Plan plan = plan();
        Optional<LocalControl.Answer> answer =
            LocalControl.ask(state, new LocalControl.Order(plan.verb(), plan.subject(), firstTable));
        if (answer.isEmpty() && !detach) {
            requireBuiltIn(bypass == null ? resume : bypass);
            throw new FailedException("no switch is running with the state directory " + state
                + ". A kernel datapath still forwards without its agent: start that again, or use --detach");
        }
        if (answer.isEmpty()) {
            detachLeftovers(state);
        } else if (answer.get().error() != null) {
            throw new FailedException(answer.get().error());
        }
        if (detach) {
            HostTrial.forget(state);
        }
        Status status = answer.map(LocalControl.Answer::status).orElse(null);
        if (status != null) {
            output.report(status, StatusText.of(status));
        } else {
            output.report(Map.of("result", plan.result()), plan.result());
        }
        if (confirm) {
            handOver(state, output);
        }
    }

    private Plan plan() {
        if (bypass != null || resume != null) {
            String name = bypass == null ? resume : bypass;
            return new Plan(bypass == null ? Verb.RESUME : Verb.BYPASS,
                TableLayout.stageNamed(name).map(Stage::name).orElse(name),
                (bypass == null ? "resumed " : "bypassed ") + name);
        }
        if (addPort != null) {
            return new Plan(Verb.ADD_PORT, addPort, "added " + addPort);
        }
        if (removePort != null) {
            return new Plan(Verb.REMOVE_PORT, removePort, "removed " + removePort);
        }
        return confirm ? new Plan(Verb.CONFIRM, null, "confirmed")
            : new Plan(detach ? Verb.DETACH : Verb.SHOW, null, "detached");
    }

    /** Only a running switch can know another. */
    private static void requireBuiltIn(@Nullable String stage) {
        if (stage != null && TableLayout.stageNamed(stage).isEmpty()) {
            throw new BadInputException("'" + stage + "' is not anti-ddos, firewall, deployments or dapper, and no "
                + "switch is running that could have such a stage");
        }
    }

    /** The service takes the place of the agent that was started by hand. The rules stay in force meanwhile. */
    private static void handOver(Path state, Output output) throws IOException {
        if (!Systemd.startsAtBoot(state)) {
            output.progress("To come back after a reboot, have the boot run: oko switch --state "
                + state.toAbsolutePath());
        } else if (!Systemd.isActive()) {
            LocalControl.ask(state, new LocalControl.Order(Verb.STOP, null, 0));
            if (!Systemd.start()) {
                throw new FailedException("the rules are in force, but the service did not start: "
                    + "see 'journalctl -u oko-switch'");
            }
        }
    }

    private static void detachLeftovers(Path state) throws IOException, DatapathException {
        try (StateDirectory locked = new StateDirectory(state)) {
            for (DatapathProvider provider : ServiceLoader.load(DatapathProvider.class)) {
                provider.detach(locked.path());
            }
        }
    }
}
