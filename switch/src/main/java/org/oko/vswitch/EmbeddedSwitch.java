package org.oko.vswitch;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import javax.net.ssl.SSLContext;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.vswitch.agent.Agent;
import org.oko.vswitch.agent.AgentSettings;
import org.oko.vswitch.agent.Status;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.datapath.WallClock;
import org.oko.vswitch.jvm.JvmDatapath;
import org.oko.vswitch.jvm.MemoryPorts;

/**
 * A whole switch in this process, with real OpenFlow over TCP and ports in memory. It takes no platform thread, so
 * hundreds can run at once.
 *
 * <pre>
 * try (EmbeddedSwitch edge = EmbeddedSwitch.builder(1).controller(address).start()) {
 *     boolean passed = edge.forwards(1, frame);
 * }
 * </pre>
 */
public final class EmbeddedSwitch implements AutoCloseable {
    /** A frame that left the switch. */
    public record Output(int port, byte[] frame) { }

    private final long datapathId;
    private final MemoryPorts ports;
    private final Switch running;
    private final ThreadLocal<List<Output>> collected = new ThreadLocal<>();
    private volatile MemoryPorts.Sink listener = (port, frame) -> { };

    private EmbeddedSwitch(long datapathId, MemoryPorts ports, Switch running) {
        this.datapathId = datapathId;
        this.ports = ports;
        this.running = running;
        ports.onOutput(this::deliver);
    }

    public static Builder builder(long datapathId) {
        return new Builder(datapathId);
    }

    /** The switch's name in the controller. */
    public String id() {
        return "openflow:" + Long.toUnsignedString(datapathId);
    }

    /** Switches a frame on this thread, and returns what left the ports because of it. */
    public List<Output> inject(int port, byte[] frame) {
        List<Output> outputs = new ArrayList<>();
        List<Output> outer = collected.get();
        collected.set(outputs);
        try {
            ports.inject(port, frame, 0, frame.length);
        } finally {
            collected.set(outer);
        }
        return outputs;
    }

    /** Switches a frame, and returns whether it left by any port. */
    public boolean forwards(int port, byte[] frame) {
        return !inject(port, frame).isEmpty();
    }

    /** Hears of every frame that leaves, those of a PACKET_OUT too. */
    public void onOutput(MemoryPorts.Sink sink) {
        listener = sink;
    }

    private void deliver(int port, byte[] frame) {
        List<Output> outputs = collected.get();
        if (outputs != null) {
            outputs.add(new Output(port, frame));
        }
        listener.accept(port, frame);
    }

    public boolean isConnected() {
        return running.agent().connections() > 0;
    }

    /** Drops the connections and keeps everything else. They come back by themselves. */
    public void disconnect() {
        running.agent().disconnect();
    }

    /** Its controllers, programs, rules and counters. */
    public Status status() {
        return running.agent().status();
    }

    public Agent agent() {
        return running.agent();
    }

    @Override
    public void close() {
        running.close();
    }

    /** By default there are two ports, and NORMAL passes each frame to the other one. */
    public static final class Builder {
        private final long datapathId;
        private final List<InetSocketAddress> controllers = new ArrayList<>();
        private int portCount = 2;
        private Normal normal = Normal.TRANSPARENT;
        private boolean upstreamLimits;
        private boolean failOpen;
        private boolean passControlFrames;
        private @Nullable SSLContext tls;
        private @Nullable Path state;
        private LongSupplier clock = WallClock.SYSTEM;

        private Builder(long datapathId) {
            this.datapathId = datapathId;
        }

        public Builder controller(InetSocketAddress address) {
            controllers.add(address);
            return this;
        }

        /** Gives it this many ports, with a learning bridge as NORMAL. */
        public Builder ports(int count) {
            portCount = count;
            normal = Normal.LEARNING;
            return this;
        }

        public Builder upstreamLimits(boolean value) {
            upstreamLimits = value;
            return this;
        }

        public Builder failOpen() {
            failOpen = true;
            return this;
        }

        public Builder passControlFrames() {
            passControlFrames = true;
            return this;
        }

        public Builder tls(SSLContext context) {
            tls = context;
            return this;
        }

        public Builder state(Path directory) {
            state = directory;
            return this;
        }

        /** Nanoseconds since the epoch, for programs and for timeouts. */
        public Builder clock(LongSupplier nanos) {
            clock = nanos;
            return this;
        }

        /** Returns at once; the switch connects in the background. A builder may start several in turn. */
        public EmbeddedSwitch start() {
            MemoryPorts ports = new MemoryPorts(portCount);
            AgentSettings settings =
                new AgentSettings(datapathId, controllers, tls, upstreamLimits, failOpen, passControlFrames, state);
            try {
                return new EmbeddedSwitch(datapathId, ports,
                    Switch.start(settings, () -> new JvmDatapath(ports, normal, clock), clock));
            } catch (IOException | DatapathException e) {
                throw new IllegalStateException(e.getMessage(), e);
            }
        }
    }
}
