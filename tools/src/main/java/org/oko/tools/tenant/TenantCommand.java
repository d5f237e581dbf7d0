package org.oko.tools.tenant;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.cli.BadInputException;
import org.oko.tools.config.Document;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code oko tenant}. */
@Command(description = "As a tenant: your programs in the switch, their maps, your rules and your usage. "
    + "In a VM, set OKO_URL and OKO_TOKEN.",
    subcommands = {TenantCommand.Usage.class, ProgramCommands.Load.class, ProgramCommands.Attach.class,
        ProgramCommands.Unload.class, ProgramCommands.ListAll.class, MapCommands.class, TenantCommand.Rules.class,
        TenantCommand.Attacks.class, TenantCommand.Denials.class, TenantCommand.Slow.class})
public final class TenantCommand {
    @Command(name = "usage", description = "Show what you own, your quotas, and what you use of each switch.")
    static final class Usage extends TenantCall {
        @Override
        protected void run() throws IOException {
            JsonNode account = rpc("get-usage", input());
            output.report(account, account.path("name").asText() + " owns " + Stream.of("prefix", "vlan", "port")
                .filter(account::has).map(leaf -> leaf + " " + text(account.get(leaf)))
                .collect(Collectors.joining(", ")));
            if (!output.json()) {
                account.path("quota").forEach(quota -> ((ObjectNode) quota).put("limit",
                    new BigDecimal(quota.path("limit").asText()).stripTrailingZeros().toPlainString()));
                output.text("");
                table(account.path("quota"), List.of("name", "used", "limit"));
                output.text("");
                table(account.path("switch"), List.of("id", "status", "cpu-percent", "usage/packets",
                    "usage/over-share", "usage/sent-bytes", "usage/over-send-rate", "usage/out-of-bounds"));
                account.path("absent-port").forEach(port ->
                    output.progress("warning: no connected switch has the port " + port.asText()));
                caveats(account);
            }
        }
    }

    @Command(name = "rules", description = "List your firewall rules, or replace them by those of a file.")
    static final class Rules extends TenantCall {
        private static final List<String> LEAVES = List.of("name", "direction", "action", "protocol", "source",
            "source-port", "destination", "destination-port", "opening");

        @Parameters(arity = "0..1", paramLabel = "FILE", description = "YAML or JSON: a list of rules; [] for none.")
        private Optional<Path> file = Optional.empty();

        @Override
        protected void run() throws IOException {
            if (file.isEmpty()) {
                JsonNode listed = rpc("list-rules", input());
                table(listed.path("rule"), Stream.concat(LEAVES.stream(), Stream.of("matched")).toList());
                if (listed.path("forged-sources").asLong() > 0) {
                    output.text(listed.get("forged-sources").asText() + " packets were dropped for a foreign source.");
                }
                return;
            }
            JsonNode document = Document.read(file.get());
            JsonNode rules = document.size() == 1 && document.has("rule") ? document.get("rule") : document;
            if (!rules.isArray()) {
                throw new BadInputException(file.get() + " must hold a list of rules; write [] to have none");
            }
            for (int index = 0; index < rules.size(); index++) {
                check(rules.get(index), file.get() + ": rule " + (index + 1));
            }
            changed(rpc("set-rules", rules.isEmpty() ? input() : input().set("rule", rules)),
                "Stored " + rules.size() + " rules");
        }

        /** The controller would refuse these too, but cannot say where they are. */
        private static void check(JsonNode rule, String place) {
            if (!rule.has("name") || !rule.has("action")) {
                throw new BadInputException(place + " needs a name and an action");
            }
            rule.propertyStream().forEach(member -> {
                if (!LEAVES.contains(member.getKey())) {
                    throw new BadInputException(place + " has '" + member.getKey() + "', which is none of " + LEAVES);
                }
                if (!member.getValue().isTextual()) {
                    throw new BadInputException(place + " needs one value for '" + member.getKey() + "'");
                }
            });
        }
    }

    /** What the operator's apps have recorded about the tenant's addresses. */
    abstract static class History extends TenantCall {
        @Option(names = "--from", paramLabel = "TIME", description = "Such as 2026-12-31T08:00:00Z.")
        private Optional<String> from = Optional.empty();

        @Option(names = "--to", paramLabel = "TIME", description = "Default: now.")
        private Optional<String> to = Optional.empty();

        @Option(names = "--limit", paramLabel = "N", description = "The most rows.")
        private Optional<Integer> limit = Optional.empty();

        final void show(String rpc, String list, String... columns) throws IOException {
            JsonNode answer = rpc(rpc, input().put("from", from.orElse(null)).put("to", to.orElse(null))
                .put("limit", limit.orElse(null)));
            table(answer.path(list), List.of(columns));
            if (answer.has("note")) {
                output.progress(answer.get("note").asText());
            }
        }
    }

    @Command(name = "attacks", description = "List the attacks on your addresses.")
    static final class Attacks extends History {
        @Override
        protected void run() throws IOException {
            show("list-attacks", "attack", "start", "end", "direction", "address", "vector", "peak-rate", "dropped",
                "shared");
        }
    }

    @Command(name = "denials", description = "List what the operator's firewall denied to or from your addresses.")
    static final class Denials extends History {
        @Override
        protected void run() throws IOException {
            show("list-denials", "denial", "time", "protocol", "source", "source-port", "destination",
                "destination-port", "reason", "enforced");
        }
    }

    @Command(name = "slow", description = "List your slow connections, and what held each back.")
    static final class Slow extends History {
        @Override
        protected void run() throws IOException {
            show("list-slow-connections", "connection", "first-seen", "src", "sport", "dst", "dport", "bytes",
                "slow-ms", "verdict", "verdict-evidence");
        }
    }
}
