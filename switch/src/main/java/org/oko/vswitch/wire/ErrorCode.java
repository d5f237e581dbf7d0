package org.oko.vswitch.wire;

/** The errors that the switch sends. Those of type 0xffff belong to the extensions. */
public enum ErrorCode {
    HELLO_INCOMPATIBLE(0, 0),
    BAD_VERSION(1, 0),
    BAD_TYPE(1, 1),
    BAD_MULTIPART(1, 2),
    BAD_EXPERIMENTER(1, 3),
    BAD_EXPERIMENTER_TYPE(1, 4),
    NOT_PERMITTED(1, 5),
    BAD_LENGTH(1, 6),
    BUFFER_UNKNOWN(1, 8),
    BAD_TABLE(1, 9),
    IS_SLAVE(1, 10),
    BAD_PORT(1, 11),
    BAD_PACKET(1, 12),
    ACTION_BAD_TYPE(2, 0),
    ACTION_BAD_LENGTH(2, 1),
    ACTION_BAD_EXPERIMENTER(2, 2),
    ACTION_BAD_EXPERIMENTER_TYPE(2, 3),
    ACTION_BAD_PORT(2, 4),
    ACTION_BAD_ARGUMENT(2, 5),
    ACTION_TOO_MANY(2, 7),
    ACTION_BAD_GROUP(2, 9),
    INSTRUCTION_UNKNOWN(3, 0),
    INSTRUCTION_UNSUPPORTED(3, 1),
    INSTRUCTION_BAD_TABLE(3, 2),
    INSTRUCTION_BAD_EXPERIMENTER(3, 5),
    INSTRUCTION_BAD_LENGTH(3, 7),
    MATCH_BAD_TYPE(4, 0),
    MATCH_BAD_LENGTH(4, 1),
    MATCH_BAD_WILDCARDS(4, 5),
    MATCH_BAD_FIELD(4, 6),
    MATCH_BAD_VALUE(4, 7),
    MATCH_BAD_MASK(4, 8),
    MATCH_BAD_PREREQUISITE(4, 9),
    MATCH_DUPLICATE_FIELD(4, 10),
    TABLE_FULL(5, 1),
    FLOW_BAD_TABLE(5, 2),
    FLOW_OVERLAP(5, 3),
    FLOW_BAD_COMMAND(5, 6),
    FLOW_BAD_FLAGS(5, 7),
    OUT_OF_GROUPS(6, 3),
    PORT_MOD_BAD_PORT(7, 0),
    PORT_MOD_BAD_CONFIG(7, 2),
    TABLE_MOD_BAD_TABLE(8, 0),
    QUEUE_BAD_PORT(9, 0),
    CONFIG_BAD_FLAGS(10, 0),
    ROLE_STALE(11, 0),
    ROLE_BAD(11, 2),
    OUT_OF_METERS(12, 10),
    TABLE_FEATURES_NOT_PERMITTED(13, 5),

    MALFORMED(0xffff, 1),
    PROGRAM_REFUSED(0xffff, 2),
    UNKNOWN_PROGRAM(0xffff, 3),
    PROGRAM_ID_TAKEN(0xffff, 4),
    PROGRAM_IN_USE(0xffff, 5),
    UNKNOWN_MAP(0xffff, 6),
    WRONG_SIZE(0xffff, 7),
    MAP_FULL(0xffff, 8),
    MAP_UNSUPPORTED(0xffff, 9),
    LIMIT(0xffff, 10),
    BATCH_REFUSED(0xffff, 11),
    BAD_STAGE(0xffff, 12),
    WRONG_DIGEST(0xffff, 13);

    private final int type;
    private final int code;

    ErrorCode(int type, int code) {
        this.type = type;
        this.code = code;
    }

    public int type() {
        return type;
    }

    public int code() {
        return code;
    }

    public boolean isExtension() {
        return type == 0xffff;
    }

    public Refusal because(String reason) {
        return new Refusal(this, reason);
    }
}
