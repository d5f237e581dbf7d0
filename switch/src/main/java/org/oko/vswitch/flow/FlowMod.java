package org.oko.vswitch.flow;

/** A decoded FLOW_MOD. The filter has the table, match and cookie, for an ADD too. */
public record FlowMod(Command command, FlowFilter filter, int priority, int program, Instructions instructions,
        Flow.Options options) {
    /** The ordinal is the code on the wire. */
    public enum Command {
        ADD, MODIFY, MODIFY_STRICT, DELETE, DELETE_STRICT;

        public boolean deletes() {
            return this == DELETE || this == DELETE_STRICT;
        }

        public boolean isStrict() {
            return this == MODIFY_STRICT || this == DELETE_STRICT;
        }
    }

    /** The ADD that makes this rule. */
    public static FlowMod adding(Flow flow) {
        FlowFilter filter = new FlowFilter(flow.stage(), flow.table(), flow.match(), flow.cookie(), 0, Ports.ANY,
            FlowFilter.ANY_GROUP);
        return new FlowMod(Command.ADD, filter, flow.priority(), flow.program(), flow.instructions(), flow.options());
    }

    public Flow toFlow(long id, long created) {
        return new Flow(id, filter.stage(), filter.table(), priority, filter.match(), program, instructions,
            filter.cookie(), options, created);
    }
}
