package org.oko.vswitch.kernel;

import java.util.Arrays;
import java.util.function.LongSupplier;
import org.oko.pipeline.RuleStats;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.kernel.sys.KernelException;
import org.oko.vswitch.kernel.sys.ProgramHandle;
import org.oko.vswitch.kernel.sys.Wire;

/** Sends the controller's frames. The kernel's tables say where they go, and a packet socket sends them. */
final class Injector implements AutoCloseable {
    private final Shared shared;
    private final Egress egress;
    private final Wire wire;
    private final LongSupplier clock;
    private final ProgramHandle entry;
    private final RuleStats[] sent;
    private final long[] unsent;
    private long refused;

    Injector(Shared shared, Egress egress, Wire wire, LongSupplier clock) {
        this.shared = shared;
        this.egress = egress;
        this.wire = wire;
        this.clock = clock;
        entry = FrameCode.loadForAgent(shared);
        sent = new RuleStats[egress.count() + 1];
        unsent = new long[sent.length];
        Arrays.fill(sent, RuleStats.ZERO);
    }

    void send(int inPort, int output, byte[] frame) {
        long in = Ports.isPhysical(inPort) ? egress.bits(inPort) : 0;
        long ports = switch (output) {
            case Ports.TABLE -> run(inPort, in, Scratch.Origin.AGENT_TO_TABLES, frame);
            case Ports.NORMAL -> run(inPort, in, Scratch.Origin.AGENT_TO_NORMAL, frame);
            case Ports.IN_PORT -> in;
            default -> egress.bits(output) & ~in;
        };
        for (int port = 1; port <= egress.count(); port++) {
            if ((ports & egress.bits(port)) == 0) {
                continue;
            }
            if (wire.send(egress.device(port).index(), frame)) {
                sent[port] = sent[port].plus(new RuleStats(1, frame.length));
            } else {
                unsent[port]++;
            }
        }
    }

    RuleStats sent(int port) {
        return sent[port];
    }

    long unsent(int port) {
        return unsent[port];
    }

    /** The frames that the kernel would not run: too short for their headers, or too long for one buffer. */
    long refused() {
        return refused;
    }

    @Override
    public void close() {
        entry.close();
    }

    private long run(int inPort, long inBit, Scratch.Origin origin, byte[] frame) {
        shared.controlMemory().putLong(Shared.INJECTED, inPort).putLong(Shared.INJECTED + 8, inBit)
            .putLong(Shared.INJECTED + 16, origin.ordinal()).putLong(Shared.INJECTED + 24, clock.getAsLong());
        try {
            return Integer.toUnsignedLong(entry.run(frame));
        } catch (KernelException e) {
            refused++;
            return 0;
        }
    }
}
