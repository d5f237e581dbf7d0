package org.oko.antiddos.odl;

import static org.oko.plugin.host.Invocation.row;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.antiddos.core.model.Escalation;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Status;
import org.oko.antiddos.core.model.Traffic;
import org.oko.app.Leaves;
import org.oko.app.Names;
import org.oko.plugin.host.App;
import org.oko.plugin.host.Invocation;

/** The console commands {@code ddos:*}. */
record Commands(AntiDdosApp antiDdos) {
    void addTo(App app) {
        app.command("ddos:status", "Show the protected services and the switches.").runs(this::status);
        app.command("ddos:traffic", "Show each service's traffic and top talkers.").runs(this::traffic);
        app.command("ddos:mitigations", "List the mitigations, proposed and in force.").runs(this::mitigations);
        app.command("ddos:attacks", "List attacks, newest first.")
            .with("--limit N", "How many to show. 20 by default.")
            .with("[service]", "Only the attacks on this service.", typed -> services())
            .runs(this::attacks);
        app.command("ddos:add", "Drop or limit packets by hand, until an expiry.")
            .with("--seconds N", "How long it lasts. 600 by default.")
            .with("--rate-limit N", "Let this many packets through a second.")
            .with("<service>", "The protected service.", typed -> services())
            .with("<packets>", "A signature in single quotes, p0f's or ours, or udp, ack, icmp or fragment.")
            .runs(this::add);
        app.command("ddos:approve", "Install a proposed mitigation.")
            .with("<id>", "The mitigation.", typed -> ids())
            .runs(call -> decide(call, "approve-mitigation", "Approved"));
        app.command("ddos:withdraw", "Withdraw or reject a mitigation.")
            .with("<id>", "The mitigation.", typed -> ids())
            .runs(call -> decide(call, "withdraw-mitigation", "Withdrew"));
        app.command("ddos:escalate", "Ask the upstream routers by BGP to enforce a mitigation.")
            .with("--method METHOD", "flowspec, the default, or blackhole.")
            .with("--force", "Accept whatever honest packets the FlowSpec rule hits.")
            .with("--lift", "Withdraw the route.")
            .with("<id>", "The mitigation.", typed -> ids())
            .runs(Commands::escalate);
        app.command("ddos:capture", "Save an attack's samples as a pcap file.")
            .with("<attack>", "The attack's id.")
            .with("<file>", "A new file on the controller's host.")
            .runs(this::capture);
    }

    private Stream<String> services() {
        return antiDdos.status().services().stream().map(Status.OfService::name);
    }

    private Stream<String> ids() {
        return antiDdos.status().mitigations().stream().map(report -> report.mitigation().id());
    }

    private void status(Invocation call) {
        Status status = antiDdos.status();
        call.table("Service, Condition, SYN/s, Normal, Threshold, Dropped, Cookies", status.services(), one ->
            row(one.name(), one.condition(), one.unwatched() ? "unknown" : one.synRate(), one.normalRate(),
                one.threshold(), one.dropped(), (one.challenging() ? "on, " : "off, ") + one.challenged() + " SYNs"));
        call.say(" ");
        call.table("Switch, Status, Method, Error, Switched off", status.switches(),
            one -> row(one.id(), one.state(), one.method(), one.error(), String.join("; ", one.switchedOff())));
        status.speakers().forEach(one -> call.say("BGP speaker of " + one.node() + ": " + (one.peers().isEmpty()
            ? "no session" : "in session with " + String.join(", ", one.peers()))
            + (one.error() == null ? "" : "; " + one.error())));
    }

    private void traffic(Invocation call) {
        call.table("Service, In, Out, Top talkers without drops", antiDdos.status().services(),
            one -> one.unwatched()
            ? row(one.name(), "unknown", "unknown", "") : row(one.name(), text(one.traffic().in()),
                text(one.traffic().out()), one.traffic().talkers().stream().limit(3)
                    .map(talker -> talker.address() + " (" + text(talker.rate()) + ")")
                    .collect(Collectors.joining(" "))));
    }

