package org.oko.tools.run;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.oko.antiddos.core.bgp.SpeakerFolder;
import org.oko.cli.Output;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Show the controller's state, addresses and login. Exits with 1 unless it is ready.")
public final class StatusCommand implements Callable<Integer> {
    @Mixin
    private final Output output = new Output();
    @Mixin
    private final StateOption state = new StateOption();

    @Option(names = "--show-password", description = "Also print the passwords.")
    private boolean showPassword;

    @Override
    public Integer call() {
        return report(state.controller(), showPassword, output);
    }

    /** Prints the node's status, and returns 0 if it is ready. */
    public static int report(Controller controller, boolean showPassword, Output output) {
        boolean running = controller.karaf().running();
        Controller.Condition condition = running ? controller.condition() : new Controller.Condition("stopped", "");
        var status = new LinkedHashMap<String, Object>();
        status.put("controller", condition.status());
        if (!condition.reason().isEmpty()) {
            status.put("reason", condition.reason());
        }
        if (new ClusterFiles(controller.base()).awaitsEncryption(controller.settings())) {
            status.put("warning", "Port 2550 is not encrypted. Once every node is upgraded, stop them all, and start "
                + "each with 'oko up --encrypt-cluster'");
        }
        status.put("sidecar", controller.sidecar().running() ? "running" : "stopped");
        if (!controller.settings().bgp().isEmpty()) {
            status.put("bgp_speaker", controller.speaker().running() ? "running" : "stopped");
            status.put("bgp_sessions",
                controller.speaker().running() ? SpeakerFolder.in(controller.base()).report().peers() : List.of());
        }
        if (running) {
            status.put("restconf_url", controller.settings().httpUrl() + "/rests");
            status.put("dashboard_url", controller.dashboardUrl());
            status.put("compiler_url", controller.settings().compilerUrl());
            status.put("openflow_port", Settings.OKO_PORT);
            status.put("log", controller.logFile().toString());
            status.put("user", Secrets.ADMIN);
            if (showPassword) {
                status.put("password", controller.secrets().password(Secrets.ADMIN));
                status.put("read_only_user", Secrets.VIEWER);
                status.put("read_only_password", controller.secrets().password(Secrets.VIEWER));
                status.put("compiler_token", controller.secrets().compilerToken());
            }
        }
        output.report(status, status.entrySet().stream()
            .map(entry -> "%-19s %s".formatted(entry.getKey(), entry.getValue())).collect(Collectors.joining("\n")));
        return condition.ready() ? 0 : 1;
    }
}
