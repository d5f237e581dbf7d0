package org.oko.tools.users;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.oko.cli.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code oko user}. */
@Command(description = "Manage who may log in. A change counts from the next request, on every node.",
    subcommands = {UserCommand.Add.class, UserCommand.Remove.class, UserCommand.ListAll.class,
        UserCommand.Password.class, UserCommand.Token.class, UserCommand.Revoke.class})
public final class UserCommand {
    /** A password is never an argument, which other accounts of the machine could see. */
    static final class NewPassword {
        private static final int MAX_BYTES = 4096;

        @Option(names = "--new-password-file", paramLabel = "FILE",
            description = "Holds the password; - for standard input. Default: one is generated and shown once.")
        private Optional<Path> file = Optional.empty();

        Optional<String> read() throws IOException {
            if (file.isEmpty()) {
                return Optional.empty();
            }
            try (var in = file.get().toString().equals("-") ? System.in : Files.newInputStream(file.get())) {
                return Optional.of(
                    new String(in.readNBytes(MAX_BYTES), StandardCharsets.UTF_8).replace("\uFEFF", "").strip());
            }
        }
    }

    abstract static class OfAUser extends UserCall {
        @Parameters(index = "0", paramLabel = "NAME", description = "The user.")
        String name = "";
    }

    @Command(name = "add", description = "Add a user.")
    static final class Add extends OfAUser {
        @Mixin
        private final NewPassword password = new NewPassword();
        @Option(names = "--role", required = true, paramLabel = "ROLE",
            description = "administrator, viewer or tenant.")
        private String role = "";
        @Option(names = "--tenant", paramLabel = "NAME", description = "Whose user it is, for the role tenant.")
        private Optional<String> tenant = Optional.empty();

        @Override
        protected void run() throws IOException {
            if (!List.of("administrator", "viewer", "tenant").contains(role)) {
                throw new BadInputException("--role is administrator, viewer or tenant, not '" + role + "'");
            }
            report(name, rpc("add-user", input().put("name", name).put("role", role)
                .put("tenant", tenant.orElse(null)).put("password", password.read().orElse(null))),
                "Added " + name + ".");
            if (tenant.isPresent() && !restconf().send("GET", "/rests/data/oko-tenants:tenants/tenant="
                    + URLEncoder.encode(tenant.get(), StandardCharsets.UTF_8) + "?content=config", "").ok()) {
                output.progress("warning: there is no tenant '" + tenant.get() + "' yet");
            }
        }
    }

    @Command(name = "remove", description = "Remove a user and its tokens.")
    static final class Remove extends OfAUser {
        @Override
        protected void run() throws IOException {
            report(name, rpc("remove-user", input().put("name", name)), "Removed " + name + ".");
        }
    }

    @Command(name = "list", description = "List the users and their tokens, also those of the password files.")
    static final class ListAll extends UserCall {
        private static final String ROW = "%-16s %-14s %-12s %-10s %s";

        @Override
        protected void run() throws IOException {
            JsonNode users = rpc("list-users", input()).path("user");
            output.text(ROW.formatted("name", "role", "tenant", "source", "tokens"));
            for (JsonNode user : users) {
                String tokens = user.path("token").valueStream().map(token -> token.path("id").asText() + until(token))
                    .collect(Collectors.joining(", "));
                output.report(user, ROW.formatted(user.path("name").asText(), user.path("role").asText(),
                    user.path("tenant").asText(), user.path("source").asText(), tokens).stripTrailing());
            }
        }
    }

    @Command(name = "password", description = "Replace a user's password. Its tokens stay.")
    static final class Password extends OfAUser {
        @Mixin
        private final NewPassword password = new NewPassword();

        @Override
        protected void run() throws IOException {
            report(name, rpc("set-password", input().put("name", name).put("password", password.read().orElse(null))),
                "Changed the password of " + name + ".");
        }
    }

    @Command(name = "token", description = "Make a token for a user, and show it once.")
    static final class Token extends OfAUser {
        private static final Pattern TIME = Pattern.compile("([1-9]\\d{0,8})([smhd]?)");
        private static final Map<String, Long> SECONDS = Map.of("", 1L, "s", 1L, "m", 60L, "h", 3600L, "d", 86_400L);
        private static final Duration LONGEST = Duration.ofDays(36_500);

        @Option(names = "--id", paramLabel = "ID", description = "What to call it. Default: token-1, token-2...")
        private Optional<String> id = Optional.empty();
        @Option(names = "--expires-in", paramLabel = "TIME",
            description = "Seconds, or such as 15m, 12h or 90d. Default: it holds until it is revoked.")
        private Optional<String> expiresIn = Optional.empty();

        @Override
        protected void run() throws IOException {
            JsonNode made = rpc("create-token", input().put("name", name).put("id", id.orElse(null))
                .put("expires-in", expiresIn.map(Token::seconds).orElse(null)));
            report(name, made, "Made " + made.path("id").asText() + " for " + name + until(made) + ".");
        }

        private static long seconds(String time) {
            Matcher parts = TIME.matcher(time);
            long seconds = parts.matches() ? Long.parseLong(parts.group(1)) * SECONDS.get(parts.group(2)) : 0;
            if (seconds == 0 || seconds > LONGEST.toSeconds()) {
                throw new BadInputException("--expires-in takes a time from 1s to " + LONGEST.toDays()
                    + "d, such as 15m, 12h or 90d, not '" + time + "'");
            }
            return seconds;
        }
    }

    @Command(name = "revoke", description = "Revoke a token.")
    static final class Revoke extends OfAUser {
        @Parameters(index = "1", paramLabel = "ID", description = "The token, as 'oko user list' names it.")
        private String id = "";

        @Override
        protected void run() throws IOException {
            report(name, rpc("revoke-token", input().put("name", name).put("id", id)),
                "Revoked " + id + " of " + name + ".");
        }
    }

    private static String until(JsonNode token) {
        return token.has("expires") ? " (until " + token.get("expires").asText() + ")" : "";
    }
}
