package org.oko.vswitch.flow;

import java.util.ArrayList;
import java.util.List;

/**
 * What a rule does: its actions, then the write to the metadata, then the jump.
 *
 * @param nextTable a later table, {@link #STOP} or {@link #PASS}
 */
public record Instructions(List<FlowAction> actions, long metadata, long metadataMask, int nextTable) {
    public static final int STOP = -1;
    /** In a stage: on to the next one. */
    public static final int PASS = 0xfe;

    public Instructions {
        actions = List.copyOf(actions);
    }

    public static Instructions output(int port) {
        return new Instructions(List.of(new FlowAction.Output(port, 0)), 0, 0, STOP);
    }

    public static Instructions goTo(int table) {
        return new Instructions(List.of(), 0, 0, table);
    }

    public boolean outputsTo(int port) {
        return actions.stream().anyMatch(action -> action instanceof FlowAction.Output out && out.port() == port);
    }

    public boolean runsStages() {
        return actions.contains(FlowAction.RUN_STAGES);
    }

    /** The maps that any of the actions push. */
    public int pushedMaps() {
        return actions.stream().mapToInt(action -> action instanceof FlowAction.SendMaps(int maps) ? maps : 0)
            .reduce(0, (left, right) -> left | right);
    }

    @Override
    public String toString() {
        List<String> steps = new ArrayList<>();
        for (FlowAction action : actions) {
            steps.add(switch (action) {
                case FlowAction.Output output -> "output:" + Ports.name(output.port());
                case FlowAction.SendMaps(int maps) -> "send_maps:0x" + Integer.toHexString(maps);
                case FlowAction.RunStages() -> "run_stages";
            });
        }
        if (metadataMask != 0) {
            steps.add("write_metadata:0x%x/0x%x".formatted(metadata, metadataMask));
        }
        if (nextTable != STOP) {
            steps.add(nextTable == PASS ? "pass" : "goto:" + nextTable);
        }
        return steps.isEmpty() ? "drop" : String.join(",", steps);
    }
}