    private static String text(Traffic.Rate rate) {
        return String.format(Locale.ROOT, "%d/s, %.1f Mbit/s", rate.packets(), rate.bits() / 1e6);
    }

    private static void escalate(Invocation call) {
        Leaves mitigation = call.rpc("escalate-mitigation");
        String done = mitigation.has("escalation") ? "escalated" : "withdrew the route of";
        call.audit(done + " mitigation " + call.text("id"));
        call.say(mitigation.has("escalation") ? "The routers are asked to enforce " + call.text("id")
            + "; ddos:mitigations shows whether it is announced."
            : "The route of " + call.text("id") + " is withdrawn.");
    }

    private void mitigations(Invocation call) {
        Status status = antiDdos.status();
        call.table("Id, State, Packets, OS, Treatment, Collateral, Dropped, Expires, BGP", status.mitigations(),
            report -> {
                Remedy remedy = report.mitigation().remedy();
                Escalation escalation = report.mitigation().escalation();
                return row(report.mitigation().id(), status.stateOf(report),
                    remedy.signature() == null ? remedy.kind() : remedy.signature()
                        + (remedy.isP0f() ? remedy.scope().describe() : ""),
                    remedy.os(),
                    remedy.drops() ? "drop" : "limit to " + remedy.rateLimit() + "/s",
                    String.format(Locale.ROOT, "%.2f%%", 100 * remedy.collateral()), report.dropped(),
                    Instant.ofEpochMilli(report.mitigation().expires()),
                    escalation == null ? "" : Names.of(escalation.method())
                        + (status.isAnnounced(report.mitigation().id()) ? "" : ", not announced"));
            });
    }

    private void attacks(Invocation call) {
        String service = call.text("service");
        List<Leaves> found = call.set("limit", call.number("limit", 20)).rpc("list-attacks").rows("attack");
        if (service != null && found.isEmpty() && services().noneMatch(service::equals)) {
            throw new IllegalArgumentException("There is no service '" + service + "', nor an attack on one");
        }
        call.table("Id, Start, End, Peak/s, Dropped, Vectors, Signatures", found,
            one -> row(one.text("id"), one.text("start"), one.text("end"), one.text("peak-rate"), one.text("dropped"),
                joined(one.rows("vector"), "name"), joined(one.rows("mitigation"), "signature")));
    }

    private static String joined(List<Leaves> rows, String leaf) {
        return rows.stream().filter(row -> row.has(leaf)).map(row -> row.text(leaf)).collect(Collectors.joining("; "));
    }

    private void add(Invocation call) {
        String packets = call.given().text("packets").strip();
        boolean kind = packets.matches("(?i)udp|ack|fragment|icmp|other");
        Leaves added = call.set(kind ? "kind" : "signature", kind ? packets.toLowerCase(Locale.ROOT) : packets)
            .set("duration", call.text("seconds")).rpc("add-mitigation");
        call.audit("added mitigation " + added.text("id") + ": " + added.text("treatment") + " " + packets);
        call.say("Added " + added.text("id") + " until " + added.text("expires") + ".");
    }

    private static void decide(Invocation call, String rpc, String done) {
        call.rpc(rpc);
        call.audit(done.toLowerCase(Locale.ROOT) + " mitigation " + call.text("id"));
        call.say(done + " " + call.text("id") + ".");
    }

    private void capture(Invocation call) {
        Path path = Path.of(call.given().text("file")).toAbsolutePath();
        try {
            Files.write(path, antiDdos.capture(call.given().text("attack")), StandardOpenOption.CREATE_NEW);
        } catch (IOException e) {
            throw new IllegalArgumentException(path + (Files.exists(path) ? " exists already" : ": " + e), e);
        }
        call.audit("saved the samples of " + call.text("attack") + " to " + path);
        call.say("Wrote " + path + ".");
    }
}
