package org.oko.packet;

import java.io.IOException;

/** The bytes are no capture that can be read. The message is fit for a user. */
public final class CaptureFormatException extends IOException {
    private static final long serialVersionUID = 1L;

    public CaptureFormatException(String message) {
        super(message);
    }

    public CaptureFormatException(String message, Throwable cause) {
        super(message, cause);
    }
}
