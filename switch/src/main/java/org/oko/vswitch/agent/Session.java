package org.oko.vswitch.agent;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.Refusal;
import org.oko.vswitch.wire.Request;

/** What the switch knows of one connected controller. The packet thread reads it without the agent's lock. */
final class Session {
    /** The kinds of asynchronous message, in the order of their masks on the wire. */
    enum Event {
        PACKET_IN, PORT_STATUS, FLOW_REMOVED
    }

    /** For each event, the reasons that a master or equal gets and then those that a slave gets. */
    private static final List<Integer> DEFAULT_EVENTS = List.of(0b11, 0, 0b111, 0b111, 0b1111, 0);
    private static final int DEFAULT_MISS_LENGTH = 128;

    private final String name;
    private final Outbox outbox = new Outbox();
    private final Map<Integer, Payload> payloads = new HashMap<>();
    private volatile long lastAlive = System.nanoTime();
    private volatile Role role = Role.EQUAL;
    private volatile boolean extensions;
    private volatile List<Integer> eventMasks = DEFAULT_EVENTS;
    private volatile int missLength = DEFAULT_MISS_LENGTH;

    Session(String name) {
        this.name = name;
    }

    Outbox outbox() {
        return outbox;
    }

    void send(byte[] message) {
        outbox.add(message);
    }

    void refuse(Request request, Refusal refusal) {
        send(refusal.toMessage(request, extensions));
    }

    /** Notes a sign of life: a message from the controller, or progress in a long answer to it. */
    void alive() {
        lastAlive = System.nanoTime();
    }

    long silentNanos() {
        return System.nanoTime() - lastAlive;
    }

    Role role() {
        return role;
    }

    void setRole(Role newRole) {
        role = newRole;
    }

    void requireWriter() throws Refusal {
        if (role == Role.SLAVE) {
            throw ErrorCode.IS_SLAVE.because("A slave cannot change the switch");
        }
    }

    /** Whether it has exchanged capabilities. */
    boolean hasExtensions() {
        return extensions;
    }

    void enableExtensions() {
        extensions = true;
    }

    List<Integer> eventMasks() {
        return eventMasks;
    }

    void setEventMasks(List<Integer> masks) {
        eventMasks = List.copyOf(masks);
    }

    boolean wants(Event event, int reason) {
        return (eventMasks.get(event.ordinal() * 2 + (role == Role.SLAVE ? 1 : 0)) >> reason & 1) != 0;
    }

    int missLength() {
        return missLength;
    }

    void setMissLength(int length) {
        missLength = length;
    }

    /** The payload that messages of this subtype are putting together. */
    Payload payload(int subtype) {
        return payloads.computeIfAbsent(subtype, unused -> new Payload());
    }

    @Override
    public String toString() {
        return name;
    }
}
