package org.oko.tools.run;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.antiddos.core.bgp.Route;
import org.oko.antiddos.core.bgp.SpeakerFolder;
import org.oko.app.Json;
import org.oko.cli.BadInputException;
import org.oko.cli.FailedException;

/**
 * Runs GoBGP and keeps its routes as the controller's lease says. It is a process of its own, so that routes outlast a
 * restart of the controller, and end when that stays away.
 */
public final class Speaker {
    private static final Duration TURN = Duration.ofMillis(250);
    private static final int TURNS_BETWEEN_REPORTS = 8;
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    /** A Unix socket's path is short, and a state folder's need not be. */
    private static final String API = "unix:///proc/self/cwd/api";
    private static final int ESTABLISHED = 6;
    private static final Pattern AGREED = Pattern.compile("(ipv[46]-\\w+):\\s+advertised and received");

    private final SpeakerFolder folder;
    private final Map<List<String>, Route> announced = new HashMap<>();

    private Speaker(SpeakerFolder folder) {
        this.folder = folder;
    }

    /** Takes the speaker's folder and GoBGP's config file. */
    public static void main(String[] arguments) throws IOException {
        SpeakerFolder folder = new SpeakerFolder(Path.of(arguments[0]));
        while (folder.exists()) {
            Files.deleteIfExists(folder.path().resolve("api"));
            // However this process ends, GoBGP ends with it, and the routers drop its routes.
            Process daemon = new ProcessBuilder("setpriv", "--pdeathsig", "TERM", "gobgpd", "--log-plain",
                "--pprof-disable", "--api-hosts", API, "--config-file", arguments[1]).directory(folder.path().toFile())
                .inheritIO().start();
            new Speaker(folder).serve(daemon);
            Wait.pause(Duration.ofSeconds(2));
        }
    }

    /** Refuses a file that GoBGP cannot read. */
    static void check(Path config) {
        if (!Files.isRegularFile(config)) {
            throw new BadInputException("--bgp: no such file: " + config);
        }
        if (!Child.start(List.of("sh", "-c", "command -v gobgpd && command -v gobgp")).finish(PATIENCE).ok()) {
            throw new FailedException("--bgp needs gobgpd and gobgp on the path; Debian has both in the package "
                + "gobgpd");
        }
        Child.Result tried = Child.start(
            List.of("gobgpd", "--dry-run", "--log-plain", "--config-file", config.toString())).finish(PATIENCE);
        if (!tried.ok()) {
            throw new BadInputException("GoBGP refuses " + config + ": " + tried.output().strip());
        }
    }

    private void serve(Process daemon) {
        Optional<String> error = Optional.empty();
        for (long turn = 0; daemon.isAlive() && folder.exists(); turn++) {
            Wait.pause(TURN);
            Map<List<String>, Route> before = Map.copyOf(announced);
            if (error.isEmpty() || turn % TURNS_BETWEEN_REPORTS == 0) {
                error = converge(folder.routes());
            }
            if (turn % TURNS_BETWEEN_REPORTS == 0 || !before.equals(announced)) {
                List<String> peers = peers();
                report(peers, announced.isEmpty() ? Set.of() : families(peers), error);
            }
        }
        announced.clear();
        report(List.of(), Set.of(), Optional.of("GoBGP has ended; see speaker.log in the state folder"));
    }

    /** Returns the last refusal. One route that GoBGP refuses does not hold up the others. */
    private Optional<String> converge(List<Route> wanted) {
        List<String> errors = new ArrayList<>();
        for (Route route : List.copyOf(announced.values())) {
            if (wanted.stream().noneMatch(still -> still.prefix().equals(route.prefix()))
                    && change(route, "del", List.of(), errors)) {
                announced.remove(route.prefix());
            }
        }
        for (Route route : wanted) {
            if (!route.equals(announced.get(route.prefix())) && change(route, "add", route.attributes(), errors)) {
                announced.put(route.prefix(), route);
            }
        }
        return errors.reversed().stream().findFirst();
    }

    private boolean change(Route route, String verb, List<String> attributes, List<String> errors) {
        Child.Result result = gobgp(Stream.of(List.of("global", "rib", "-a", route.family(), verb), route.prefix(),
            attributes).flatMap(List::stream).toList());
        if (!result.ok()) {
            errors.add("GoBGP did not " + verb + " '" + String.join(" ", route.prefix()) + "': "
                + result.output().strip());
        }
        return result.ok();
    }

    private List<String> peers() {
        Child.Result listed = gobgp(List.of("-j", "neighbor"));
        return !listed.ok() ? List.of() : Json.FIELDS.read(listed.output(), JsonNode.class).findParents("session_state")
            .stream().filter(state -> state.path("session_state").asInt() == ESTABLISHED)
            .map(state -> state.path("neighbor_address").asText()).toList();
    }

    /** The address families that some session carries. */
    private Set<String> families(List<String> peers) {
        return peers.stream().flatMap(peer -> AGREED.matcher(gobgp(List.of("neighbor", peer)).output()).results())
            .map(family -> family.group(1).replace("-unicast", "")).collect(Collectors.toSet());
    }

    private Child.Result gobgp(List<String> words) {
        try (Child client = Child.start(new ProcessBuilder(Stream.concat(Stream.of("gobgp", "--target", API),
                words.stream()).toList()).directory(folder.path().toFile()))) {
            return client.finish(PATIENCE);
        } catch (FailedException e) {
            return new Child.Result(1, e.getMessage());
        }
    }

    private void report(List<String> peers, Set<String> families, Optional<String> error) {
        Optional<String> stranded = announced.values().stream()
            .filter(route -> !peers.isEmpty() && !families.contains(route.family())).findAny()
            .map(route -> "no session carries " + route.family() + ", which " + route.mitigations() + " needs");
        try {
            folder.write(new SpeakerFolder.Report(peers, announced.values().stream()
                .filter(route -> families.contains(route.family())).flatMap(route -> route.mitigations().stream())
                .toList(), error.or(() -> stranded).orElse(null)));
        } catch (IOException e) {
            System.err.println("The controller cannot be told how the speaker stands: " + e);
        }
    }
}
