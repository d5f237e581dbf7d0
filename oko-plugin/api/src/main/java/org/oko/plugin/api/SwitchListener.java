package org.oko.plugin.api;

/**
 * Learns which Oko switches this node owns. Calls to one listener come in order, one at a time, never on a network
 * thread.
 */
public interface SwitchListener {
    /**
     * The switch connected, reconnected or passed to this node. Declare the app's stage on it, as soon as the app's
     * config is known: until then the stage stays as the switch has it.
     */
    void attached(OkoSwitch device);

    /** The switch is gone from this node. The handle is dead, and its subscriptions are closed. */
    void detached(OkoSwitch device);
}
