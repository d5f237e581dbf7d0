package org.oko.pipeline;

/**
 * A packet that a rule sent to the controller.
 *
 * @param rule the rule's name
 * @param frame the first bytes of the frame
 * @param length the length of the whole frame
 */
public record PacketIn(String rule, int inPort, byte[] frame, int length) { }
