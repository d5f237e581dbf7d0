package org.oko.antiddos.core.scenario;

import java.util.Random;
import java.util.function.Function;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;

/** Frames at random times and a mean rate, and what became of them. */
final class Traffic {
    private static final int ROUND_TRIP_MS = 150;

    private final World world;
    private final SimulatedSwitch device;
    private final double rate;
    private final Function<Random, byte[]> frames;
    private final long started;
    private boolean connects;
    private boolean stopped;
    private long sent;
    private long dropped;
    private long firstDrop;
    private long sentBeforeFirstDrop;
    private long brokenHandshakes;

    Traffic(World world, SimulatedSwitch device, double rate, Function<Random, byte[]> frames) {
        this.world = world;
        this.device = device;
        this.rate = rate;
        this.frames = frames;
        started = world.nanos();
        world.after(0, this::send);
    }

    /** Each SYN that gets through is answered by the server, and the client completes the handshake with a request. */
    Traffic connecting() {
        connects = true;
        return this;
    }

    void stop() {
        stopped = true;
    }

    /** Counts afresh. */
    void reset() {
        sent = 0;
        dropped = 0;
        sentBeforeFirstDrop = 0;
    }

    long sent() {
        return sent;
    }

    long dropped() {
        return dropped + brokenHandshakes;
    }

    long passed() {
        return sent - dropped;
    }

    /** Of what was sent from the first drop on. */
    double droppedShare() {
        return (double) dropped / (sent - sentBeforeFirstDrop);
    }

    long firstDropMs() {
        return firstDrop == 0 ? Long.MAX_VALUE : (firstDrop - started) / World.MILLI;
    }

    private void send() {
        if (stopped) {
            return;
        }
        byte[] frame = frames.apply(world.random());
        if (!device.passes(frame)) {
            if (firstDrop == 0) {
                firstDrop = world.nanos();
                sentBeforeFirstDrop = sent;
            }
            dropped++;
        } else if (connects) {
            connect(new Headers().parse(frame));
        }
        sent++;
        world.afterNanos((long) (world.random().nextExponential() * 1e9 / rate), this::send);
    }

    private void connect(Headers syn) {
        long serverSequence = Integer.toUnsignedLong(world.random().nextInt());
        byte[] reply = PacketBuilder.tcp(syn.destination(), syn.destinationPort(), syn.source(), syn.sourcePort())
            .flags(Headers.SYN | Headers.ACK).seq(serverSequence).ack(syn.sequence() + 1).build();
        byte[] ack = PacketBuilder.tcp(syn.source(), syn.sourcePort(), syn.destination(), syn.destinationPort())
            .seq(syn.sequence() + 1).ack(serverSequence + 1).payload(16).build();
        brokenHandshakes += device.passes(reply) ? 0 : 1;
        world.after(world.random().nextInt(ROUND_TRIP_MS), () -> brokenHandshakes += device.passes(ack) ? 0 : 1);
    }
}
