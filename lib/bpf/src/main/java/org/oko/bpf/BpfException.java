package org.oko.bpf;

/** An object, key or value that cannot be used. The message is written for the person who supplied it. */
public class BpfException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public BpfException(String message) {
        super(message);
    }

    public BpfException(String message, Throwable cause) {
        super(message, cause);
    }
}
