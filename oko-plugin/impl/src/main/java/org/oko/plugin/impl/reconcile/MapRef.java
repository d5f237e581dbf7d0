package org.oko.plugin.impl.reconcile;

import org.oko.bpf.MapDef;

/** One map of a loaded program, as messages address it. */
public record MapRef(int program, int map, MapDef def) {
}
