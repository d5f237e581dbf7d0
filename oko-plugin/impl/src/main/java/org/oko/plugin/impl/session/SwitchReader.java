package org.oko.plugin.impl.session;

import java.util.ArrayList;
import java.util.List;
import org.oko.pipeline.Capabilities.Feature;
import org.oko.pipeline.Stage;
import org.oko.plugin.impl.reconcile.Cookie;
import org.oko.plugin.impl.reconcile.Profile;
import org.oko.plugin.impl.reconcile.Snapshot;
import org.oko.plugin.openflow.wire.Extension;
import org.oko.plugin.openflow.wire.FlowEntry;
import org.oko.plugin.openflow.wire.Reply;
import org.oko.plugin.openflow.wire.Request;

/** Reads rules and programs from a switch. Each method waits for the answer. */
record SwitchReader(Channel channel, Profile profile) {
    Snapshot all() {
        return read(List.of(Request.FlowStats.ALL), true);
    }

    /** One stage's rules and all programs. */
    Snapshot stage(Stage stage) {
        return read(List.of(rulesOf(stage)), true);
    }

    List<FlowEntry> rules(Stage stage) {
        return read(List.of(rulesOf(stage)), false).own();
    }

    List<Reply.Program> programs() {
        return read(List.of(), true).programs();
    }

    private static Request rulesOf(Stage stage) {
        return new Request.FlowStats(Cookie.of(stage), Cookie.STAGE_MASK);
    }

    private Snapshot read(List<Request> ruleRequests, boolean withPrograms) {
        Batch batch = new Batch().add("a request for its rules", ruleRequests);
        if (withPrograms && profile.has(Feature.UNLOAD)) {
            batch.add("a request for its programs", List.of(Extension.listPrograms()));
        }
        List<FlowEntry> rules = new ArrayList<>();
        List<Reply.Program> programs = new ArrayList<>();
        channel.send(batch).await(reply -> {
            if (reply instanceof Reply.Programs listed) {
                programs.addAll(listed.programs());
            } else {
                rules.addAll(channel.expect(Reply.Flows.class, reply).entries());
            }
        });
        return Snapshot.of(rules, programs);
    }
}
