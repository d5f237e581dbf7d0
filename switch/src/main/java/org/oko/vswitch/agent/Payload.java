package org.oko.vswitch.agent;

import java.nio.ByteBuffer;
import java.util.Optional;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.In;
import org.oko.vswitch.wire.Out;
import org.oko.vswitch.wire.Refusal;

/** Puts the parts of a long message together. It grows with what arrives, not with what is announced. */
final class Payload {
    private Out received = new Out();
    private int total;

    /** Takes a part, and returns the whole if that was the last. */
    Optional<In> add(In part, int limit) throws Refusal {
        int announced = part.u32();
        int offset = part.u32();
        Out sofar = offset == 0 ? new Out() : received;
        received = new Out();
        if (Integer.compareUnsigned(announced, limit) > 0) {
            throw ErrorCode.LIMIT.because(Integer.toUnsignedString(announced) + " bytes are more than " + limit);
        }
        if (offset != sofar.size() || offset != 0 && announced != total || part.remaining() > announced - offset) {
            throw ErrorCode.MALFORMED.because("A part of %d bytes at offset %d of %d does not follow the %d so far"
                .formatted(part.remaining(), offset, announced, sofar.size()));
        }
        total = announced;
        if (sofar.bytes(part.rest()).size() < total) {
            received = sofar;
            return Optional.empty();
        }
        return Optional.of(new In(ByteBuffer.wrap(sofar.toBytes()), ErrorCode.MALFORMED));
    }
}
