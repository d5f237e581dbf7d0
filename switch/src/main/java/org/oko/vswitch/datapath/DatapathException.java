package org.oko.vswitch.datapath;

/** A datapath cannot do what was asked. The message is for the operator, and reaches the controller. */
public final class DatapathException extends Exception {
    private static final long serialVersionUID = 1L;

    public DatapathException(String message) {
        super(message);
    }

    public DatapathException(String message, Throwable cause) {
        super(message, cause);
    }
}
