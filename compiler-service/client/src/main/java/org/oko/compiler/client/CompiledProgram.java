package org.oko.compiler.client;

import java.util.List;
import org.oko.bpf.BpfObject;

/** A verified program; {@code object().elf()} is what a switch loads. */
public record CompiledProgram(BpfObject object, List<String> warnings) {
    public CompiledProgram {
        warnings = List.copyOf(warnings);
    }
}
