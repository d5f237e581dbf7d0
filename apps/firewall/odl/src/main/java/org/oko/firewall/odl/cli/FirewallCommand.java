package org.oko.firewall.odl.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.apache.karaf.shell.api.action.Action;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.support.table.ShellTable;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.firewall.odl.FirewallService;
import org.oko.plugin.api.Rpcs;

/** What the commands share: building an RPC's input, and printing its lists. */
public abstract class FirewallCommand implements Action {
    static final String SCOPE = "firewall";

    private final ObjectNode input = JsonNodeFactory.instance.objectNode();

    @Reference
    private FirewallService firewall;

    @Override
    public final @Nullable Object execute() {
        run();
        return null;
    }

    abstract void run();

    final void give(String leaf, @Nullable Object value) {
        if (value != null) {
            input.put(leaf, value.toString());
        }
    }

    final String given() {
        return input.toString();
    }

    final JsonNode call(String rpc) {
        try {
            JsonNode output = firewall.call(rpc, input).join();
            output.path("silent-node").forEach(node -> System.out.println("No answer from node " + node.asText()));
            return output;
        } catch (CompletionException e) {
            throw new IllegalStateException(Rpcs.unwrap(e).getMessage(), e);
        }
    }

    static void print(JsonNode rows, String... columns) {
        ShellTable table = new ShellTable().forceAscii();
        Arrays.stream(columns).forEach(table::column);
        Map<String, String> icmp = Map.of("source-port", "icmp-type", "destination-port", "icmp-code");
        for (JsonNode row : rows) {
            table.addRow().addContent(Arrays.stream(columns)
                .map(column -> row.path(row.has(column) ? column : icmp.getOrDefault(column, column)).asText())
                .toArray());
        }
        table.print(System.out);
    }

    static void printPage(JsonNode output, String list, String... columns) {
        print(output.path(list), columns);
        System.out.println(output.path(list).size() + " of " + output.path("total").asLong());
    }
}
