package org.oko.plugin.api;

/** A request to a switch failed. The message is meant for the operator. */
public final class SwitchException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** What kind of failure it was. */
    public enum Reason {
        /** The switch refused the request, or the plugin did for it. Trying again does not help. */
        REFUSED,
        /** The request names an instance or a map that the switch does not have. */
        NOT_FOUND,
        /** The switch lacks a feature that the request needs. */
        UNSUPPORTED,
        /** The connection or its ownership is gone. A new attachment follows if the switch comes back. */
        DISCONNECTED
    }

    private final Reason reason;

    public SwitchException(Reason reason, String message) {
        super(message);
        this.reason = reason;
    }

    public SwitchException(Reason reason, String message, Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }
}
