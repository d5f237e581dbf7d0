package org.oko.vswitch.client;

import java.util.ArrayList;
import java.util.List;
import org.oko.pipeline.Match;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowAction;
import org.oko.vswitch.flow.FlowFilter;
import org.oko.vswitch.flow.FlowMod;
import org.oko.vswitch.flow.Instructions;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.wire.FlowCodec;

/** Builds a FLOW_MOD: {@code rule(0, 100, match).program(7).output(2).add()}. */
public final class RuleRequest {
    private final int table;
    private final int priority;
    private final Match match;
    private final List<FlowAction> actions = new ArrayList<>();
    private int stage;
    private int program;
    private long cookie;
    private long cookieMask;
    private long metadata;
    private long metadataMask;
    private int nextTable = Instructions.STOP;
    private Flow.Options options = Flow.Options.NONE;

    private RuleRequest(int table, int priority, Match match) {
        this.table = table;
        this.priority = priority;
        this.match = match;
    }

    public static RuleRequest rule(int table, int priority, Match match) {
        return new RuleRequest(table, priority, match);
    }

    public static byte[] deleteAll() {
        return rule(Flow.ALL_TABLES, 0, Match.ANY).as(FlowMod.Command.DELETE);
    }

    public RuleRequest in(int stageId) {
        stage = stageId;
        return this;
    }

    public RuleRequest runStages() {
        actions.add(FlowAction.RUN_STAGES);
        return this;
    }

    public RuleRequest program(int id) {
        program = id;
        return this;
    }

    public RuleRequest cookie(long value, long mask) {
        cookie = value;
        cookieMask = mask;
        return this;
    }

    public RuleRequest options(int idleTimeout, int hardTimeout, int flags) {
        options = new Flow.Options(idleTimeout, hardTimeout, flags, 0);
        return this;
    }

    public RuleRequest output(int port) {
        actions.add(new FlowAction.Output(port, 0));
        return this;
    }

    public RuleRequest toController(int maxLength) {
        actions.add(new FlowAction.Output(Ports.CONTROLLER, maxLength));
        return this;
    }

    public RuleRequest sendMaps(int maps) {
        actions.add(new FlowAction.SendMaps(maps));
        return this;
    }

    public RuleRequest writeMetadata(long value, long mask) {
        metadata = value;
        metadataMask = mask;
        return this;
    }

    public RuleRequest goTo(int laterTable) {
        nextTable = laterTable;
        return this;
    }

    public byte[] add() {
        return as(FlowMod.Command.ADD);
    }

    public byte[] as(FlowMod.Command command) {
        FlowFilter filter = new FlowFilter(stage, table, match, cookie, cookieMask, Ports.ANY, FlowFilter.ANY_GROUP);
        return FlowCodec.writeFlowMod(new FlowMod(command, filter, priority, program,
            new Instructions(actions, metadata, metadataMask, nextTable), options), Requests.XID);
    }
}
