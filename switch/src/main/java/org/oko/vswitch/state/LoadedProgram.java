package org.oko.vswitch.state;

import java.util.List;
import org.oko.bpf.BpfObject;

/** A program in the switch. Its maps are in the order of their ids. */
public record LoadedProgram(int id, String label, BpfObject object, List<SwitchMap> maps) { }
