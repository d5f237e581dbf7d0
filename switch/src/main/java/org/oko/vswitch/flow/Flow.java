package org.oko.vswitch.flow;

import org.oko.pipeline.Match;

/**
 * An installed rule.
 *
 * @param id names its counters: positive, never given to another rule, and the same after a MODIFY or a restart
 * @param stage the stage whose table it is in, or 0 for OpenFlow's own
 * @param program the filter program, or 0; the rule applies only if that returns exactly 1
 * @param created nanoseconds since the epoch
 */
public record Flow(long id, int stage, int table, int priority, Match match, int program, Instructions instructions,
        long cookie, Options options, long created) {
    public static final int TABLES = 254;
    public static final int ALL_TABLES = 0xff;

    /** The timeouts, in seconds with 0 for none, and the flags of the FLOW_MOD. */
    public record Options(int idleTimeout, int hardTimeout, int flags, int importance) {
        public static final Options NONE = new Options(0, 0, 0, 0);
        public static final int SEND_FLOW_REMOVED = 1;
        public static final int CHECK_OVERLAP = 2;
        public static final int RESET_COUNTS = 4;
        public static final int KNOWN_FLAGS = 0x1f;

        public boolean has(int flag) {
            return (flags & flag) != 0;
        }
    }

    /** A rule of OpenFlow's own tables. */
    public Flow(long id, int table, int priority, Match match, int program, Instructions instructions, long cookie,
            Options options, long created) {
        this(id, 0, table, priority, match, program, instructions, cookie, options, created);
    }

    /** When the hard timeout strikes, in nanoseconds since the epoch, or {@link Long#MAX_VALUE}. */
    public long deadline() {
        return options.hardTimeout() == 0 ? Long.MAX_VALUE : created + options.hardTimeout() * 1_000_000_000L;
    }

    public boolean isTableMiss() {
        return priority == 0 && match.equals(Match.ANY);
    }

    public Flow with(long newId, Instructions newInstructions) {
        return new Flow(newId, stage, table, priority, match, program, newInstructions, cookie, options, created);
    }
}
