package org.oko.firewall.odl;

import java.util.List;
import org.oko.app.Json;
import org.oko.app.Leaves;
import org.oko.firewall.core.policy.Protocols;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ConsoleCommand;
import org.oko.plugin.host.Invocation;

/** The console commands {@code firewall:*}. Their options are named as the leaves of the RPCs are. */
record Commands(LiveQueries queries) {
    private static final String SWITCH = "Only this switch, such as openflow:1";
    private static final String STATE = "Such as established or syn-sent";
    private static final String LIMIT = "The most rows to show; 100 by default";
    private static final String FLOW = "protocol, source, source-port, destination, destination-port";

    void addTo(App app) {
        app.command("firewall:status", "Show each switch's policy, counters, alarms and shadowed rules")
            .runs(this::status);
        filtered(app.command("firewall:connections", "List tracked connections"))
            .with("--state STATE", STATE)
            .with("--limit N", LIMIT)
            .runs(call -> printFlows(call, "list-connections", "connection",
                "switch, zone, " + FLOW + ", state, rule, bytes, reply-bytes"));
        filtered(app.command("firewall:denials", "Search the log of denied packets, newest first"))
            .with("--since TIME", "A time such as 2026-12-25T08:00:00Z")
            .with("--until TIME", "A time")
            .with("--limit N", LIMIT)
            .runs(call -> printFlows(call, "search-denials", "denial",
                "time, switch, " + FLOW + ", reason, rule, enforced"));
        filtered(app.command("firewall:kill", "Remove connections from the table"))
            .with("--state STATE", STATE)
            .with("--all", "Needed to kill without a filter")
            .with("--reset", "Send both ends of a TCP connection a reset when either next speaks")
            .runs(Commands::kill);
        app.command("firewall:hits", "Show what each rule has decided")
            .with("--switch ID", SWITCH)
            .runs(call -> call.table("switch, name, action, packets, bytes",
                heard(call, call.rpc("list-rule-hits")).rows("rule")));
        app.command("firewall:check", "Say whether a packet would pass, and by which rule")
            .with("<protocol>", "tcp, udp, icmp or a number")
            .with("<source>", "An address")
            .with("<destination>", "An address")
            .with("[port]", "The destination port, or the ICMP type")
            .with("--source-port N", "49152 by default")
            .with("--policy NAME", "Needed, or --switch, if there are several")
            .with("--switch ID", "Use this switch's policy")
            .with("--vlan N", "The packet's VLAN")
            .with("--ingress-port N", "The OpenFlow port that it enters by")
            .with("--length N", "Its IP length; that of a SYN by default")
            .with("--ttl N", "64 by default")
            .with("--dscp N", "0 by default")
            .with("--tcp-flags NAMES", "Such as \"syn ece cwr\"; syn by default")
            .runs(Commands::check);
    }

    private static ConsoleCommand filtered(ConsoleCommand command) {
        return command.with("--switch ID", SWITCH)
            .with("--zone NAME", "Only this zone")
            .with("--address PREFIX", "An address or prefix, at either end")
            .with("--port N", "A port, at either end")
            .with("--protocol NAME", "tcp, udp, icmp, icmpv6 or a number");
    }

    private void status(Invocation call) {
        List<Leaves> switches = heard(call, queries.states()).rows("switch");
        call.table("id, policy, status, rules, flows, connections, max-connections, denied", switches);
        for (Leaves state : switches) {
            String id = state.text("id") + ": ";
            call.say(state.has("detail") ? id + state.text("detail") : "");
            state.rows("alarm").forEach(alarm ->
                call.say(id + "ALARM in zone " + alarm.text("zone") + ": " + alarm.text("text")));
            state.rows("shadowed-rule").forEach(rule -> call.say(id + "rule " + Json.YANG.text(rule.text("name"))
                + " is shadowed by " + Json.YANG.text(rule.texts("shadowed-by"))));
            state.rows("shared-zone").forEach(zone -> call.say(id + "zone " + zone.text("zone") + " is shared in "
                + zone.text("share-group") + "; " + (zone.has("fault") ? zone.text("fault")
                    : "it holds " + zone.text("copies") + " copies")));
            state.texts("warning").forEach(warning -> call.say(id + "warning: " + warning));
            state.texts("switched-off").forEach(what -> call.say(id + "off: " + what));
        }
    }

    private static void kill(Invocation call) {
        String killed = heard(call, call.rpc("kill-connections")).text("killed");
        call.audit("firewall: killed " + killed + " connections that fit " + call.given());
        call.say("Killed " + killed);
    }

    private static void check(Invocation call) {
        boolean icmp = Protocols.isIcmp(Protocols.parse(call.given().text("protocol").strip()));
        call.say(call.set(icmp ? "icmp-type" : "destination-port", call.text("port")).rpc("get-verdict")
            .text("explanation"));
    }

    /** ICMP's type and code stand in the columns of the ports. */
    private static void printFlows(Invocation call, String rpc, String list, String leaves) {
        Leaves output = heard(call, call.rpc(rpc));
        call.table(leaves, output.rows(list).stream().map(flow -> flow.with("source-port", flow.text("icmp-type"))
            .with("destination-port", flow.text("icmp-code"))).toList());
        call.say(output.rows(list).size() + " of " + output.text("total"));
    }

    private static Leaves heard(Invocation call, Leaves output) {
        output.texts("silent-node").forEach(node -> call.say("No answer from node " + node));
        return output;
    }
}
