package org.oko.bpf;

import java.util.Locale;

/** The kind of switch that a program is built for. */
public enum Target {
    /** The published Oko switch, with its verifier's limits and its faults. */
    UPSTREAM,
    /** Our switch. */
    EXTENDED;

    public static Target parse(String text) {
        for (Target target : values()) {
            if (target.name().equalsIgnoreCase(text.strip())) {
                return target;
            }
        }
        throw new BpfException("unknown target '" + text + "': expected upstream or extended");
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
