package org.oko.vswitch.wire;

import java.util.Arrays;

/** A request that the switch answers with an error. The connection lives on. */
public final class Refusal extends Exception {
    private static final long serialVersionUID = 1L;
    private static final int ECHOED_BYTES = 64;
    /** In characters, so that the text stays within 8,192 bytes of UTF-8. */
    private static final int MAX_REASON = 2730;

    private final ErrorCode code;

    Refusal(ErrorCode code, String reason) {
        super(reason, null, false, false);
        this.code = code;
    }

    public ErrorCode code() {
        return code;
    }

    /** The error message. Without the extensions, each of their errors is the dialect's bare (1,5). */
    public byte[] toMessage(Request request, boolean extensions) {
        ErrorCode sent = code.isExtension() && !extensions ? ErrorCode.NOT_PERMITTED : code;
        Out out = Out.message(OpenFlow.ERROR, request.xid()).u16(sent.type()).u16(sent.code());
        if (sent.isExtension()) {
            out.u32(OpenFlow.EXTENSIONS).string(getMessage().substring(0, Math.min(getMessage().length(), MAX_REASON)));
        }
        return out.bytes(Arrays.copyOf(request.bytes(), Math.min(request.bytes().length, ECHOED_BYTES))).finish();
    }
}
