package org.oko.sets;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.oko.app.Leaves;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ConsoleCommand;
import org.oko.plugin.host.Invocation;
import org.oko.sets.model.SetState;

/** The console's {@code sets:} commands. */
record Commands(Map<String, SetState> sets) {
    void addTo(App app) {
        app.command("sets:list", "List the named sets, with their errors and warnings.").runs(this::list);
        app.command("sets:find", "Say which sets hold an address.").with("<address>", "IPv4 or IPv6")
            .runs(call -> call.table("name, allowed, used-by", call.rpc("search-sets").rows("set"),
                row -> Invocation.row(row.text("name"), row.text("allowed"), row.texts("used-by"))));
        named(app, "sets:refresh", "Fetch a set's feed now.")
            .runs(call -> change(call, "refresh-feed", "refreshed the feed of"));
        named(app, "sets:accept", "Put in force the list that a set's feed gave, and that was held back.")
            .runs(call -> change(call, "accept-feed", "accepted the held list of"));
        named(app, "sets:delete", "Delete a set that nothing uses.").runs(call -> {
            call.rpc("delete-set");
            call.audit("deleted set '" + call.text("name") + "'");
        });
    }

    private ConsoleCommand named(App app, String command, String description) {
        return app.command(command, description).with("<name>", "The set", typed -> sets.keySet().stream());
    }

    private void list(Invocation call) {
        List<SetState> rows = List.copyOf(sets.values());
        call.table("name, status, prefixes, origin, last-refresh, used-by", rows, row ->
            Invocation.row(row.name(), row.status(), row.prefixes(), row.origin(), row.lastRefresh(), row.usedBy()));
        rows.forEach(row -> Stream.concat(Stream.ofNullable(row.lastError()), row.warning().stream())
            .forEach(note -> call.say(row.name() + ": " + note.replaceAll("\\p{Cc}", " "))));
    }

    private static void change(Invocation call, String rpc, String done) {
        Leaves change = call.rpc(rpc);
        call.audit(done + " set '" + call.text("name") + "'");
        call.say(change.number("prefixes") + " prefixes, " + change.number("added") + " added and "
            + change.number("removed") + " removed");
        change.texts("warning").forEach(warning -> call.say("warning: " + warning));
    }
}
