package org.oko.vswitch.flow;

/** One action of an apply-actions instruction or of a PACKET_OUT. */
public sealed interface FlowAction {
    FlowAction RUN_STAGES = new RunStages();

    /**
     * Sends a copy to a port numbered from 1, or to one of {@link Ports}. As in OpenFlow, output to the port that the
     * packet came from does nothing unless it is named as {@link Ports#IN_PORT}.
     *
     * @param maxLength how much of the frame the controller wants
     */
    record Output(int port, int maxLength) implements FlowAction { }

    /** Marks maps of the rule's program for a push: bit n stands for map id n. */
    record SendMaps(int maps) implements FlowAction { }

    /** Takes the packet through the stages, after the rule's other actions and its write of the metadata. */
    record RunStages() implements FlowAction { }
}
