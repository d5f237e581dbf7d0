package org.oko.plugin.impl.cluster;

import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import org.oko.plugin.api.SwitchException;

/**
 * A question or an answer between two nodes, or a part of one.
 *
 * @param subject a question's name, or the kind of a failure
 * @param owner the switch whose owner alone should answer, or empty
 * @param total the length of the whole body
 */
record Envelope(Kind kind, long id, String from, String subject, String owner, int offset, int total, byte[] body) {
    private static final int PART = Peers.MAX_DATAGRAM - 4096;
    private static final String BAD_INPUT = "bad-input";
    private static final String MISSING = "missing";
    private static final String OTHER = "other";

    /** {@code PASS} means that the node has no such handler, or does not own the switch. */
    enum Kind { QUESTION, ANSWER, FAILURE, PASS }

    static Envelope question(long id, String from, String name, String owner, byte[] body) {
        return new Envelope(Kind.QUESTION, id, from, name, owner, 0, body.length, body);
    }

    Envelope answer(String self, byte[] answer) {
        return new Envelope(Kind.ANSWER, id, self, "", "", 0, answer.length, answer);
    }

    Envelope pass(String self) {
        return new Envelope(Kind.PASS, id, self, "", "", 0, 0, new byte[0]);
    }

    Envelope failure(String self, Throwable failure) {
        String type = switch (failure) {
            case IllegalArgumentException e -> BAD_INPUT;
            case NoSuchElementException e -> MISSING;
            case SwitchException e -> e.reason().name();
            default -> OTHER;
        };
        byte[] text = (failure.getMessage() == null ? failure.toString() : failure.getMessage())
            .getBytes(StandardCharsets.UTF_8);
        return new Envelope(Kind.FAILURE, id, self, type, "", 0, text.length, text);
    }

    RuntimeException toException() {
        String message = new String(body, StandardCharsets.UTF_8);
        return switch (subject) {
            case BAD_INPUT -> new IllegalArgumentException(message);
            case MISSING -> new NoSuchElementException(message);
            case OTHER -> new IllegalStateException(from + ": " + message);
            default -> new SwitchException(SwitchException.Reason.valueOf(subject), message);
        };
    }

    Envelope withWholeBody(byte[] whole) {
        return new Envelope(kind, id, from, subject, owner, 0, whole.length, whole);
    }

    List<byte[]> toDatagrams() {
        List<byte[]> datagrams = new ArrayList<>();
        for (int start = 0; start == 0 || start < body.length; start += PART) {
            byte[] part = Arrays.copyOfRange(body, start, Math.min(body.length, start + PART));
            ByteArrayDataOutput out = ByteStreams.newDataOutput();
            out.writeUTF(kind.name());
            out.writeLong(id);
            List.of(from, subject, owner).forEach(out::writeUTF);
            List.of(start, body.length, part.length).forEach(out::writeInt);
            out.write(part);
            datagrams.add(out.toByteArray());
        }
        return datagrams;
    }

    static Envelope parse(byte[] datagram) {
        ByteArrayDataInput in = ByteStreams.newDataInput(datagram);
        Envelope envelope = new Envelope(Kind.valueOf(in.readUTF()), in.readLong(), in.readUTF(), in.readUTF(),
            in.readUTF(), in.readInt(), in.readInt(), new byte[in.readInt()]);
        in.readFully(envelope.body);
        return envelope;
    }
}
