package org.oko.bpf;

/** The functions that a program may call, in the order of their numbers. */
public enum Helper {
    LOOKUP("map_lookup", 2), UPDATE("map_update", 3), DELETE("map_delete", 2), ADD("map_add", 2),
    TIME("time_get_ns", 0), HASH("hash", 2), PRINTF("printf", 1),
    SCRATCH("scratch", 1), COPY("copy", 3), SUM("sum", 3), SIPHASH("siphash", 3), RANDOM("random", 0),
    ANSWER("answer", 2), REWRITE("rewrite", 2), REPLACE("replace", 2), METADATA("metadata", 0);

    /** The bytes in the key of {@link #SIPHASH}. */
    public static final int SIPHASH_KEY = 16;

    private static final Helper[] ALL = values();

    private final String label;
    private final int arguments;

    Helper(String label, int arguments) {
        this.label = label;
        this.arguments = arguments;
    }

    public static boolean exists(int id) {
        return id >= 1 && id <= ALL.length;
    }

    public static Helper of(int id) {
        return ALL[id - 1];
    }

    public int id() {
        return ordinal() + 1;
    }

    public String label() {
        return label;
    }

    /** Whether every Oko switch has it. The others come with the capability to answer. */
    public boolean isBasic() {
        return ordinal() <= PRINTF.ordinal();
    }

    /** Whether it changes the packet that goes on. */
    public boolean edits() {
        return this == REWRITE || this == REPLACE;
    }

    /** Whether it names bytes for the switch to send. */
    public boolean sends() {
        return this == ANSWER || edits();
    }

    /** How many arguments it needs, from r1 up. */
    public int arguments() {
        return arguments;
    }

    /** The bytes that a map helper reads through its argument 1 (r2) or 2 (r3). */
    public int bytesRead(MapDef map, int argument) {
        if (this == ADD || argument == 2) {
            return map.valueSize();
        }
        return this == LOOKUP ? map.lookupSize() : map.keySize();
    }
}
