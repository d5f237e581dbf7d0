package org.oko.firewall.core.stage;

import java.util.Locale;
import org.oko.bpf.BpfObject;

/** The programs that a zone may have beside its trackers. Each is the C file of its name. */
public enum Part {
    RESUME, EARLY, RECALL, METER, REJECT, RESET;

    private final String label = name().toLowerCase(Locale.ROOT);
    private final BpfObject program = Programs.load(label + ".extended.o");

    public String instance(String zone) {
        return zone + "." + label;
    }

    public BpfObject program() {
        return program;
    }
}
