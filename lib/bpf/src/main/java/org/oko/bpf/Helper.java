package org.oko.bpf;

/** The functions that a program may call, in the order of their numbers. */
public enum Helper {
    LOOKUP("map_lookup", 2), UPDATE("map_update", 3), DELETE("map_delete", 2), ADD("map_add", 2),
    TIME("time_get_ns", 0), HASH("hash", 2), PRINTF("printf", 1);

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
