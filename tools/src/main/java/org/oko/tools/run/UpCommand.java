package org.oko.tools.run;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.cli.BadInputException;
import org.oko.cli.Cleanup;
import org.oko.cli.FailedException;
import org.oko.cli.Output;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Start the controller and the compiler sidecar, and return when they are ready. "
    + "Options are remembered for the next start; an empty value resets one.")
public final class UpCommand implements Callable<Integer> {
    @Mixin
    private final Output output = new Output();
    @Mixin
    private final StateOption state = new StateOption();

    @Option(names = "--address", paramLabel = "IPV4",
        description = "Where RESTCONF, the dashboard and OpenFlow listen. Default: $OKO_ADDRESS, else 127.0.0.1.")
    private Optional<String> address = Optional.empty();
    @Option(names = "--features", paramLabel = "NAME", split = ",",
        description = "The Karaf features to boot with. Default: odl-oko-all.")
    private @Nullable List<String> features;
    @Option(names = "--members", paramLabel = "IPV4", split = ",",
        description = "Every node of the cluster, in the same order on each.")
    private @Nullable List<String> members;
    @Option(names = "--compilers", paramLabel = "URL", split = ",",
        description = "More sidecars, which must have this node's token.")
    private @Nullable List<String> compilers;
    @Option(names = "--tls", paramLabel = "DIR",
        description = "Use TLS for HTTP, and mutual TLS for OpenFlow and the cluster, with the stores in this folder.")
    private Optional<String> tls = Optional.empty();
    @Option(names = "--bgp", paramLabel = "FILE",
        description = "Start a BGP speaker with this GoBGP config, for anti-DDoS to announce FlowSpec and blackholes.")
    private Optional<String> bgp = Optional.empty();
    @Option(names = "--encrypt-cluster",
        description = "Extend TLS to the port of a cluster that was upgraded from release 1.0. Stop every node first.")
    private boolean encryptCluster;
    @Option(names = "--foreground",
        description = "Stay, stop both processes on a signal, and fail if either ends. For service managers.")
    private boolean foreground;

    @Override
    public Integer call() throws IOException {
        Controller last = state.controller();
        var controller = new Controller(last.state(), merge(last.settings()));
        boolean wasRunning = last.karaf().running();
        if (wasRunning && !controller.settings().equals(last.settings())) {
            throw new FailedException("the controller runs with other settings; run 'oko down' first");
        }
        if (encryptCluster) {
            encrypt(controller, wasRunning);
        }
        output.progress(wasRunning ? "The controller is running already." : "Starting the controller...");
        if (foreground) {
            Cleanup.atExit(controller::stop);
        }
        try {
            PlainPort.follow(controller.start());
        } catch (FailedException e) {
            if (!wasRunning) {
                controller.close();
            }
            throw e;
        }
        int status = StatusCommand.report(controller, false, output);
        if (foreground) {
            output.flush();
            while (controller.karaf().running() && controller.sidecar().running()) {
                Wait.pause(Duration.ofSeconds(1));
            }
            throw new FailedException((controller.karaf().running() ? "the sidecar" : "the controller") + " ended");
        }
        return status;
    }

    private static void encrypt(Controller controller, boolean running) throws IOException {
        var files = new ClusterFiles(controller.base());
        if (controller.settings().tls().isEmpty()) {
            throw new BadInputException("--encrypt-cluster needs --tls");
        }
        if (files.awaitsEncryption(controller.settings())) {
            if (running) {
                throw new FailedException("the controller runs unencrypted; run 'oko down' on every node first");
            }
            files.forget();
        }
    }

    private Settings merge(Settings last) {
        Settings defaults = Settings.on(Installation.defaultAddress());
        List<String> boot = given(features, last.features());
        return new Settings(address.map(text -> text.isBlank() ? defaults.address() : text.strip())
            .orElse(last.address()), boot.isEmpty() ? defaults.features() : boot,
            given(members, last.members()), given(compilers, last.compilers()),
            tls.map(UpCommand::absolute).orElse(last.tls()), bgp.map(UpCommand::absolute).orElse(last.bgp()));
    }

    private static String absolute(String path) {
        return path.isBlank() ? "" : Path.of(path).toAbsolutePath().toString();
    }

    private static List<String> given(@Nullable List<String> values, List<String> otherwise) {
        return values == null ? otherwise : values.stream().map(String::strip).filter(one -> !one.isEmpty()).toList();
    }
}
