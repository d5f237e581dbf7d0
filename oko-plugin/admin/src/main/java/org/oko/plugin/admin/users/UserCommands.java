package org.oko.plugin.admin.users;

import java.util.function.Supplier;
import java.util.stream.Stream;
import org.oko.app.Leaves;
import org.oko.plugin.host.App;
import org.oko.plugin.host.Invocation;

/** The console's commands for users. None takes a password, since the console keeps a history of its lines. */
final class UserCommands {
    private UserCommands() {
    }

    static void add(App app, Supplier<Stream<String>> names) {
        app.command("oko:users", "List who may log in, with their tokens.").runs(call ->
            call.table("name, role, tenant, source, tokens", call.rpc("list-users").rows("user"), user ->
                Invocation.row(user.text("name"), user.text("role"), user.text("tenant"), user.text("source"),
                    user.rows("token").stream().map(token -> token.text("id")
                        + (token.has("expires") ? " (until " + token.text("expires") + ")" : "")).toList())));
        app.command("oko:user-add", "Add a user, and show its generated password once. Audited.")
            .with("<name>", "The user.")
            .with("--role ROLE", "administrator, viewer or tenant.",
                typed -> Stream.of("administrator", "viewer", "tenant"))
            .with("--tenant NAME", "Whose user it is, for the role tenant.")
            .runs(call -> {
                if (call.text("role") == null) {
                    throw new IllegalArgumentException("--role is required: administrator, viewer or tenant");
                }
                report(call, call.rpc("add-user"), "added the user " + call.text("name") + " as " + call.text("role")
                    + (call.text("tenant") == null ? "" : " " + call.text("tenant")));
            });
        app.command("oko:user-remove", "Remove a user and its tokens. Audited.")
            .with("<name>", "The user.", typed -> names.get())
            .runs(call -> report(call, call.rpc("remove-user"), "removed the user " + call.text("name")));
        app.command("oko:user-password", "Replace a user's password by a generated one, and show it once. Audited.")
            .with("<name>", "The user.", typed -> names.get())
            .runs(call -> report(call, call.rpc("set-password"), "renewed the password of " + call.text("name")));
        app.command("oko:user-token", "Make a token for a user, and show it once. Audited.")
            .with("<name>", "The user.", typed -> names.get())
            .with("--id ID", "What to call the token.")
            .with("--expires-in SECONDS", "Without it, the token holds until it is revoked.")
            .runs(call -> {
                Leaves made = call.rpc("create-token");
                report(call, made, "made the token " + made.text("id") + " of " + call.text("name"));
            });
        app.command("oko:user-revoke", "Revoke a token. Audited.")
            .with("<name>", "The user.", typed -> names.get())
            .with("<id>", "The token, as oko:users lists it.")
            .runs(call -> report(call, call.rpc("revoke-token"),
                "revoked the token " + call.text("id") + " of " + call.text("name")));
    }

    private static void report(Invocation call, Leaves output, String done) {
        call.audit(done);
        call.say(Character.toUpperCase(done.charAt(0)) + done.substring(1) + ".");
        Stream.of("password", "token", "warning").filter(output::has)
            .forEach(leaf -> call.say(leaf + ": " + output.text(leaf)));
    }
}
