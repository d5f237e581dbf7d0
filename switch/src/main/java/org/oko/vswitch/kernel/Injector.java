package org.oko.vswitch.kernel;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.oko.bpf.Draft;
import org.oko.pipeline.RuleStats;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.kernel.sys.Hook;
import org.oko.vswitch.kernel.sys.KernelException;
import org.oko.vswitch.kernel.sys.ProgramHandle;
import org.oko.vswitch.kernel.sys.Wire;

/** Sends the agent's frames. The kernel's tables say where they go, and a packet socket sends them. */
final class Injector implements AutoCloseable {
    private final Control control;
    private final boolean hostMode;
    private final boolean atXdp;
    private final LongSupplier clock;
    private final Wire wire = new Wire();
    private final ProgramHandle entry;
    private final Map<Integer, RuleStats> sent = new ConcurrentHashMap<>();
    private final Map<Integer, Long> unsent = new ConcurrentHashMap<>();
    private long refused;

    Injector(Shared shared, boolean hostMode, LongSupplier clock) {
        this.hostMode = hostMode;
        this.clock = clock;
        control = shared.control();
        atXdp = shared.hook() == Hook.XDP;
        entry = ProgramHandle.load(shared.hook(), "oko_agent", shared.code().consistOf("from_agent"));
        if (hostMode) {
            wire.skipTrafficControl();
        }
    }

    synchronized void send(int inPort, int output, byte[] frame) {
        switch (output) {
            case Ports.TABLE, Ports.NORMAL -> run(inPort, output == Ports.TABLE, 0, frame);
            case Ports.IN_PORT -> send(IntStream.of(inPort), frame);
            case Ports.FLOOD, Ports.ALL -> send(control.ports().filter(port -> port != inPort), frame);
            default -> send(IntStream.of(output).filter(port -> port != inPort), frame);
        }
    }

    private void send(IntStream ports, byte[] frame) {
        ports.filter(port -> control.interfaceOf(port) != 0).forEach(port -> {
            // A socket can send only to the wire.
            if (!(hostMode && port == Normal.HOST_PORT) && wire.send(control.interfaceOf(port), frame)) {
                sent.merge(port, new RuleStats(1, frame.length), RuleStats::plus);
            } else {
                unsent.merge(port, 1L, Long::sum);
            }
        });
    }

    /** Has a tenant's answer meet the operator's stages, and leave by the port of its question. */
    synchronized void judge(int inPort, int tenant, byte[] answer) {
        run(inPort, true, tenant, answer);
    }

    /** Has a frame meet the rules again. Only through its interface can it reach the host; XDP has no such way. */
    synchronized void resubmit(int inPort, byte[] frame) {
        if (atXdp || control.interfaceOf(inPort) == 0 || hostMode && inPort == Normal.HOST_PORT) {
            send(inPort, Ports.TABLE, frame);
            return;
        }
        control.injectAtIngress(inPort);
        try {
            entry.run(frame);
        } catch (KernelException e) {
            refused++;
        }
    }

    ProgramHandle program() {
        return entry;
    }

    RuleStats sent(int port) {
        return sent.getOrDefault(port, RuleStats.ZERO);
    }

    long unsent(int port) {
        return unsent.getOrDefault(port, 0L);
    }

    void forget(int port) {
        sent.remove(port);
        unsent.remove(port);
    }

    /** The frames that the kernel would not run: too short for their headers, or too long for one buffer. */
    synchronized long refused() {
        return refused;
    }

    @Override
    public void close() {
        entry.close();
        wire.close();
    }

    private void run(int inPort, boolean toTables, int answerOf, byte[] frame) {
        control.inject(inPort, toTables, answerOf, clock.getAsLong());
        try {
            byte[] changed = entry.transform(frame, Draft.MAX_SENT);
            send(control.injectedOutputs(), changed);
        } catch (KernelException e) {
            refused++;
        }
    }
}
