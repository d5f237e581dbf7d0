package org.oko.compiler.core;

import java.util.List;
import org.oko.bpf.BpfObject;

/** A verified program, ready to load on its target. */
public record Compiled(BpfObject object, List<Diagnostic> warnings) {
    public Compiled {
        warnings = List.copyOf(warnings);
    }
}
